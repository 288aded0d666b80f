//go:build go1.21

package probe

import (
	"math"
	"reflect"
	"sync/atomic"
	"unsafe"
)

// Nothing in this file allocates, lets a value escape or calls a method of one: the tests could observe each of these.

// Limits of a Recording.
const (
	// MaxStringBytes is the length of the longest string whose content is recorded.
	MaxStringBytes = 48
	maxRecords     = 1 << 19
	// After repeatedRecordLimit records, a cell gets no record for bits that it had in an earlier test.
	repeatedRecordLimit = maxRecords / 4
	maxTextBytes        = 1 << 23
	// maxComparisons is how many evaluations of one comparison each test searches for the closest operands.
	maxComparisons = 1 << 10
)

// The kinds of value, and what Record.Values holds for each.
const (
	NoValue   = iota
	BoolValue // 0 or 1
	IntValue  // an int64
	UintValue // a uint64
	Float32   // the bits of a float64
	Float64   // the bits of a float64
	NilOrNot  // 0 for nil
	TextValue // an offset in Text << 32 | the length; a string over MaxStringBytes has only the length
)

// The orders of a comparison's left operand to its right one.
const (
	Below = iota
	Equal
	Above
	OrderCount
)

// Record is the first time that a test set bits in a cell, or a comparison's closest operands in one order.
type Record struct {
	// Values are the original and the mutated value or, for a comparison, its operands.
	Values [2]uint64
	// Subtest is the running test's full name, as a TextValue of any length.
	Subtest uint64
	Cell    uint32
	Test    int32
	// Bits is 0 for closest operands, which have an Order instead.
	Bits, Order, Kind uint8
	// Result is a comparison's original result.
	Result bool
	// The first of a comparison's records counts its evaluations since Header.Boundaries was boundary.
	evaluationCount, boundary uint16
}

// Recording holds the values that a traced baseline run sees.
type Recording struct {
	recordCount, textLength uint32
	subtest                 uint64
	// closest holds, by cell, 1 + the index of the first of OrderCount records.
	closest      [MaxCells]uint32
	recordedBits [MaxCells]uint8
	records      [maxRecords]Record
	text         [maxTextBytes]byte
}

// recordsValues is set in a traced baseline run.
var recordsValues bool

// TakeRecords returns a copy of what an exited process recorded, and clears the recording for the next.
func (s *Shared) TakeRecords() (records []Record, text string) {
	r := &s.Recording
	if r.recordCount == 0 && r.textLength == 0 {
		return nil, ""
	}
	records, text = append(records, r.records[:min(r.recordCount, maxRecords)]...), string(r.text[:min(r.textLength, maxTextBytes)])
	clear(r.closest[:min(s.CellCount, MaxCells)])
	clear(r.recordedBits[:min(s.CellCount, MaxCells)])
	r.recordCount, r.textLength, r.subtest = 0, 0, 0
	return records, text
}

// reserveRange returns the start of count more items of a table that has used *length, or false if they exceed capacity.
//
//go:norace
func reserveRange(length *uint32, count, capacity uint32) (start uint32, fits bool) {
	if *length+count > capacity {
		return 0, false
	}
	end := atomic.AddUint32(length, count)
	return end - count, end <= capacity
}

// appendRecord returns a new record without values, or nil if there is no room.
//
//go:norace
func appendRecord(key uint32, bits uint8) *Record {
	r, cell := &shared.Recording, getCellIndex(key)
	if r.recordCount > repeatedRecordLimit && r.recordedBits[cell]&bits == bits {
		return nil
	}
	index, fits := reserveRange(&r.recordCount, 1, maxRecords)
	if !fits {
		return nil
	}
	r.recordedBits[cell] |= bits
	r.records[index] = Record{Subtest: r.subtest, Cell: cell, Test: shared.CurrentTest, Bits: bits}
	return &r.records[index]
}

// appendText stores the concatenation of parts as a TextValue.
//
//go:norace
func appendText(parts ...string) (value uint64, fits bool) {
	r, length := &shared.Recording, 0
	for _, part := range parts {
		length += len(part)
	}
	start, fits := reserveRange(&r.textLength, uint32(length), maxTextBytes)
	if !fits {
		return 0, false
	}
	offset := int(start)
	for _, part := range parts {
		offset += copy(r.text[offset:], part)
	}
	return uint64(start)<<32 | uint64(length), true
}

// getKind takes a nil *T, which stands for T without making a value of T escape.
func getKind(typ any) reflect.Kind { return reflect.TypeOf(typ).Elem().Kind() }

// setValues stores the two values that first and second point to. r may be nil.
//
//go:norace
//go:noinline
func (r *Record) setValues(typ any, first, second unsafe.Pointer) {
	if r == nil {
		return
	}
	kind := getKind(typ)
	firstKind, firstValue := encodeValue(kind, first)
	secondKind, secondValue := encodeValue(kind, second)
	r.Kind, r.Values = min(firstKind, secondKind), [2]uint64{firstValue, secondValue}
}

// setOperands is setValues for a comparison.
//
//go:norace
func (r *Record) setOperands(result bool, typ any, left, right unsafe.Pointer) {
	if r != nil {
		r.Result = result
		r.setValues(typ, left, right)
	}
}

//go:norace
func encodeValue(kind reflect.Kind, p unsafe.Pointer) (valueKind uint8, value uint64) {
	switch kind {
	case reflect.Bool:
		return BoolValue, uint64(*(*uint8)(p))
	case reflect.Int:
		return IntValue, uint64(*(*int)(p))
	case reflect.Int8:
		return IntValue, uint64(*(*int8)(p))
	case reflect.Int16:
		return IntValue, uint64(*(*int16)(p))
	case reflect.Int32:
		return IntValue, uint64(*(*int32)(p))
	case reflect.Int64:
		return IntValue, *(*uint64)(p)
	case reflect.Uint, reflect.Uintptr:
		return UintValue, uint64(*(*uint)(p))
	case reflect.Uint8:
		return UintValue, uint64(*(*uint8)(p))
	case reflect.Uint16:
		return UintValue, uint64(*(*uint16)(p))
	case reflect.Uint32:
		return UintValue, uint64(*(*uint32)(p))
	case reflect.Uint64:
		return UintValue, *(*uint64)(p)
	case reflect.Float32:
		return Float32, math.Float64bits(float64(*(*float32)(p)))
	case reflect.Float64:
		return Float64, *(*uint64)(p)
	case reflect.Pointer, reflect.Interface: // The first word of each is 0 exactly for nil.
		return NilOrNot, uint64(min(*(*uintptr)(p), 1))
	case reflect.String:
		text := *(*string)(p)
		if len(text) > MaxStringBytes {
			return TextValue, min(uint64(len(text)), math.MaxUint32)
		}
		if value, fits := appendText(text); fits {
			return TextValue, value
		}
	}
	return NoValue, 0
}

// GetDistance returns the absolute difference of closest operands that are numbers. It is 0 for other kinds.
//
//go:norace
func (r *Record) GetDistance() float64 {
	a, b := r.Values[0], r.Values[1]
	switch {
	case r.Kind == Float32 || r.Kind == Float64:
		return math.Abs(math.Float64frombits(a) - math.Float64frombits(b))
	case r.Kind != IntValue && r.Kind != UintValue:
		return 0
	case r.Order == Below:
		return float64(b - a)
	}
	return float64(a - b)
}

// A finishedSearch is a comparison that the test which began at boundary has evaluated maxComparisons times.
type finishedSearch struct{ key, boundary uint32 }

// finishedSearches is a cache that spares a hot loop the call of recordClosest.
var finishedSearches [ActiveSlots]finishedSearch

//go:norace
func isSearchingClosest(key uint32) bool {
	return recordsValues && finishedSearches[GetSlot(key)] != finishedSearch{key, shared.Boundaries}
}

// recordClosest keeps a comparison's operands if they are the closest so far in their order. Of strings it keeps the first.
//
//go:norace
//go:noinline
func recordClosest(key uint32, isAtMost, isAtLeast bool, typ any, left, right unsafe.Pointer) {
	r, cell := &shared.Recording, getCellIndex(key)
	if r.closest[cell] == 0 && !reserveClosest(cell) {
		return
	}
	records := r.records[r.closest[cell]-1:]
	if boundary := uint16(shared.Boundaries); records[0].boundary != boundary {
		records[0].boundary, records[0].evaluationCount = boundary, 0
	}
	if records[0].evaluationCount >= maxComparisons {
		finishedSearches[GetSlot(key)] = finishedSearch{key, shared.Boundaries}
		return
	}
	records[0].evaluationCount++
	var candidate Record
	switch {
	case isAtMost && isAtLeast:
		candidate.Order = Equal
	case isAtMost:
		candidate.Order = Below
	case isAtLeast:
		candidate.Order = Above
	default: // A NaN has no order.
		return
	}
	best := &records[candidate.Order]
	if best.Kind == TextValue || best.Kind != NoValue && best.Order == Equal {
		return
	}
	if candidate.setValues(typ, left, right); best.Kind == NoValue || candidate.GetDistance() < best.GetDistance() {
		lockShared() // Operands from two goroutines must not mix.
		best.Values, best.Kind, best.Order = candidate.Values, candidate.Kind, candidate.Order
		best.Subtest, best.Cell, best.Test = r.subtest, cell, shared.CurrentTest
		unlockShared()
	}
}

//go:norace
func reserveClosest(cell uint32) bool {
	r := &shared.Recording
	index, fits := reserveRange(&r.recordCount, OrderCount, maxRecords)
	if fits {
		clear(r.records[index:][:OrderCount])
		atomic.CompareAndSwapUint32(&r.closest[cell], 0, index+1)
	}
	return fits
}
