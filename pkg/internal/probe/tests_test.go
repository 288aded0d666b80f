package probe

import (
	"fmt"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

// fakeTest has the methods of testing.TB that Begin calls.
type fakeTest struct {
	testing.TB
	name                string
	isFailed, isSkipped bool
	end                 func()
}

func (f *fakeTest) Name() string           { return f.name }
func (f *fakeTest) Failed() bool           { return f.isFailed }
func (f *fakeTest) Skipped() bool          { return f.isSkipped }
func (f *fakeTest) Cleanup(cleanup func()) { f.end = cleanup }

// describeLog takes a log whose entries have no functions or cells.
func describeLog(s *Shared) (entries []string) {
	names := map[uint32]string{TestBegan: "began", TestPassed: "passed", TestFailed: "failed", TestSkipped: "skipped"}
	for log := s.Log[:s.LogLength]; len(log) > 0; log = log[EntryHead:] {
		entries = append(entries, fmt.Sprint(log[EntrySubject], " ", names[log[EntryBoundary]], " in ", int32(log[EntryOwner])))
	}
	return entries
}

func TestBoundariesSayWhichTestWasRunning(t *testing.T) {
	s := connectForEvents(t)
	tests := []*fakeTest{{isSkipped: true}, {isFailed: true}, {isFailed: true}}
	begin := func(index int32) { expect.Equal(t, Begin(tests[index], index, ""), true) }
	begin(0)
	tests[0].end()
	begin(1)
	Example(9)() // A test calls an example's function.
	begin(2)
	s.Steps = 5
	tests[2].end()
	tests[1].end()
	Example(3)()

	expect.Elements(t, describeLog(s),
		"0 began in -1", "0 skipped in 0", "1 began in -1", "2 began in 1", "2 failed in 2", "1 failed in -2", "3 began in -1", "3 passed in 3")
	expect.Elements(t, []uint32{s.Boundaries, uint32(s.Steps), s.Lock}, 8, 0, 0)
}

func TestSkippedTestRunsOnlyIfAnotherTestOrAChildProcessCallsIt(t *testing.T) {
	s := connectForEvents(t)
	s.Skipped[4] = true
	expect.Equal(t, Begin(&fakeTest{name: "TestA"}, 4, "TestA"), false)
	expect.Equal(t, Begin(&fakeTest{name: "TestCaller"}, 4, "TestA"), true)
	useShared(s)
	expect.Equal(t, Begin(&fakeTest{name: "TestA"}, 4, "TestA"), true)
	Example(5)()
	expect.Elements(t, describeLog(s))
}

func TestDeactivatedMutantComputesTheOriginal(t *testing.T) {
	connect(t, key, false)
	expect.Elements(t, []bool{Is(key), isSwitched[7]}, true, true)
	setActive(1, false)
	expect.Elements(t, []bool{Is(key), isSwitched[7]}, false, false)
}
