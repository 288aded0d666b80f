package trace_test

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func newCell(cell, bits uint32) uint32 { return cell<<probe.CellShift | bits }

func TestAppendAddsCostsAndMergeTakesTheLarger(t *testing.T) {
	first := trace.Trace{Functions: []uint16{1, 4, 9}, Cells: []uint32{newCell(2, probe.Covered), newCell(5, probe.Covered|probe.Unknown)}, Steps: 10, Time: 2}
	second := trace.Trace{Functions: []uint16{2, 4}, Cells: []uint32{newCell(1, probe.Covered), newCell(5, probe.Covered|probe.Differs), newCell(6, probe.Covered)}, Steps: 3, Time: 5}
	expected := trace.Trace{
		Functions: []uint16{1, 2, 4, 9}, Steps: 13, Time: 7,
		Cells: []uint32{newCell(1, probe.Covered), newCell(2, probe.Covered), newCell(5, probe.Covered|probe.Unknown|probe.Differs), newCell(6, probe.Covered)},
	}
	expect.DeepEqual(t, first.Append(second), expected)
	expect.DeepEqual(t, second.Append(first), expected)
	expect.DeepEqual(t, trace.Log{{Trace: first}, {}, {Trace: second}}.Sum(), expected)
	expected.Steps, expected.Time = 10, 5
	expect.DeepEqual(t, first.Merge(second), expected)
	expect.DeepEqual(t, second.Merge(first), expected)
	expect.Elements(t, first.Functions, 1, 4, 9)
	expect.Elements(t, trace.Union([]uint16{2}, []uint16{3}), 2, 3)
}

func TestLookupsFindOnlyWhatWasRecorded(t *testing.T) {
	recorded := trace.Trace{Functions: []uint16{3, 8}, Cells: []uint32{newCell(0, 1), newCell(4, 7), newCell(6, 3)}}
	for cell, expected := range []uint32{1, 0, 0, 0, 7, 0, 3, 0} {
		expect.Equal(t, recorded.GetBits(uint32(cell)), expected)
	}
	expect.Elements(t, []bool{recorded.EntersAny([]uint16{9, 8}), recorded.EntersAny([]uint16{4, 9}), recorded.EntersAny(nil)}, true, false, false)
}
