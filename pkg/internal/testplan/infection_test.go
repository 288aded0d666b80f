package testplan_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const differs, unknown = probe.Covered | probe.Differs, probe.Covered | probe.Unknown

func newMutants(ids ...string) (mutants []*testrun.Mutant) {
	project := testruntest.NewProject(ids...)
	for _, id := range ids {
		mutants = append(mutants, project.Locate(id))
	}
	return mutants
}

func listIDs(mutants []*testrun.Mutant) (ids []string) {
	for _, m := range mutants {
		ids = append(ids, m.ID)
	}
	return ids
}

// newTest returns a scriptable test that sees bits at the switch of each mutant.
func newTest(cost time.Duration, bits uint32, mutants ...*testrun.Mutant) trace.Test {
	test := trace.Test{UntracedTime: cost, IsScriptable: true}
	for _, m := range mutants {
		test.Trace = test.Append(trace.Trace{Functions: m.Functions, Cells: []uint32{m.Cell<<probe.CellShift | bits}})
	}
	return test
}

func newProfile(tests ...trace.Test) *trace.Profile {
	profile := &trace.Profile{Tests: tests}
	for index := range tests {
		profile.Order = append(profile.Order, index)
	}
	return profile
}

func TestInfectedTestsAreThoseThatCouldSeeAnotherValue(t *testing.T) {
	mutants := newMutants("a", "b")
	m := mutants[0]
	profile := newProfile(newTest(0, differs, m), newTest(0, probe.Covered, m), newTest(0, unknown, m), newTest(0, differs, mutants[1]), newTest(0, probe.Covered, m), newTest(0, differs, m))
	profile.Order, profile.Tests[4].IsNondeterministic = []int{2, 0, 1, 3, 4}, true
	index := testplan.NewIndex(profile)
	covering := []testplan.Coverage{{Test: 2, Bits: unknown}, {Test: 0, Bits: differs}, {Test: 1, Bits: probe.Covered}, {Test: 4, Bits: probe.Covered}}
	expect.Elements(t, index.ListCoverage(m), covering...)
	expect.Elements(t, index.ListEnteringTests(m), 2, 0, 1, 4)
	expect.Elements(t, index.FindInfectedTests(m), covering[0], covering[1], covering[3])
	m.Effects = true
	expect.Elements(t, index.FindInfectedTests(m), covering...)
	m.Key = 0
	expect.Elements(t, index.FindInfectedTests(m))
}

func TestSetupIsInfectedOnlyThroughASwitchThatItExecutes(t *testing.T) {
	for _, c := range []struct {
		bits, key            uint32
		hasEffects, expected bool
	}{{differs, 1, false, true}, {differs, 0, false, false}, {probe.Covered, 1, false, false}, {probe.Covered, 1, true, true}, {0, 1, true, false}} {
		m := newMutants("a")[0]
		m.Key, m.Effects = c.key, c.hasEffects
		if testplan.NewIndex(&trace.Profile{Outside: newTest(0, c.bits, m)}).InfectsSetup(m) != c.expected {
			t.Errorf("wrong for %+v", c)
		}
	}
}

func TestRebuildIsNeededOnlyIfNoSwitchCanShowTheMutantToSomeTest(t *testing.T) {
	// The letters are n for no switch, u for unlinked, p for package level, e and o for a function that a test or the setup enters,
	// r for a file that tests read, and for sensitive tests: w the whole suite, s with no trace, t with a trace, T with one that enters.
	for conditions, expected := range map[string]bool{
		"": false, "e": false, "r": false, "p": false, "n": false, "ne": true, "no": true, "np": true, "nr": true, "nu": false, "nur": false, "nup": false,
		"w": true, "s": true, "t": false, "T": true, "tp": true, "tr": true, "nte": true, "nuw": false, "nuwr": true,
	} {
		m, profile := newMutants("a")[0], newProfile(trace.Test{})
		for _, letter := range conditions {
			map[rune]func(){
				'n': func() { m.Key = 0 }, 'u': func() { m.IsLinked = false }, 'p': func() { m.InFunction = false },
				'e': func() { profile.Tests[0].Functions = m.Functions }, 'o': func() { profile.Outside.Functions = m.Functions },
				'r': func() { profile.Inputs.Files = []string{m.File.Rel} }, 'w': func() { profile.IsPlain = true }, 's': func() { profile.Sensitive = []int{1} },
				't': func() { profile.Sensitive, profile.SensitiveTrace = []int{1}, &trace.Trace{} },
				'T': func() { profile.Sensitive, profile.SensitiveTrace = []int{1}, &trace.Trace{Functions: m.Functions} },
			}[letter]()
		}
		if testplan.NewIndex(profile).NeedsRebuild(m) != expected {
			t.Errorf("conditions %q: expected %t", conditions, expected)
		}
	}
}

func TestBatchConfirmsAMutantOnlyIfItRanInEveryDeterministicInfectedTest(t *testing.T) {
	m := newMutants("a")[0]
	profile := newProfile(newTest(0, differs, m), newTest(0, differs, m), newTest(0, probe.Covered, m), newTest(0, differs, m))
	profile.Tests[3].IsNondeterministic = true
	hit := &trace.Test{Trace: trace.Trace{Cells: []uint32{probe.GetSlot(m.Key)<<probe.CellShift | probe.Covered}}}
	isConfirmed := func(tests map[int]*trace.Test) bool {
		return testplan.NewIndex(profile).WasInfectedAsAlone(m, &trace.Run{Tests: tests})
	}
	expect.Equal(t, isConfirmed(map[int]*trace.Test{0: hit, 1: hit}), true)
	expect.Equal(t, isConfirmed(map[int]*trace.Test{0: hit, 1: {}, 2: hit}), false)
	expect.Equal(t, isConfirmed(map[int]*trace.Test{1: hit}), false)
}
