package trace_test

import (
	"slices"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// recordLog returns what the probe writes for a test between initialization and the exit.
func recordLog() (words []uint32, events []byte) {
	shared := &probe.Shared{Header: probe.Header{CurrentTest: probe.Outside, CellCount: 10}}
	addEvents := func(text string) { shared.EventsLength += uint32(copy(shared.Events[shared.EventsLength:], text)) }
	shared.Entered[7] = 1
	addEvents("\x01HOME\x00")
	shared.Drain(probe.TestBegan, 3, 5)
	shared.CurrentTest, shared.Steps, shared.Entered[8], shared.Entered[900], shared.Cells[2] = 3, 40, 1, 1, probe.Covered|probe.Differs
	addEvents("\x02in.txt\x00\x02\x00")
	shared.Drain(probe.TestFailed, 3, 1500)
	shared.CurrentTest, shared.Steps = probe.Outside, 0
	return shared.Seal()
}

func TestDecodeReadsWhatTheProbeWrites(t *testing.T) {
	log := trace.Decode(recordLog())
	expect.DeepEqual(t, log, trace.Log{
		{
			Owner: probe.Outside, Subject: 3, Boundary: probe.TestBegan, Events: []trace.Event{{Kind: probe.ReadVariable, Text: "HOME"}},
			Trace: trace.Trace{Functions: []uint16{7}, Cells: []uint32{}, Time: 5 * time.Microsecond},
		},
		{
			Owner: 3, Subject: 3, Boundary: probe.TestFailed, Events: []trace.Event{{Kind: probe.ReadFile, Text: "in.txt"}, {Kind: probe.ReadFile}},
			Trace: trace.Trace{Functions: []uint16{8, 900}, Cells: []uint32{newCell(2, probe.Covered|probe.Differs)}, Steps: 40, Time: 1500 * time.Microsecond},
		},
		{Owner: probe.Outside, Subject: probe.Outside, Boundary: probe.ProcessExited, Trace: trace.Trace{Functions: []uint16{}, Cells: []uint32{}}},
	})
	expect.Elements(t, log.ListEvents(probe.ReadFile), "in.txt", "")
}

func TestDecodeStopsAtADamagedEntry(t *testing.T) {
	words, events := recordLog()
	const secondEntry, thirdEntry = probe.EntryHead + 1, 2*probe.EntryHead + 4
	for length, expected := range map[int]int{0: 0, secondEntry - 1: 0, secondEntry: 1, thirdEntry - 1: 1, thirdEntry: 2, len(words) - 1: 2} {
		expect.Equal(t, len(trace.Decode(words[:length], events)), expected)
	}
	expect.Equal(t, len(trace.Decode(words, events[:len(events)-1])), 1)
	words[secondEntry+probe.EntryEventsEnd] = 1
	expect.Equal(t, len(trace.Decode(words, events)), 1)
}

// newEntry returns an entry of 1 s that enters one function.
func newEntry(owner int, boundary uint32, subject int, function uint16, events ...trace.Event) trace.Entry {
	return trace.Entry{Owner: owner, Boundary: boundary, Subject: subject, Events: events, Trace: trace.Trace{Functions: []uint16{function}, Time: time.Second}}
}

func TestSequentialTestsOwnTheirEntries(t *testing.T) {
	run := trace.Log{
		newEntry(probe.Outside, probe.TestBegan, 2, 10), newEntry(2, probe.TestPassed, 2, 11),
		newEntry(probe.Outside, probe.TestBegan, 0, 12), newEntry(0, probe.TestSkipped, 0, 13),
		newEntry(probe.Outside, probe.TestBegan, 2, 14), newEntry(2, probe.TestFailed, 2, 15), // -count=2
		newEntry(probe.Outside, probe.TestBegan, probe.Outside, 16), newEntry(probe.Parallel, probe.ProcessExited, probe.Outside, 17),
	}.GroupByTest()
	expect.Elements(t, run.Order, 2, 0)
	expect.DeepEqual(t, run.Tests, map[int]*trace.Test{
		0: {Trace: trace.Trace{Functions: []uint16{13}, Time: time.Second}, IsSkipped: true, MayBeSequential: true},
		2: {Trace: trace.Trace{Functions: []uint16{11, 15}, Time: 2 * time.Second}, MayBeSequential: true},
	})
	expect.Elements(t, run.Outside.Functions, 10, 12, 14, 16, 17)
}

func TestParallelTestsShareOneTrace(t *testing.T) {
	run := trace.Log{
		newEntry(probe.Outside, probe.TestBegan, 0, 10), newEntry(0, probe.TestBegan, 1, 11), newEntry(1, probe.TestPassed, 1, 12),
		newEntry(probe.Parallel, probe.TestBegan, 2, 13), newEntry(2, probe.TestPassed, 2, 14, trace.Event{Kind: probe.Listen}),
		newEntry(probe.Parallel, probe.TestFailed, 0, 15, trace.Event{Kind: probe.StartProcess}),
	}.GroupByTest()
	for _, index := range []int{0, 2} {
		expect.Equal(t, run.Tests[index].IsParallel, true)
		expect.Elements(t, run.Tests[index].Functions, 11, 13, 14, 15)
		expect.Equal(t, run.Tests[index].Effects, trace.Listens|trace.StartsProcess)
	}
	expect.Elements(t, []bool{run.Tests[0].MayBeSequential, run.Tests[2].MayBeSequential}, false, true)
	expect.Equal(t, run.Tests[1].IsParallel, false)
	expect.Elements(t, run.Tests[1].Functions, 12)
	expect.Elements(t, run.Outside.Functions, 10)
}

func TestEventsGiveEffectsByKindAndLocation(t *testing.T) {
	for event, expected := range map[trace.Event]trace.Effects{
		{Kind: probe.Listen, Text: "9000"}:                         trace.Listens,
		{Kind: probe.Connect, Text: "5432"}:                        trace.UsesService,
		{Kind: probe.Connect, Text: "53"}:                          0,
		{Kind: probe.Connect, Text: "40000"}:                       0,
		{Kind: probe.Connect, Text: "s", Location: trace.InWorker}: 0,
		{Kind: probe.Connect, Text: "s", Location: trace.ReadOnly}: trace.UsesService,
		{Kind: probe.StartProcess}:                                 trace.StartsProcess,
		{Kind: probe.StartProcess, Location: trace.Shared}:         trace.StartsProcess | trace.UsesService,
		{Kind: probe.WriteFile, Location: trace.Shared}:            trace.UsesService,
		{Kind: probe.WriteFile, Location: trace.InCheckout}:        trace.UsesWorkerFiles,
		{Kind: probe.WriteFile, Location: trace.InWorker}:          trace.UsesWorkerFiles,
		{Kind: probe.WriteFile, Location: trace.ReadOnly}:          0,
		{Kind: probe.WriteFile, Location: trace.Ignored}:           0,
		{Kind: probe.ReadFile, Location: trace.InWorker}:           trace.UsesWorkerFiles,
		{Kind: probe.ReadFile, Location: trace.InCheckout}:         trace.ReadsCheckout,
		{Kind: probe.ReadFile, Location: trace.Shared}:             0,
	} {
		// The process itself listens on port 40000. An effect that occurs twice counts once.
		start := newEntry(probe.Outside, probe.TestBegan, 0, 1, trace.Event{Kind: probe.Listen, Text: "40000"})
		for count := 1; count <= 2; count++ {
			log := trace.Log{start, newEntry(0, probe.TestPassed, 0, 1, slices.Repeat([]trace.Event{event}, count)...)}
			if actual := log.GroupByTest().Tests[0].Effects; actual != expected {
				t.Errorf("%+v has effects %b, expected %b", event, actual, expected)
			}
		}
	}
}
