package baseline_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/baseline"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

type (
	process = testruntest.Process
	test    = testruntest.Test
)

// A fixture is the baseline of a simulated suite over the mutants a, b and c.
type fixture struct {
	*baseline.Baseline
	t        *testing.T
	suite    *testruntest.Suite
	warnings []string
}

func newFixture(t *testing.T, tests ...test) *fixture {
	t.Helper()
	f := &fixture{t: t, suite: testruntest.NewProject("a", "b", "c").NewSuite("example.com/m", tests...)}
	f.Baseline = &baseline.Baseline{Suite: f.suite.Suite, Warn: func(text string) { f.warnings = append(f.warnings, text) }}
	return f
}

func (f *fixture) measureProfile() *trace.Profile {
	f.t.Helper()
	profile, err := f.Measure(f.t.Context())
	expect.NoError(f.t, err)
	return profile
}

func (f *fixture) expectError(substrings ...string) {
	f.t.Helper()
	_, err := f.Measure(f.t.Context())
	expect.ErrorContains(f.t, err, substrings...)
}

func (f *fixture) expectOneWarning(substrings ...string) {
	f.t.Helper()
	expect.Equal(f.t, len(f.warnings), 1)
	expect.Contains(f.t, strings.Join(f.warnings, "\n"), substrings...)
}

// listCovered returns the mutants whose switches a trace has executed.
func (f *fixture) listCovered(actual trace.Trace) (ids string) {
	for _, m := range f.suite.Mutants {
		if actual.GetBits(f.suite.Project.Locate(m.ID).Cell) != 0 {
			ids += m.ID
		}
	}
	return ids
}

func newCoveringTest(name, id string) test {
	return test{Name: name, Run: func(p *process) { p.IsMutated(id) }}
}

// newFailingTest returns a test that covers the mutant b, and fails in the runs that fails selects. Runs count from 1.
func newFailingTest(name, output string, fails func(p *process, runNumber int) bool) test {
	runNumber := 0
	return test{Name: name, Run: func(p *process) {
		p.IsMutated("b")
		runNumber++
		p.FailIf(fails(p, runNumber), output)
	}}
}

func TestPassingSuiteIsTracedTwice(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"), test{Name: "TestB", Time: time.Second, Run: func(p *process) {
		p.IsMutated("b")
		p.ReadFile("testdata/input")
		p.WriteOutside("/var/log/app")
	}})
	f.suite.Setup = func(p *process) { p.IsMutated("c") }

	profile := f.measureProfile()

	expect.Equal(t, len(f.suite.Requests), 2)
	expect.Elements(t, profile.Order, 0, 1)
	expect.Elements(t, []string{f.listCovered(profile.Tests[0].Trace), f.listCovered(profile.Tests[1].Trace), f.listCovered(profile.Outside.Trace)}, "a", "b", "c")
	expect.Elements(t, profile.Inputs.Files, "testdata/input")
	expect.Contains(t, strings.Join(profile.DeniedWrites, " "), "/var/log/app")
	wall := testruntest.StartTime + profile.Tests[0].Time + time.Second
	expect.Elements(t, []time.Duration{profile.Wall, profile.TracedWall, profile.CPU}, wall, wall, wall/2)
	expect.Equal(t, profile.PeakMemory, 1<<20)
	expect.Elements(t, []bool{profile.IsSerial, profile.IsPlain, profile.IsCalibrated}, false, false, false)
	expect.Elements(t, f.warnings)
}

func TestTestThatCoversOtherCodeInTheSecondRunIsNondeterministic(t *testing.T) {
	ids := []string{"a", "b"}
	f := newFixture(t, newCoveringTest("TestFixed", "c"), test{Name: "TestRandom", Run: func(p *process) {
		p.IsMutated(ids[0])
		ids = ids[1:]
	}})
	profile := f.measureProfile()
	expect.Elements(t, []bool{profile.Tests[0].IsNondeterministic, profile.Tests[1].IsNondeterministic}, false, true)
	expect.Equal(t, f.listCovered(profile.Tests[1].Trace), "ab")
}

func TestFailingSuiteIsAnErrorThatNamesEveryFailedTest(t *testing.T) {
	always := func(*process, int) bool { return true }
	f := newFixture(t, newFailingTest("TestA", "first output", always), newCoveringTest("TestB", "a"), newFailingTest("TestC", " second output", always))
	f.expectError("the tests of example.com/m fail without any mutant (TestA, TestC); fix that first:\nfirst output second output")
	expect.Elements(t, f.warnings)
}

func TestFailureOutsideTestsNamesNoTest(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"))
	f.suite.Setup = func(p *process) { p.FailIf(true, "no database") }
	f.expectError("fail without any mutant; fix that first:\nno database")
}

func TestFailureIsReportedWithThePlainBinarysOutput(t *testing.T) {
	f := newFixture(t, test{Name: "TestA", Run: func(p *process) {
		p.FailIf(p.Request.Binary == testrun.Plain, "plain output")
		p.FailIf(true, "switched output")
	}})
	f.expectError("plain output")
}

func TestSandboxIsNamedOnlyIfItCausesTheFailure(t *testing.T) {
	for name, c := range map[string]struct {
		output, expected string
		hasNoSandbox     bool
		unconfinedCount  int
	}{
		"denial in the output": {output: "open /etc/x: Permission denied", expected: "it looks as if the sandbox denied them something. They may write only"},
		"other output":         {output: "no result", expected: "but only in the sandbox. They may write only", unconfinedCount: 1},
		"no sandbox":           {output: "permission denied", hasNoSandbox: true, expected: "; fix that first"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, newFailingTest("TestA", c.output, func(p *process, _ int) bool { return !p.Request.IsUnconfined }))
			f.suite.HasNoSandbox = c.hasNoSandbox
			f.expectError(c.expected, c.output)
			expect.Equal(t, f.suite.CountRequests(func(r testrun.Request) bool { return r.IsUnconfined }), c.unconfinedCount)
		})
	}
}

func TestSuiteThatLacksFilesGetsAFullCopyOnce(t *testing.T) {
	var f *fixture
	f = newFixture(t, newFailingTest("TestA", "no such file", func(*process, int) bool { return f.suite.IsCopyPartial }))
	f.suite.IsCopyPartial = true
	expect.Elements(t, f.measureProfile().Order, 0)
	expect.Elements(t, f.warnings)

	f = newFixture(t, newFailingTest("TestA", "wrong sum", func(*process, int) bool { return true }))
	f.suite.IsCopyPartial = true
	f.expectError("fix that first:\nwrong sum")
}

func TestErrorsOfTheBuildTheHostAndTheContextAreReturned(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"))
	f.suite.BuildError = errors.New("undefined: x")
	f.expectError("undefined: x")
	expect.Equal(t, len(f.suite.Requests), 0)

	for name, failsHost := range map[string]func(testrun.Request) bool{
		"first pair":     func(testrun.Request) bool { return true },
		"exclusive run":  func(r testrun.Request) bool { return r.Mode == testrun.Exclusive },
		"plain run":      func(r testrun.Request) bool { return r.Binary == testrun.Plain },
		"unconfined run": func(r testrun.Request) bool { return r.IsUnconfined },
	} {
		_, err := newFixture(t, test{Name: "TestA", Run: func(p *process) {
			p.ExitIf(failsHost(p.Request), testrun.HostFailed, "disk full in "+name)
			p.FailIf(true, "wrong sum")
		}}).Measure(t.Context())
		expect.DeepEqual(t, err, errors.New("disk full in "+name))
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := newFixture(t, newCoveringTest("TestA", "a")).Measure(ctx)
	expect.Equal(t, errors.Is(err, context.Canceled), true)
}

func TestFlakyTestIsQuarantined(t *testing.T) {
	for name, fails := range map[string]func(*process, int) bool{
		"fails once":                func(_ *process, runNumber int) bool { return runNumber == 1 },
		"fails every other run":     func(_ *process, runNumber int) bool { return runNumber%2 == 1 },
		"passes only the third run": func(_ *process, runNumber int) bool { return runNumber != 3 },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, newCoveringTest("TestA", "a"), newFailingTest("TestFlaky", "unlucky", fails))
			profile := f.measureProfile()
			expect.Elements(t, profile.Flaky, 1)
			expect.Elements(t, profile.Order, 0)
			expect.Equal(t, f.listCovered(profile.FlakyTrace), "b")
			expect.Equal(t, profile.IsSerial, false)
			f.expectOneWarning("TestFlaky is flaky")
		})
	}
}

func TestFlakyTestMainIsAnError(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"))
	f.suite.Teardown = newFailingTest("", "leaked goroutine", func(_ *process, runNumber int) bool { return runNumber == 1 }).Run
	f.expectError("example.com/m both pass and fail without any mutant, and no one test is the cause:\nleaked goroutine")
}

func TestSuiteThatFailsOnlySideBySideBecomesSerial(t *testing.T) {
	isConcurrent := func(p *process, _ int) bool { return p.Request.Mode == testrun.Concurrent }
	for name, colliding := range map[string]test{
		"by its output": newFailingTest("TestLock", "bind: Address already in use", isConcurrent),
		"by its effects": newFailingTest("TestLock", "wrong row count", func(p *process, _ int) bool {
			p.ConnectToService()
			return isConcurrent(p, 0)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, colliding)
			profile := f.measureProfile()
			expect.Equal(t, profile.IsSerial, true)
			expect.Elements(t, profile.Flaky)
			f.expectOneWarning("example.com/m fail side by side (TestLock) and pass alone", "one at a time")
		})
	}
}

func TestFailureThatNoCollisionCanExplainIsFlaky(t *testing.T) {
	for name, c := range map[string]struct {
		isSerial   bool
		failedRuns [2]int
	}{
		"the suite is serial already": {true, [2]int{1}},
		"it also fails alone":         {false, [2]int{1, 5}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, newFailingTest("TestLock", "database is locked", func(_ *process, runNumber int) bool {
				return runNumber == c.failedRuns[0] || runNumber == c.failedRuns[1]
			}))
			f.suite.IsSerial = c.isSerial
			profile := f.measureProfile()
			expect.Elements(t, profile.Flaky, 0)
			expect.Equal(t, profile.IsSerial, c.isSerial)
		})
	}
}

func TestOnlyAFixedPortMakesAPassingSuiteSerial(t *testing.T) {
	for secondPort, expected := range map[string]bool{"8080": true, "40123": false} {
		ports := []string{"8080", secondPort}
		f := newFixture(t, test{Name: "TestServer", Run: func(p *process) {
			p.LogEvent(probe.Listen, ports[0], trace.Ignored)
			ports = ports[1:]
		}})
		if expect.Equal(t, f.measureProfile().IsSerial, expected); expected {
			f.expectOneWarning("listen on 8080")
		}
	}
}

func TestSuiteIsMarkedSerialOnce(t *testing.T) {
	f := newFixture(t)
	expect.Elements(t, []bool{f.MarkSerial("collide"), f.MarkSerial("collide again")}, true, false)
	f.expectOneWarning("example.com/m collide, so")

	f = newFixture(t, newCoveringTest("TestA", "a"))
	f.suite.IsSerial = true
	expect.Equal(t, f.MarkSerial("collide"), false)
	expect.Equal(t, f.measureProfile().IsSerial, true)
	expect.Equal(t, f.suite.CountRequests(func(r testrun.Request) bool { return r.Mode != testrun.Serial }), 0)
}

func TestQuarantineTakesTracesFromTheProfileAndLastsIntoTheNext(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"), newCoveringTest("TestB", "b"), newCoveringTest("TestC", "c"))
	profile := f.measureProfile()
	quarantine := func(tests ...int) bool { return f.Quarantine(&testrun.Result{FailedTests: tests}, profile) }
	expect.Elements(t, []bool{quarantine(), quarantine(0), quarantine(0), quarantine(0, 2)}, false, true, false, true)
	profile = f.measureProfile()
	expect.Elements(t, profile.Order, 1)
	expect.Equal(t, f.listCovered(profile.FlakyTrace), "ac")
}

func TestSensitiveTestIsTracedWithoutSwitches(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"), newFailingTest("TestAllocs", "1 allocation", func(p *process, _ int) bool {
		p.FailIf(p.Request.Binary == testrun.Switched, "1 allocation")
		if p.Request.Binary == testrun.Unswitched {
			p.ReadFile("testdata/budget")
		} else {
			p.ReadFile("testdata/plain")
		}
		return false
	}))
	f.suite.Setup = func(p *process) { p.Enter("init") }

	profile := f.measureProfile()

	expect.Elements(t, profile.Sensitive, 1)
	expect.Elements(t, profile.Order, 0)
	expect.Equal(t, profile.IsPlain, false)
	expect.Elements(t, profile.Inputs.Files, "testdata/budget", "testdata/plain")
	for function, expected := range map[string]bool{"init": true, "b": true, "a": false} {
		expect.Equal(t, profile.SensitiveTrace.EntersAny([]uint16{testruntest.GetFunctionKey(function)}), expected)
	}
	f.expectOneWarning("TestAllocs: passes only without thresh's switches")
}

func TestTestThatNoticesTheProbeHasNoTrace(t *testing.T) {
	f := newFixture(t, newFailingTest("TestStack", "extra frame", func(p *process, _ int) bool { return p.Request.Binary != testrun.Plain }))
	profile := f.measureProfile()
	expect.Elements(t, profile.Sensitive, 0)
	expect.Equal(t, profile.SensitiveTrace, nil)
}

func TestSuiteIsPlainIfTestMainIsSensitiveOrTheSwitchesDoNotBuild(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"))
	f.suite.Teardown = func(p *process) { p.FailIf(p.Request.Binary != testrun.Plain, "extra goroutine") }
	expect.Equal(t, f.measureProfile().IsPlain, true)
	f.expectOneWarning("example.com/m: passes only without")

	f = newFixture(t, newCoveringTest("TestA", "a"))
	f.suite.RejectsSwitches = true
	expect.Equal(t, f.measureProfile().IsPlain, true)
	expect.Equal(t, f.suite.CountRequests(func(r testrun.Request) bool { return r.Binary != testrun.Plain || r.IsTraced }), 0)
}

func TestRestoredFindingsApplyToTheNextProfile(t *testing.T) {
	f := newFixture(t, newCoveringTest("TestA", "a"), newCoveringTest("TestB", "b"))
	f.Restore(&trace.Profile{IsSerial: true, Sensitive: []int{0}})
	profile := f.measureProfile()
	expect.Equal(t, profile.IsSerial, true)
	expect.Elements(t, profile.Order, 1)
	f.Restore(&trace.Profile{IsPlain: true})
	expect.Equal(t, f.measureProfile().IsPlain, true)
}
