package probe

import (
	"sync"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestPassedTestIsLoggedWithTheTimeSinceItBegan(t *testing.T) {
	s, test := connectForEvents(t), &fakeTest{}
	lastBoundary = time.Now().Add(-100 * time.Hour)
	Begin(test, 2, "")
	lastBoundary = lastBoundary.Add(-time.Minute)
	test.end()
	expect.Elements(t, describeLog(s), "2 began in -1", "2 passed in 2")
	expect.Equal(t, s.Log[EntryMicroseconds], 1<<32-1)
	expect.Equal(t, (time.Duration(s.Log[EntryHead+EntryMicroseconds]) * time.Microsecond).Truncate(time.Minute), time.Minute)
}

func TestBoundaryStopsCountingEveryStepOnlyUnderAMutant(t *testing.T) {
	s := connectForEvents(t)
	for activation, expected := range []uint8{CountEveryStep, CountFirstEntry} {
		s.Activation, s.EnteredMark, s.OpenTestCount = uint32(activation), CountEveryStep, int32(activation+1)
		resetCounters()
		expect.Equal(t, s.EnteredMark, expected)
		expect.Equal(t, areSubtestsParallel, s.OpenTestCount == 2)
	}
}

func TestOnlyATestUnderAMutantIsWatchedAndOnlyUntilItEnds(t *testing.T) {
	s := connectForEvents(t)
	s.EndsEarly = true
	for activation, expected := range []*testing.T{nil, t} {
		s.Activation = uint32(activation)
		watchTest(t)
		expect.Equal(t, currentTest, expected)
		logTestBoundary(TestPassed, 0)
		expect.Equal(t, currentTest, nil)
	}
}

func TestOnlyATestUnderAMutantInTheFirstProcessIsARoot(t *testing.T) {
	s := connectForEvents(t)
	enterFromHelper := func() Frame { return EnterTest(t) }
	expect.Elements(t, []bool{EnterTest(t).isTestRoot, enterFromHelper().isTestRoot}, true, false)
	s.Activation = 0
	expect.Equal(t, EnterTest(t).isTestRoot, false)
	s.Activation, s.ScriptLength = 1, 1
	expect.Equal(t, HasScript(), true)
	useShared(s)
	expect.Elements(t, []bool{EnterTest(t).isTestRoot, HasScript()}, false, false)
	expect.Equal(t, runningCount, 0)
}

func TestScriptNeitherLogsAnExampleNorRecoversInAHelper(t *testing.T) {
	s := connectForEvents(t)
	isInScript = true
	defer func() {
		isInScript = false
		expect.Equal(t, recover(), "from a helper")
	}()
	Example(1)()
	expect.Elements(t, describeLog(s))
	defer LeaveTest(t, Frame{})
	panic("from a helper")
}

func TestLockAdmitsOneGoroutine(t *testing.T) {
	s := connectForEvents(t)
	lockShared()
	expect.Equal(t, s.Lock, 1)
	var waiter sync.WaitGroup
	waiter.Go(func() { logTestBoundary(TestBegan, 0) })
	time.Sleep(time.Millisecond)
	expect.Equal(t, s.LogLength, 0)
	unlockShared()
	waiter.Wait()
	expect.Elements(t, describeLog(s), "0 began in -1")
}

func TestSameSwitchIndexInTwoPackagesHasTwoSlots(t *testing.T) {
	expect.Elements(t, []uint32{GetSlot(5), GetSlot(1<<SlotBits | 5), GetSlot(ActiveSlots + 5)}, 5, 6, 5)
}
