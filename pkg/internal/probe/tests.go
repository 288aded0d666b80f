//go:build go1.21

package probe

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

var (
	lastBoundary time.Time
	// currentTest is the top-level test that began last, while it may be ended early.
	currentTest *testing.T
	// isAborting is set while the panic that ends a failed test unwinds.
	isAborting bool
)

// Begin opens every test function, and reports whether it is to run.
func Begin(tb testing.TB, index int32, name string) bool {
	if !isLeader || tb.Name() != name { // One test may call another's function.
		return true
	}
	switch {
	case isInScript:
		watchTest(tb)
		return true
	case HasScript() && shared.Phase == NotStarted:
		runScript()
		fallthrough
	case HasScript() || shared.Skipped[index]:
		if _, isFuzzTarget := tb.(*testing.F); isFuzzTarget { // One that just returns fails.
			tb.SkipNow()
		}
		return false
	}
	logTestBoundary(TestBegan, index)
	watchTest(tb)
	tb.Cleanup(func() {
		switch {
		case tb.Failed():
			logTestBoundary(TestFailed, index)
		case tb.Skipped():
			logTestBoundary(TestSkipped, index)
		default:
			logTestBoundary(TestPassed, index)
		}
	})
	return true
}

// Example opens every example, and returns the function that closes it.
func Example(index int32) func() {
	if !isLeader || shared.OpenTestCount > 0 || isInScript {
		return func() {}
	}
	logTestBoundary(TestBegan, index)
	return func() { logTestBoundary(TestPassed, index) }
}

//go:norace
func watchTest(tb testing.TB) {
	if shared.EndsEarly && shared.Activation != 0 {
		currentTest, _ = tb.(*testing.T)
		isAborting = false
	}
}

// WasHit reports whether an active mutant has run since EndIfFailed last did.
//
//go:norace
func WasHit() bool { return wasHit }

// EndIfFailed is called from the loops of test files. It ends a test that has failed, which spares the rest of its table.
//
//go:norace
func EndIfFailed() {
	wasHit = false
	if t := currentTest; t != nil && t.Failed() && isOnTestGoroutine() {
		isAborting, wasHit = true, true // The loops of the parent tests end too.
		panic("thresh: the test has failed")
	}
}

// EnterTest opens every function of a test file that takes only a *testing.T, and returns the argument for LeaveTest.
//
//go:norace
//go:noinline
func EnterTest(t *testing.T) (f Frame) {
	if t == nil {
		return f
	}
	if recordsValues {
		enterSubtest(t)
	}
	if f = beginSteps(fnvOffset, t.Name()); isLeader && shared.Activation != 0 {
		var callers [1]uintptr
		f.isTestRoot = runtime.Callers(3, callers[:]) == 1 && runtime.FuncForPC(callers[0]-1).Name() == testRunner
	}
	return f
}

// LeaveTest is deferred. In a script it turns a panic that would end the process into a failure, so that the script goes on.
//
//go:norace
func LeaveTest(t *testing.T, f Frame) {
	if endSteps(f); recordsValues {
		leaveSubtest(t)
	}
	if !f.isTestRoot || !isAborting && !isInScript {
		return
	}
	if value := recover(); value != nil && isAborting {
		t.Fail()
	} else if value != nil {
		t.Helper()
		t.Errorf("panic: %v", value)
	}
}

const testRunner = "testing.tRunner"

func isOnTestGoroutine() bool {
	var callers [256]uintptr
	count := runtime.Callers(0, callers[:])
	return count < len(callers) && runtime.FuncForPC(callers[count-2]-1).Name() == testRunner
}

//go:norace
func logTestBoundary(boundary uint32, index int32) {
	s := shared
	lockShared()
	logEntry(boundary, index)
	currentTest = nil
	if boundary == TestBegan {
		s.OpenTestCount++
		s.CurrentTest = index
	} else if s.OpenTestCount--; s.OpenTestCount > 0 {
		s.CurrentTest = Parallel
	} else {
		s.CurrentTest = Outside
	}
	resetCounters()
	unlockShared()
}

//go:norace
func logEntry(boundary uint32, subject int32) {
	shared.Drain(boundary, subject, uint32(min(time.Since(lastBoundary).Microseconds(), 1<<32-1)))
	clear(recentEvents[:])
}

// resetCounters starts the step count and the time of the next log entry.
//
//go:norace
func resetCounters() {
	s := shared
	if s.Steps = 0; s.Activation != 0 { // thresh turns counting on again if the test takes long.
		s.EnteredMark = CountFirstEntry
	}
	s.Boundaries++
	s.Subtest, areSubtestsParallel = Subtest{}, s.OpenTestCount > 1
	lastBoundary = time.Now()
}

// lockShared uses shared memory, which the race detector ignores, so that it hides no race between tests.
//
//go:norace
func lockShared() {
	for !atomic.CompareAndSwapUint32(&shared.Lock, 0, 1) {
		runtime.Gosched()
	}
}

//go:norace
func unlockShared() { atomic.StoreUint32(&shared.Lock, 0) }
