//go:build go1.21

package probe

import (
	"runtime"
	"strings"
	"testing"
)

// A runningTest is a test, subtest or suite method whose function has not returned.
type runningTest struct {
	// t is nil for a suite method, whose name is then that of the suite's test.
	t    *testing.T
	name string
	// fullName is a TextValue.
	fullName uint64
	// callCount counts the active calls that take t, since helpers look like subtests.
	callCount int
	// hasParallelSubtests is set once subtests may overlap, so that none can be named.
	hasParallelSubtests bool
}

// runningTests is a stack of runningCount items, each nested in the one before it.
var (
	runningTests [16]runningTest
	runningCount int
)

//go:norace
func enterSubtest(t *testing.T) {
	name := t.Name()
	lockShared()
	defer unlockShared()
	if index := findRunningTest(t); index >= 0 {
		runningTests[index].callCount++
		return
	}
	depth := runningCount
	for depth > 0 && !isSubtestName(name, runningTests[depth-1].name) { // Those that are dropped wait in t.Parallel.
		depth--
	}
	if depth == 0 && !strings.Contains(name, "/") || depth > 0 && !runningTests[depth-1].hasParallelSubtests {
		fullName, _ := appendText(name)
		pushRunningTest(depth, runningTest{t: t, name: name, fullName: fullName, callCount: 1})
	}
}

//go:norace
func leaveSubtest(t *testing.T) {
	lockShared()
	defer unlockShared()
	if index := findRunningTest(t); index >= 0 && t != nil {
		if runningTests[index].callCount--; runningTests[index].callCount == 0 {
			popRunningTests(index)
		}
	}
}

// EnterMethod opens every method of a test file that could be a test of a testify suite. It returns the argument for LeaveMethod.
//
//go:norace
//go:noinline
func EnterMethod(method string) Frame {
	f := beginSteps(fnvOffset+uint64(shared.Subtest.Name), method)
	if !recordsValues || !isCalledByReflection() {
		return f
	}
	lockShared()
	defer unlockShared()
	for f.depth = runningCount; f.depth > 0 && runningTests[f.depth-1].t == nil; { // An earlier method waits in t.Parallel.
		f.depth--
	}
	if f.depth > 0 {
		name := runningTests[f.depth-1].name
		fullName, _ := appendText(name, "/", method)
		pushRunningTest(f.depth, runningTest{name: name, fullName: fullName})
	}
	return f
}

// LeaveMethod is deferred with the result of EnterMethod.
//
//go:norace
func LeaveMethod(f Frame) {
	if endSteps(f); f.depth == 0 {
		return
	}
	lockShared()
	defer unlockShared()
	if f.depth < runningCount && runningTests[f.depth].t == nil {
		popRunningTests(f.depth)
	}
}

// isCalledByReflection tells a method that a suite's runner calls from one that a test calls.
//
//go:noinline
func isCalledByReflection() bool {
	var callers [1]uintptr
	return runtime.Callers(4, callers[:]) == 1 && runtime.FuncForPC(callers[0]-1).Name() == "reflect.Value.call"
}

//go:norace
func findRunningTest(t *testing.T) int {
	index := runningCount - 1
	for index >= 0 && runningTests[index].t != t {
		index--
	}
	return index
}

//go:norace
func pushRunningTest(depth int, test runningTest) {
	if depth < len(runningTests) {
		runningTests[depth], runningCount, shared.Recording.subtest = test, depth+1, test.fullName
	}
}

// popRunningTests ends the test at depth. Any above it were waiting in t.Parallel, and resume now.
//
//go:norace
func popRunningTests(depth int) {
	shared.Recording.subtest = 0
	if depth > 0 {
		parent := &runningTests[depth-1]
		parent.hasParallelSubtests = parent.hasParallelSubtests || runningCount > depth+1
		shared.Recording.subtest = parent.fullName
	}
	for ; runningCount > depth; runningCount-- {
		runningTests[runningCount-1] = runningTest{}
	}
}

func isSubtestName(name, parent string) bool {
	suffix, hasPrefix := strings.CutPrefix(name, parent)
	return hasPrefix && strings.HasPrefix(suffix, "/")
}
