package probe

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestTraceKeepsTheLargestStepCountOfEachSubtest(t *testing.T) {
	s := connect(t, key, true)
	resetCounters()
	run := func(name string, body func()) uint32 {
		frame := beginSteps(fnvOffset, name)
		expect.Equal(t, s.Subtest, frame.subtest)
		body()
		endSteps(frame)
		return frame.subtest.Name
	}
	var child uint32
	parent := run("TestA", func() {
		s.Steps += 100
		child = run("TestA/b", func() { s.Steps += 7 })
		run("TestA/b", func() { s.Steps += 3 })
	})
	expect.Equal(t, s.Subtest, Subtest{})
	interrupted := run("TestB", resetCounters)

	steps := s.TakeSubtestSteps()
	expect.Elements(t, []uint64{steps[parent], steps[child], steps[interrupted], uint64(len(steps))}, 110, 7, unknownSteps, 3)
	expect.Equal(t, len(s.TakeSubtestSteps()), 0)
}

func TestNoSubtestIsCurrentOnceSubtestsOverlap(t *testing.T) {
	s := connect(t, key, false)
	resetCounters()
	parent := beginSteps(fnvOffset, "TestA")
	beginSteps(fnvOffset, "TestA/waits_in_Parallel")
	endSteps(parent)
	beginSteps(fnvOffset, "TestA/waits_in_Parallel/child")
	expect.Equal(t, s.Subtest, Subtest{})

	resetCounters()
	next := beginSteps(fnvOffset, "TestB")
	expect.Equal(t, s.Subtest, next.subtest)
	expect.Equal(t, len(s.TakeSubtestSteps()), 0)
}

func TestSubtestIsNotTrackedWithoutATraceOrAMutant(t *testing.T) {
	s := connect(t, key, false)
	resetCounters()
	s.Activation = 0
	endSteps(beginSteps(fnvOffset, "TestA"))
	expect.Equal(t, beginSteps(fnvOffset, "TestA"), Frame{})
	s.Activation = 1
	first := beginSteps(fnvOffset, "TestA")
	endSteps(first)
	second := beginSteps(fnvOffset, "TestA")
	expect.Equal(t, s.Subtest, second.subtest)
	expect.Equal(t, second.subtest.Name, first.subtest.Name)
	expect.Equal(t, second.subtest.Call == first.subtest.Call, false)
}
