package probe

import (
	"reflect"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

// nestSubtests runs one subtest for each name, each inside the one before, and returns them after t.
func nestSubtests(t *testing.T, names ...string) []*testing.T {
	t.Helper()
	tests := []*testing.T{t}
	if len(names) > 0 {
		t.Run(names[0], func(t *testing.T) { tests = append(tests, nestSubtests(t, names[1:]...)...) })
	}
	return tests
}

// expectSubtest checks the name that a record would get, in which "T" stands for that of t.
func expectSubtest(t *testing.T, expected string) {
	t.Helper()
	r := &shared.Recording
	expect.Equal(t, strings.Replace(decodeText(string(r.text[:r.textLength]), r.subtest), t.Name(), "T", 1), expected)
	expect.Equal(t, shared.Lock, 0)
}

func TestRecordsNameTheInnermostRunningTest(t *testing.T) {
	connectForRecording(t)
	tests := nestSubtests(t, "a", "b")
	var frames []Frame
	for i, expected := range []string{"T", "T/a", "T/a/b"} {
		frames = append(frames, EnterTest(tests[i]))
		expectSubtest(t, expected)
	}
	for i, expected := range []string{"T/a", "T", ""} {
		LeaveTest(tests[2-i], frames[2-i])
		expectSubtest(t, expected)
	}
	expect.Equal(t, runningCount, 0)
	expect.Equal(t, runningTests, [len(runningTests)]runningTest{})
}

func TestHelperThatTakesATestDoesNotEndIt(t *testing.T) {
	connectForRecording(t)
	child := nestSubtests(t, "a")[1]
	enterSubtest(t)
	enterSubtest(child)
	for _, argument := range []*testing.T{child, t, nil} {
		LeaveTest(argument, EnterTest(argument))
		expectSubtest(t, "T/a")
	}
	leaveSubtest(child)
	enterSubtest(child)
	expectSubtest(t, "T/a")
}

func TestSubtestReplacesASiblingThatWaitsInParallel(t *testing.T) {
	connectForRecording(t)
	waiting, next := nestSubtests(t, "a")[1], nestSubtests(t, "ab")[1]
	enterSubtest(t)
	enterSubtest(waiting)
	enterSubtest(next)
	expectSubtest(t, "T/ab")
	leaveSubtest(waiting)
	expectSubtest(t, "T/ab")
	leaveSubtest(next)
	expectSubtest(t, "T")
}

func TestSubtestsThatOverlapAreNotNamed(t *testing.T) {
	connectForRecording(t)
	tests, sibling := nestSubtests(t, "group", "waiting", "child"), nestSubtests(t, "other")[1]
	for _, test := range tests[:3] {
		enterSubtest(test)
	}
	leaveSubtest(tests[1])
	enterSubtest(tests[3])
	expectSubtest(t, "T")
	enterSubtest(sibling)
	expectSubtest(t, "T")

	leaveSubtest(t)
	enterSubtest(tests[3])
	expectSubtest(t, "")
}

func TestSubtestsBeyondTheDepthLimitHaveTheNameOfAnAncestor(t *testing.T) {
	connectForRecording(t)
	for _, test := range nestSubtests(t, strings.Split(strings.Repeat("a", len(runningTests)), "")...) {
		enterSubtest(test)
	}
	expectSubtest(t, "T"+strings.Repeat("/a", len(runningTests)-1))
}

// enterAsRunner opens a method as a suite's runner calls it.
func enterAsRunner(method string) (f Frame) {
	reflect.ValueOf(func() { f = EnterMethod(method) }).Call(nil)
	return f
}

func TestSuiteMethodIsNamedOnlyWhenItsRunnerCallsIt(t *testing.T) {
	connectForRecording(t)
	LeaveMethod(enterAsRunner("TestOutside"))
	expectSubtest(t, "")

	enterSubtest(t)
	frame := enterAsRunner("TestSave")
	expectSubtest(t, "T/TestSave")
	LeaveMethod(EnterMethod("TestCalledDirectly"))
	leaveSubtest(nil)
	expectSubtest(t, "T/TestSave")
	LeaveMethod(frame)
	expectSubtest(t, "T")

	recordsValues = false
	enterAsRunner("TestSave")
	expectSubtest(t, "T")
}

func TestSuiteMethodReplacesOneThatWaitsInParallel(t *testing.T) {
	connectForRecording(t)
	child := nestSubtests(t, "a")[1]
	enterSubtest(t)
	waiting, next := enterAsRunner("TestWaiting"), enterAsRunner("TestNext")
	expectSubtest(t, "T/TestNext")
	LeaveMethod(next)
	expectSubtest(t, "T")

	enterSubtest(child)
	LeaveMethod(waiting)
	expectSubtest(t, "T/a")
	leaveSubtest(t)
	LeaveMethod(waiting)
	expectSubtest(t, "")
}

func TestStepsOfAMethodAreCountedUnderItsCaller(t *testing.T) {
	s := connect(t, key, true)
	resetCounters()
	countSteps := func(steps uint64) uint32 {
		frame := EnterMethod("TestSave")
		s.Steps += steps
		LeaveMethod(frame)
		return frame.subtest.Name
	}
	outside, frame := countSteps(3), EnterTest(t)
	inside := countSteps(5)
	LeaveTest(t, frame)
	steps := s.TakeSubtestSteps()
	expect.Elements(t, []uint64{steps[outside], steps[inside], steps[frame.subtest.Name]}, 3, 5, 5)
	expect.Equal(t, s.Recording.textLength, 0)
}
