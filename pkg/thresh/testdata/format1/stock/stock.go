// Package stock counts items on shelves.
package stock

import (
	"errors"
	"fmt"
	"strconv"
)

const crateSize = 12

// ErrEmpty means that a shelf has too few items.
var ErrEmpty = errors.New("empty shelf")

// Shelf holds Count items, up to Capacity.
type Shelf struct{ Count, Capacity int }

// Parse returns a shelf with the count in text.
func Parse(text string) (*Shelf, error) {
	count, err := strconv.Atoi(text)
	if err != nil {
		return nil, fmt.Errorf("count: %w", err)
	}
	return &Shelf{Count: count, Capacity: max(count, crateSize)}, nil
}

// Remove takes count items from the shelf.
func (s *Shelf) Remove(count int) error {
	if count > s.Count {
		return ErrEmpty
	}
	s.Count -= count
	return nil
}

// AddPair has two identical lines, whose mutants have different ids.
func (s *Shelf) AddPair() {
	s.Count++
	s.Count++
}

// IsFull reports whether no item fits.
func (s Shelf) IsFull() bool { return s.Capacity != 0 && s.Count >= s.Capacity }

// CountCrates has mutants that hang.
func CountCrates(items int) (crates int) {
	for items >= crateSize {
		items -= crateSize
		crates++
	}
	return crates
}

// SumUntil adds the values before the first stop.
func SumUntil[T ~int | ~int64](values []T, stop T) (sum T) {
	for _, value := range values {
		if value == stop {
			break
		}
		sum = sum + value
	}
	return sum
}
