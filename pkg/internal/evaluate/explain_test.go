package evaluate

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// What a test saw at a switch.
const (
	sawSame    = probe.Covered
	sawUnknown = probe.Covered | probe.Unknown
	sawChange  = probe.Covered | probe.Differs
)

// An explainFixture is one mutant, with the profiles of suites that have already run it.
type explainFixture struct {
	*mutantState
	project *testruntest.Project
}

// A tracedTest saw bits at the mutant's switch, and entered otherFunctionCount functions besides the mutant's.
type tracedTest struct {
	name               string
	bits               uint32
	otherFunctionCount int
}

// newExplainFixture has the mutant "f/main", and "f/sibling" in the same function.
func newExplainFixture(tests ...tracedTest) *explainFixture {
	project := testruntest.NewProject("f/main", "f/sibling")
	f := &explainFixture{&mutantState{Mutant: project.Mutants[0], outcomes: map[*suiteState]*outcome{}}, project}
	f.own = f.addSuite("own", tests...)
	return f
}

func (f *explainFixture) newTrace(bits uint32) trace.Trace {
	located := f.project.Locate(f.ID)
	t := trace.Trace{Functions: located.Functions}
	if bits != 0 {
		t.Cells = []uint32{located.Cell<<probe.CellShift | bits}
	}
	return t
}

func (f *explainFixture) addSuite(name string, tests ...tracedTest) *suiteState {
	suite, profile := f.project.NewSuite(name).Suite, &trace.Profile{Observations: map[uint32]trace.CellObservations{}}
	for index, test := range tests {
		traced := trace.Test{Trace: f.newTrace(test.bits), IsExample: test.name == "Example"}
		for range test.otherFunctionCount {
			traced.Functions = append(traced.Functions, probe.FunctionKeys-1)
		}
		suite.Tests = append(suite.Tests, testrun.Test{Name: test.name, ID: name + ":" + test.name, IsExample: traced.IsExample})
		profile.Tests, profile.Order = append(profile.Tests, traced), append(profile.Order, index)
	}
	f.suites = append(f.suites, &suiteState{Suite: suite, index: testplan.NewIndex(profile)})
	return f.suites[len(f.suites)-1]
}

func (f *explainFixture) setObservations(suite *suiteState, id string, seen trace.CellObservations) {
	suite.index.Profile.Observations[f.project.Locate(id).Cell] = seen
}

func (f *explainFixture) explain() report.Result {
	return new(evaluation).getResult(f.mutantState, indexComparisons([]*mutantState{f.mutantState, {Mutant: f.project.Mutants[1]}}))
}

func TestResultIsThatOfTheFirstDecisiveSuite(t *testing.T) {
	newKill := func(test string) *outcome {
		return &outcome{CacheEntry: testrun.CacheEntry{Detection: &testrun.Detection{Status: report.Killed, TestID: test}}}
	}
	for name, c := range map[string]struct {
		outcomes [3]*outcome
		expected report.Result
	}{
		"first kill":      {[3]*outcome{nil, newKill("a"), newKill("b")}, report.Result{Status: report.Killed, KilledBy: []string{"a"}}},
		"kill and doubt":  {[3]*outcome{{suspicion: "flaky"}, {}, newKill("b")}, report.Result{Status: report.Killed, KilledBy: []string{"b"}}},
		"first suspicion": {[3]*outcome{{}, {suspicion: "flaky"}, {suspicion: "disk full"}}, report.Result{Status: report.RuntimeError, StatusReason: "flaky"}},
		"not compiled":    {[3]*outcome{newKill("a"), {isNotCompiled: true}}, NotCompiled},
	} {
		t.Run(name, func(t *testing.T) {
			f := newExplainFixture()
			f.addSuite("second")
			f.addSuite("third")
			for i, suite := range f.suites {
				f.outcomes[suite] = c.outcomes[i]
			}
			expect.DeepEqual(t, f.explain(), c.expected)
		})
	}
}

func TestAllKillsListsEveryKillingTestOnceAndEveryCoveringTest(t *testing.T) {
	f := newExplainFixture(tracedTest{"TestB", sawChange, 0}, tracedTest{"TestA", sawChange, 1}, tracedTest{"TestC", sawSame, 0})
	f.outcomes[f.own] = &outcome{CacheEntry: testrun.CacheEntry{Detection: &testrun.Detection{Status: report.Killed, TestID: "own:TestB"}}}
	f.killers = map[*suiteState][]int{f.own: {1, 0}}
	expect.DeepEqual(t, (&evaluation{Options: Options{AllKills: true}}).getResult(f.mutantState, nil), report.Result{
		Status: report.Killed, KilledBy: []string{"own:TestA", "own:TestB"}, CoveredBy: []string{"own:TestB", "own:TestA", "own:TestC"},
	})
}

func TestCoveringTestsAreSortedByInfectionThenSuiteThenBreadth(t *testing.T) {
	f := newExplainFixture(tracedTest{"TestUnknown", sawUnknown, 3}, tracedTest{"TestSame", sawSame, 2}, tracedTest{"TestElsewhere", 0, 0})
	f.addSuite("untraced").index = nil
	importer := f.addSuite("importer", tracedTest{"TestNarrow", sawSame, 0}, tracedTest{"TestInfected", sawChange, 9})
	result := f.explain()
	expect.Elements(t, result.CoveredBy, "importer:TestInfected", "own:TestSame", "own:TestUnknown", "importer:TestNarrow")
	expect.Equal(t, result.Extend, "importer:TestInfected")

	f.setObservations(importer, f.ID, trace.CellObservations{First: trace.Observation{Test: 1, Name: "TestInfected/row", Bits: sawChange}})
	expect.Equal(t, f.explain().Extend, "importer:TestInfected/row")
}

func TestMutantThatNoTestCoversIsExplainedByWhatElseCouldRunIt(t *testing.T) {
	const nearest = "own:TestNarrow"
	notCovered := report.Result{Status: report.NoCoverage, Cause: report.NotCovered, StatusReason: "no test covers it", Extend: nearest}
	unchecked := report.Result{Status: report.Survived, Cause: report.MissingAssertion, StatusReason: "no check depends on it", Extend: nearest}
	built := report.Result{Status: report.Survived, Cause: report.NotCovered, StatusReason: "only a test that builds the source could cover it, and that passes", Extend: nearest}
	readSource := func(p *trace.Profile) { p.Inputs.Files = []string{testruntest.SourceFile} }
	for name, c := range map[string]struct {
		change   func(*explainFixture, *trace.Profile)
		expected report.Result
	}{
		"nothing": {func(f *explainFixture, _ *trace.Profile) { f.outcomes[f.own] = &outcome{} }, notCovered},
		"a run hit it": {func(f *explainFixture, _ *trace.Profile) {
			f.outcomes[f.own] = &outcome{CacheEntry: testrun.CacheEntry{WasHit: true}}
		}, unchecked},
		"no switch":       {func(f *explainFixture, _ *trace.Profile) { f.Rebuild = true }, unchecked},
		"initialization":  {func(f *explainFixture, p *trace.Profile) { p.Outside.Trace = f.newTrace(sawUnknown) }, unchecked},
		"source is read":  {func(_ *explainFixture, p *trace.Profile) { readSource(p) }, notCovered},
		"process started": {func(_ *explainFixture, p *trace.Profile) { p.Outside.Effects = trace.StartsProcess }, notCovered},
		"source is built": {func(_ *explainFixture, p *trace.Profile) { readSource(p); p.Outside.Effects = trace.StartsProcess }, built},
		"flaky test": {
			func(f *explainFixture, p *trace.Profile) { p.FlakyTrace = f.newTrace(sawSame) },
			report.Result{Status: report.RuntimeError, StatusReason: "only a flaky test covers it"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newExplainFixture(tracedTest{"TestBroad", 0, 1}, tracedTest{"TestNarrow", 0, 0})
			c.change(f, f.own.index.Profile)
			f.addSuite("importer")
			expect.DeepEqual(t, f.explain(), c.expected)
		})
	}
}

func TestSuiteThatDoesNotLinkAMutantCanOnlyBuildIt(t *testing.T) {
	f := newExplainFixture(tracedTest{"TestTool", 0, 0})
	unlinked := f.project.NewSuite("own")
	unlinked.IsUnlinked, f.own.Builder = true, unlinked
	profile := f.own.index.Profile
	profile.IsPlain, profile.Inputs.Files, profile.Outside.Cells = true, []string{testruntest.SourceFile}, []uint32{sawChange}
	expect.DeepEqual(t, f.explain(), report.Result{
		Status: report.Survived, Cause: report.NotCovered, StatusReason: "only a test that builds the source could cover it, and that passes",
	})
}

func TestCoverageByAStableTestOutweighsFlakyAndBuildingTests(t *testing.T) {
	f := newExplainFixture(tracedTest{"TestA", sawChange, 0})
	profile := f.own.index.Profile
	profile.FlakyTrace, profile.Inputs.Files, profile.Outside.Effects = f.newTrace(sawSame), []string{testruntest.SourceFile}, trace.StartsProcess
	expect.Equal(t, f.explain().Cause, report.MissingAssertion)
}

func TestMutantWithoutASuiteIsNotCovered(t *testing.T) {
	m := &mutantState{Mutant: &mutant.Mutant{}}
	expect.DeepEqual(t, m.explainSurvival(nil), report.Result{Status: report.NoCoverage, Cause: report.NotCovered, StatusReason: "no test covers it"})
}
