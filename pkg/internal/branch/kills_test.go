package branch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gate"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

var (
	weakenTestAdd = []string{"Add(1, 2)", ""}
	weakenTwoDirs = []string{"Add(1, 2)", "", "Skip(1)", ""}
)

func (f *fixture) expectAffectedTests(t *testing.T, expectedTouchesTests bool, expected ...string) {
	t.Helper()
	touchesTests, err := f.AnalyzeTests()
	expect.NoError(t, err)
	expect.Equal(t, touchesTests, expectedTouchesTests)
	var actual []string
	for _, suite := range f.impact.Suites {
		actual = append(actual, fmt.Sprint(suite.Package.Rel, suite.Tests))
	}
	expect.Elements(t, actual, expected...)
}

// newAnalyzedFixture returns a fixture of sampleModule that is ready for FindBaseKills.
func newAnalyzedFixture(t *testing.T, replacements ...string) *fixture {
	t.Helper()
	f := newComparedFixture(t, sampleModule, replacements...)
	f.fakeBase.results = map[string]report.Result{
		"base a/a.go:3": {Status: report.Killed, KilledBy: []string{"a:TestAdd"}, CoveredBy: []string{"a:TestOther"}},
		"base a/a.go:5": {Status: report.Timeout, CoveredBy: []string{"a:TestNext", "a:TestOther"}},
		"base a/a.go:7": {Status: report.Survived},
		"base b/b.go:3": {Status: report.Killed},
	}
	_, err := f.AnalyzeTests()
	expect.NoError(t, err)
	return f
}

func (f *fixture) findKills(t *testing.T) gate.BaseKills {
	t.Helper()
	kills, err := f.FindBaseKills(t.Context())
	expect.NoError(t, err)
	return kills
}

// failTests makes each base run fail if it includes one of the named tests, as go test -failfast does.
func (f *fixture) failTests(names ...string) {
	f.fakeBase.getSubsetError = func(_ []string, runPattern string) error {
		for _, name := range names {
			if runPattern == "" || strings.Contains(runPattern, name) {
				return errors.New("--- FAIL: " + name + "/case_1")
			}
		}
		return nil
	}
}

func TestEditedTestsOfSuitesInScopeAreAffected(t *testing.T) {
	archive := sampleModule + "-- untested/u_test.go --\npackage untested\n\nfunc TestPad() { Pad(1) }\n"
	newComparedFixture(t, archive, "Add(1, 2)", "", "Pad(1)", "").expectAffectedTests(t, true, "a[TestAdd]")
}

func TestRenameInProductCodeAffectsNoTest(t *testing.T) {
	newComparedFixture(t, sampleModule, "func Add", "func Sum", "Add(1, 2)", "Sum(1, 2)").expectAffectedTests(t, true)
}

func TestOnlyAMockOutOfScopeCountsAsTestCode(t *testing.T) {
	for name, expected := range map[string][]string{"mock_excluded.go": {"a[TestClock]"}, "mock.go": nil} {
		archive := "-- a/" + name + " --\npackage a\n\nvar now = 1\n-- a/a_test.go --\npackage a\n\nfunc TestClock() { print(now) }\n"
		newComparedFixture(t, archive, "now = 1", "now = 2").expectAffectedTests(t, expected != nil, expected...)
	}
}

func TestChangedDataAffectsItsReadersWithoutLoadingTheBase(t *testing.T) {
	f := newFixture(t, strings.Replace(sampleModule, "Next(1)", `read("cases.json")`, 1))
	f.changes.OtherPaths, f.changes.GoFiles["../other/o.go"] = []string{"a/cases.json"}, gitdiff.GoFile{}
	f.expectAffectedTests(t, true, "a[TestNext]")
	expect.Equal(t, f.loadBaseCount, 0)
}

func TestEditedGoFileInTestdataIsData(t *testing.T) {
	f := newFixture(t, strings.Replace(sampleModule, "Next(1)", `read("sample.go")`, 1))
	f.changes.GoFiles = map[string]gitdiff.GoFile{"a/testdata/new.go": {}, "c/sample.go": {BasePath: "c/sample.go"}}
	f.expectAffectedTests(t, false)
	f.changes.GoFiles["b/testdata/old.go"] = gitdiff.GoFile{BasePath: "b/testdata/old.go"}
	f.expectAffectedTests(t, true, "b[TestSkip]")
}

func TestUnusableBaseSkipsTheSearchForLostKills(t *testing.T) {
	for touchesTests, replacements := range map[bool][]string{true: weakenTestAdd, false: moveAndEdit} {
		f := newFixture(t, sampleModule, replacements...)
		f.loadBaseErr = errBaseUnusable
		f.expectAffectedTests(t, touchesTests)
		expect.Equal(t, len(f.findKills(t)), 0)
		expect.Elements(t, f.warnings, "lost kills were not looked for, because the base version cannot be listed")

		f.loadBaseErr = errInjected
		_, err := f.AnalyzeTests()
		expectErrorIs(t, err, errInjected)
	}
}

func TestBaseKillsAreTheDetectedMutantsThatAffectedTestsLink(t *testing.T) {
	f := newAnalyzedFixture(t, "Add(1, 2)", "", "Next(1)", "")
	expect.DeepEqual(t, f.findKills(t), gate.BaseKills{"base a/a.go:3": {Path: "a/a.go", Test: "a:TestAdd"}, "base a/a.go:5": {Path: "a/a.go", Test: "a:TestNext"}})
	expect.Elements(t, f.fakeBase.calls, "[a] ^(TestAdd|TestNext)$")
	expect.Elements(t, f.fakeHead.calls)
}

func TestBaseKillsHaveHeadIDsAndOmitEditedCode(t *testing.T) {
	f := newAnalyzedFixture(t, slices.Concat(weakenTwoDirs, moveAndEdit)...)
	expect.DeepEqual(t, f.findKills(t), gate.BaseKills{"head a/a.go:4": {Path: "a/a.go", Test: "a:TestAdd"}, "base b/b.go:3": {Path: "b/b.go"}})
	expect.Elements(t, f.fakeBase.calls, "[a b] ^(TestAdd|TestSkip)$")
}

func TestFindBaseKillsReturnsTheErrorOfEachStep(t *testing.T) {
	f := newAnalyzedFixture(t, slices.Concat(weakenTestAdd, moveAndEdit)...)
	for _, stepErr := range []*error{&f.loadBaseErr, &f.fakeHead.scanErr} {
		*stepErr = errInjected
		_, err := f.FindBaseKills(t.Context())
		expectErrorIs(t, err, errInjected)
		*stepErr = nil
	}
}

func TestOrderDependentTestIsRetriedWithItsWholeSuite(t *testing.T) {
	f := newAnalyzedFixture(t, "Next(1)", "")
	f.failTests("(TestNext)")
	expect.Equal(t, len(f.findKills(t)), 2)
	expect.Elements(t, f.fakeBase.calls, "[a] ^(TestNext)$", "[a] ^(TestAdd|TestNext|TestTwice)$")
	expect.Elements(t, f.warnings)
}

func TestFailingBaseTestsAreExcludedOneAtATime(t *testing.T) {
	f := newAnalyzedFixture(t, weakenTwoDirs...)
	f.failTests("TestAdd", "TestTwice")
	expect.Equal(t, len(f.findKills(t)), 3)
	expect.Elements(t, f.fakeBase.calls, "[a b] ^(TestAdd|TestSkip)$",
		"[a] ^(TestAdd)$", "[a] ^(TestAdd|TestNext|TestTwice)$", "[a] ^(TestNext|TestTwice)$", "[a] ^(TestNext)$", "[b] ^(TestSkip)$")
	expect.Elements(t, f.warnings,
		"the kills of TestAdd in a do not count, because of a failure in the base version",
		"the kills of TestTwice in a do not count, because of a failure in the base version")
}

func TestSuiteThatCannotPassInTheBaseIsAWarningIfTheHeadRuns(t *testing.T) {
	for _, message := range []string{"TestSkip failed", "TestSkipped is undefined"} {
		f := newAnalyzedFixture(t, "Skip(1)", "")
		f.fakeBase.getSubsetError = func([]string, string) error { return errors.New(message) }
		f.fakeHead.results = map[string]report.Result{"head a/a.go:3": {Status: report.Ignored}}
		expect.Equal(t, len(f.findKills(t)), 0)
		expect.Elements(t, f.fakeBase.calls, "[b] ^(TestSkip)$")
		expect.Elements(t, f.fakeHead.calls, "evaluate [head a/a.go:5] in 1 file(s), fresh=true")
		expect.Elements(t, f.warnings, "lost kills were not looked for in the tests of b, which do not pass in the base version: "+message)
	}
}

func TestUntestedMutantIsNoControlRun(t *testing.T) {
	f := newFixture(t, "-- untested/u.go --\npackage untested\n\nvar n = 1 + 1\n")
	expect.NoError(t, f.checkHeadRuns(t.Context()))
	expect.Elements(t, f.fakeHead.calls)
}

func TestBaseFailureIsAnErrorIfTheHeadFailsToo(t *testing.T) {
	f := newAnalyzedFixture(t, weakenTwoDirs...)
	f.fakeBase.getSubsetError = func([]string, string) error { return errors.New("disk full") }
	for _, stepErr := range []*error{&f.fakeHead.scanErr, &f.fakeHead.evaluateErr} {
		*stepErr = errInjected
		_, err := f.FindBaseKills(t.Context())
		expectErrorIs(t, err, errInjected)
		*stepErr = nil
	}
	expect.Elements(t, f.warnings)
}

func TestCancelledBaseRunReturnsTheCause(t *testing.T) {
	f := newAnalyzedFixture(t, weakenTestAdd...)
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errInjected)
	_, err := f.FindBaseKills(ctx)
	expectErrorIs(t, err, errInjected)
}

func TestTestCommandRunsOnceForAllSuites(t *testing.T) {
	f := newAnalyzedFixture(t, weakenTwoDirs...)
	f.Config.TestCommand = []string{"make", "test"}
	f.failTests("TestAdd")
	expect.Equal(t, len(f.findKills(t)), 0)
	expect.Elements(t, f.fakeBase.calls, "[a b] ")
}

func TestConfiguredRunPatternIsNotOverridden(t *testing.T) {
	for flag, expected := range map[string]string{"-test.run=Add": "[a] ", "-test.short=true": "[a] ^(TestAdd)$"} {
		f := newAnalyzedFixture(t, weakenTestAdd...)
		f.fakeHead.graph.Tool.Flags.Test = []string{flag}
		f.findKills(t)
		expect.Elements(t, f.fakeBase.calls, expected)
	}
}

func TestRunPatternOver16KiBIsDropped(t *testing.T) {
	f := newAnalyzedFixture(t, weakenTestAdd...)
	longestName := strings.Repeat("x", 16<<10-len("^()$"))
	for _, name := range []string{longestName, longestName + "x"} {
		f.impact.Suites[0].Tests = []string{name}
		f.findKills(t)
	}
	expect.Elements(t, f.fakeBase.calls, "[a] ^("+longestName+")$", "[a] ")
}

func TestSuiteThatMayRunACommandReachesEveryPackage(t *testing.T) {
	for file, expectedCount := range map[string]int{
		"-- a/run_test.go --\npackage a":      3,
		"-- a/run_test.go --\npackage a_test": 3,
		"-- a/run.go --\npackage a":           3,
		"-- b/run.go --\npackage b":           2,
	} {
		graph := loadtest.BuildGraph(t, "/project", sampleModule+file+"\n\nimport \"os/exec\"\n")
		suite, dependency := graph.Own[0], &load.Package{Package: &gotool.Package{Imports: []string{"os/exec"}}}
		suite.Linked = append(suite.Linked, dependency)
		expect.Equal(t, len(listReachablePackages(graph, suite)), expectedCount)
	}
}
