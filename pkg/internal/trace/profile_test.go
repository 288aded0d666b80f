package trace_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func appendTest(log trace.Log, test int, boundary uint32, function uint16, events ...trace.Event) trace.Log {
	return append(log, newEntry(probe.Outside, probe.TestBegan, test, 1), newEntry(test, boundary, test, function, events...))
}

func TestProfileCoversEveryRun(t *testing.T) {
	first := appendTest(appendTest(appendTest(nil, 1, probe.TestSkipped, 11), 0, probe.TestSkipped, 10), 3, probe.TestPassed, 13)
	second := appendTest(appendTest(appendTest(nil, 1, probe.TestSkipped, 11), 0, probe.TestPassed, 20, trace.Event{Kind: probe.Listen}), 3, probe.TestPassed, 13)
	second[5].Cells, second[1].Time, second[0].Functions = []uint32{newCell(1, probe.Covered)}, 2*time.Second, []uint16{2}
	second = appendTest(appendTest(second, 4, probe.TestPassed, 14), 2, probe.TestPassed, 12) // The suite has no test 4.
	profile := &trace.Profile{Tests: make([]trace.Test, 4)}

	profile.AddRun(first, 10*time.Second)
	expect.Equal(t, profile.Outside.IsNondeterministic, false)
	profile.AddRun(second, time.Second)

	expect.Elements(t, profile.Order, 1, 0, 3, 2)
	expect.DeepEqual(t, profile.Tests, []trace.Test{
		{Trace: trace.Trace{Functions: []uint16{10, 20}, Time: time.Second}, MayBeSequential: true, UntracedTime: time.Second, IsNondeterministic: true, Effects: trace.Listens},
		{Trace: trace.Trace{Functions: []uint16{11}, Time: 2 * time.Second}, MayBeSequential: true, UntracedTime: 2 * time.Second, IsSkipped: true},
		{Trace: trace.Trace{Functions: []uint16{12}, Time: time.Second}, MayBeSequential: true, UntracedTime: time.Second},
		{Trace: trace.Trace{Functions: []uint16{13}, Cells: second[5].Cells, Time: time.Second}, MayBeSequential: true, UntracedTime: time.Second, IsNondeterministic: true},
	})
	expect.DeepEqual(t, profile.Outside, trace.Test{Trace: trace.Trace{Functions: []uint16{1, 2}, Time: 7 * time.Second}, UntracedTime: 7 * time.Second, IsNondeterministic: true})
}

func TestEffectsAndCostAreThoseOfTheSelectedTests(t *testing.T) {
	profile := &trace.Profile{
		Order: []int{0, 1}, Outside: trace.Test{Effects: trace.Listens, UntracedTime: 100},
		Tests: []trace.Test{{Effects: trace.UsesService | trace.Listens, UntracedTime: 1}, {Effects: trace.StartsProcess, UntracedTime: 2}, {Effects: trace.UsesWorkerFiles}},
	}
	expect.Equal(t, profile.GetEffects(nil), trace.Listens|trace.UsesService|trace.StartsProcess)
	expect.Equal(t, profile.GetEffects([]int{1}), trace.Listens|trace.StartsProcess)
	expect.Equal(t, profile.GetEffects([]int{}), trace.Listens)
	expect.Elements(t, []time.Duration{profile.GetCost([]int{1}), profile.GetCost([]int{0, 1})}, 2, 3)
}

func TestParallelTestMayEndAfterAllOtherParallelTests(t *testing.T) {
	profile := &trace.Profile{Order: []int{1, 0, 2, 3, 4}, Tests: []trace.Test{{IsParallel: true}, {}, {IsParallel: true}, {}, {IsParallel: true}}}
	for test, expected := range map[int][]int{1: {1}, 0: {1, 0, 2}, 2: {1, 0, 2}, 3: {1, 0, 2, 3}, 4: {1, 0, 2, 3, 4}, -1: nil} {
		expect.DeepEqual(t, profile.ListTestsUntil(test), expected)
	}
	_ = append(profile.ListTestsUntil(1), 9)
	expect.Elements(t, profile.Order, 1, 0, 2, 3, 4)
}

func TestInputsAreASortedUnion(t *testing.T) {
	var inputs trace.Inputs
	inputs.Add(trace.Inputs{Files: []string{"b", "a"}, Variables: []string{"TZ"}, ReadsEnvironment: true})
	expect.Equal(t, inputs.IsIncomplete, false)
	inputs.Add(trace.Inputs{Files: []string{"c", "b"}, Variables: []string{"LANG", "TZ"}, IsIncomplete: true})
	inputs.Add(trace.Inputs{})
	expect.DeepEqual(t, inputs, trace.Inputs{Files: []string{"a", "b", "c"}, Variables: []string{"LANG", "TZ"}, ReadsEnvironment: true, IsIncomplete: true})
	expect.Elements(t, []bool{inputs.HasFile("c"), inputs.HasFile("bb")}, true, false)
}
