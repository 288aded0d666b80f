// Package trace turns the probe's log into what each test covers, infects and costs. It does no I/O.
package trace

import (
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// Trace is what a part of a run did.
type Trace struct {
	// Functions holds the keys of the functions entered, and Cells the probe's entries, both sorted.
	Functions []uint16
	Cells     []uint32
	Steps     uint64
	Time      time.Duration
}

// Append returns the trace of t followed by next.
func (t Trace) Append(next Trace) Trace {
	return Trace{Union(t.Functions, next.Functions), mergeSorted(t.Cells, next.Cells, probe.CellShift), t.Steps + next.Steps, t.Time + next.Time}
}

// Merge returns a trace that covers two runs of the same tests.
func (t Trace) Merge(other Trace) Trace {
	merged := t.Append(other)
	merged.Steps, merged.Time = max(t.Steps, other.Steps), max(t.Time, other.Time)
	return merged
}

// GetBits returns the probe's bits for a cell.
func (t Trace) GetBits(cell uint32) uint32 {
	index, _ := slices.BinarySearch(t.Cells, cell<<probe.CellShift)
	if index < len(t.Cells) {
		if found, bits := SplitCell(t.Cells[index]); found == cell {
			return bits
		}
	}
	return 0
}

// SplitCell unpacks an item of Trace.Cells.
func SplitCell(item uint32) (cell, bits uint32) {
	return item >> probe.CellShift, item & (1<<probe.CellShift - 1)
}

// EntersAny reports whether one of the functions was entered.
func (t Trace) EntersAny(functions []uint16) bool {
	return slices.ContainsFunc(functions, func(key uint16) bool { _, found := slices.BinarySearch(t.Functions, key); return found })
}

// Union merges two sorted lists of function keys.
func Union(a, b []uint16) []uint16 { return mergeSorted(a, b, 0) }

// mergeSorted merges two sorted lists. Items that differ only in their lowBits become one.
func mergeSorted[T uint16 | uint32](a, b []T, lowBits int) []T {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	merged := make([]T, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch x, y := a[0]>>lowBits, b[0]>>lowBits; {
		case x < y:
			merged, a = append(merged, a[0]), a[1:]
		case x > y:
			merged, b = append(merged, b[0]), b[1:]
		default:
			merged, a, b = append(merged, a[0]|b[0]), a[1:], b[1:]
		}
	}
	return append(append(merged, a...), b...)
}
