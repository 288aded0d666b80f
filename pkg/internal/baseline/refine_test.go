package baseline_test

import (
	"slices"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func TestParallelTestsComeAfterSequentialOnesAndGetTheirOwnTraces(t *testing.T) {
	first, second, example := newCoveringTest("TestA", "a"), newCoveringTest("TestB", "b"), test{Name: "Example", IsExample: true}
	first.IsParallel, second.IsParallel, second.Time = true, true, time.Second
	f := newFixture(t, first, second, newCoveringTest("TestC", "c"), test{Name: "TestLast"}, example)

	profile := f.measureProfile()

	expect.Elements(t, slices.DeleteFunc(slices.Clone(profile.Order), func(index int) bool { return index > 2 }), 2, 0, 1)
	for index, expected := range []string{"a", "b", "c", ""} {
		expect.Equal(t, f.listCovered(profile.Tests[index].Trace), expected)
		expect.Equal(t, profile.Tests[index].EntersAny([]uint16{testruntest.GetFunctionKey("a")}), index == 0)
		expect.Equal(t, profile.Tests[index].IsNondeterministic, false)
	}
	expect.Equal(t, profile.Tests[1].UntracedTime, time.Second)
	expect.Equal(t, profile.Tests[0].UntracedTime, profile.Tests[3].UntracedTime)
}

func TestCodeThatRunsOnlySideBySideStaysWithEveryParallelTest(t *testing.T) {
	f := newFixture(t, test{Name: "TestA", IsParallel: true, Run: func(p *process) { p.IsMutated("a") }}, test{Name: "TestContended", IsParallel: true, Run: func(p *process) {
		if p.Request.Script == nil {
			p.IsMutated("c")
		}
	}})
	profile := f.measureProfile()
	for index, expected := range []string{"ac", "c"} {
		expect.Equal(t, f.listCovered(profile.Tests[index].Trace), expected)
		expect.Equal(t, profile.Tests[index].EntersAny([]uint16{testruntest.GetFunctionKey("c")}), true)
		expect.Equal(t, profile.Tests[index].IsNondeterministic, true)
	}
}

func TestSuiteWithManyStepsIsTimedAgainWithoutTracing(t *testing.T) {
	for stepCount, expected := range map[uint64]time.Duration{10: testruntest.TracingSlowdown * time.Second, 1 << 40: time.Second} {
		profile := newFixture(t, test{Name: "TestLoop", Time: time.Second, Run: func(p *process) { p.AddSteps(stepCount) }}).measureProfile()
		wall := testruntest.StartTime + expected
		expect.Elements(t, []time.Duration{profile.Tests[0].UntracedTime, profile.Wall, profile.CPU, profile.Outside.UntracedTime}, expected, wall, wall/2, testruntest.StartTime)
		expect.Equal(t, profile.TracedWall, testruntest.StartTime+testruntest.TracingSlowdown*time.Second)
	}
}

func TestOnlyRunsThatShareAServiceAreSerial(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"), test{Name: "TestDatabase", Run: (*process).ConnectToService})
	profile := f.measureProfile()
	listModes := func() []testrun.ConcurrencyMode {
		return []testrun.ConcurrencyMode{f.GetMode(profile, []int{0}), f.GetMode(profile, []int{1}), f.GetMode(profile, nil)}
	}
	expect.Elements(t, listModes(), testrun.Concurrent, testrun.Serial, testrun.Serial)
	f.suite.HasWorkerSetup = true
	expect.Elements(t, listModes(), testrun.Concurrent, testrun.Concurrent, testrun.Concurrent)
	profile.IsSerial = true
	expect.Elements(t, listModes(), testrun.Serial, testrun.Serial, testrun.Serial)
}

// describeCalibration has a letter for each test: s if a script can run it, r if it also leaves residue, and - otherwise.
func (f *fixture) describeCalibration() (letters string) {
	f.t.Helper()
	original := f.measureProfile()
	profile, err := f.Calibrate(f.t.Context(), original)
	expect.NoError(f.t, err)
	expect.Elements(f.t, []bool{profile.IsCalibrated, original.IsCalibrated, original.Tests[0].IsScriptable}, true, false, false)
	for _, calibrated := range profile.Tests {
		switch {
		case !calibrated.IsScriptable:
			letters += "-"
		case calibrated.LeavesResidue:
			letters += "r"
		default:
			letters += "s"
		}
	}
	return letters
}

func TestCalibrationFindsResidueAndTestsThatNoScriptCanRun(t *testing.T) {
	newTest := func(run func(*process)) test { return test{Name: "TestSubject", Run: run} }
	for name, c := range map[string]struct {
		subject   test
		configure func(*testruntest.Suite)
		expected  string
	}{
		"no effect":           {subject: newTest(nil), expected: "sss"},
		"changes a variable":  {subject: newTest(func(p *process) { p.State["count"]++ }), expected: "srs"},
		"restores a variable": {subject: newTest(func(p *process) { p.State["count"]++; p.State["count"]-- }), expected: "sss"},
		"writes a file":       {subject: newTest(func(p *process) { p.WriteWorkerFile(trace.InWorker, "out", 1) }), expected: "srs"},
		"starts a process":    {subject: newTest((*process).RunSource), expected: "sss"},
		"starts a process that changes the project": {
			subject: newTest(func(p *process) { p.RunSource(); p.WriteWorkerFile(trace.InCheckout, "out", 1) }), expected: "srs",
		},
		"uses a service":    {subject: newTest((*process).ConnectToService), expected: "s-s"},
		"is an example":     {subject: test{Name: "Example", IsExample: true}, expected: "s-s"},
		"fails in a script": {subject: newTest(func(p *process) { p.FailIf(p.Request.Script != nil, "") }), expected: "s--"},
		"uses a service and changes a variable": {
			subject: newTest(func(p *process) { p.ConnectToService(); p.State["count"]++ }), expected: "s--",
		},
		"crashes while the state is read": {
			subject: newTest(func(p *process) { p.ExitIf(p.Request.ChecksState, testrun.Failed, "concurrent map writes") }), expected: "rrr",
		},
		"mentions a variable that cannot be compared": {subject: newTest(nil), expected: "srs", configure: func(s *testruntest.Suite) {
			s.Setup = func(p *process) { p.OpaqueState["queue"] = 1 }
			s.Mentions = map[string][]string{"TestSubject": {"queue"}, "TestLast": {"other"}}
		}},
		"state cannot be compared": {subject: newTest(nil), expected: "rrr", configure: func(s *testruntest.Suite) { s.CanCompareState = false }},
		"plain binary":             {subject: newTest(nil), expected: "---", configure: func(s *testruntest.Suite) { s.RejectsSwitches = true }},
		"TestMain uses a service":  {subject: newTest(nil), expected: "---", configure: func(s *testruntest.Suite) { s.Setup = (*process).ConnectToService }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, newCoveringTest("TestFirst", "a"), c.subject, newCoveringTest("TestLast", "b"))
			if c.configure != nil {
				c.configure(f.suite)
			}
			expect.Equal(t, f.describeCalibration(), c.expected)
		})
	}
}

func TestSuiteOfExamplesIsCalibratedWithoutARun(t *testing.T) {
	f := newFixture(t, test{Name: "Example", IsExample: true})
	expect.Equal(t, f.describeCalibration(), "-")
	expect.Equal(t, len(f.suite.Requests), 2)
}

func TestCalibrationReturnsAFailureOfTheHost(t *testing.T) {
	for _, checksState := range []bool{true, false} {
		f := newFixture(t, test{Name: "TestA", Run: func(p *process) {
			p.ExitIf(p.Request.Script != nil && p.Request.ChecksState == checksState, testrun.HostFailed, "disk full")
			p.FailIf(p.Request.Script != nil, "")
		}})
		_, err := f.Calibrate(t.Context(), f.measureProfile())
		expect.ErrorContains(t, err, "disk full")
	}
}
