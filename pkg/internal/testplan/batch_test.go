package testplan_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
)

func newFunctions(functionCount, mutantsPerFunction int) []*testrun.Mutant {
	var ids []string
	for _, function := range testruntest.ListIDs("f", functionCount) {
		ids = append(ids, testruntest.ListIDs(function+"/", mutantsPerFunction)...)
	}
	return newMutants(ids...)
}

func expectPartition(t *testing.T, batches [][]*testrun.Mutant, mutants []*testrun.Mutant) {
	t.Helper()
	expect.Elements(t, slices.Sorted(slices.Values(listIDs(slices.Concat(batches...)))), slices.Sorted(slices.Values(listIDs(mutants)))...)
	expect.Equal(t, slices.ContainsFunc(batches, func(batch []*testrun.Mutant) bool { return len(batch) == 0 }), false)
}

func TestBatchesAreEvenAndHoldMutantsOfDifferentFunctions(t *testing.T) {
	for _, c := range []struct{ functionCount, mutantsPerFunction, maxBatchCount int }{{1, 1, 1}, {1, 5, 5}, {2, 1, 2}, {30, 1, 5}, {30, 4, 20}, {400, 2, 40}} {
		mutants := newFunctions(c.functionCount, c.mutantsPerFunction)
		batches := testplan.BuildBatches(mutants, 1)
		expectPartition(t, batches, mutants)
		if len(batches) > c.maxBatchCount {
			t.Errorf("%+v: %d batches", c, len(batches))
		}
		for _, batch := range batches {
			functions := map[uint16]bool{}
			for _, m := range batch {
				functions[m.Functions[0]] = true
			}
			if len(functions) != len(batch) || len(batch) > max(1, min(100, c.functionCount/2)) || len(batch) > len(mutants)/len(batches)+1 {
				t.Errorf("%+v: one of %d batches is %v", c, len(batches), listIDs(batch))
			}
		}
	}
	expect.Equal(t, len(testplan.BuildBatches(nil, 1)), 0)
}

func TestSeedDecidesThePartners(t *testing.T) {
	mutants := newFunctions(30, 2)
	describe := func(seed uint64) (text string) {
		for _, batch := range testplan.BuildBatches(mutants, seed) {
			text += fmt.Sprintln(listIDs(batch))
		}
		return text
	}
	expect.Equal(t, describe(1), describe(1))
	expect.Equal(t, describe(1) == describe(2), false)
}

func TestConflictingMutantsNeverShareABatch(t *testing.T) {
	mutants := newFunctions(60, 1)
	for _, m := range mutants[:20] {
		m.Span = mutants[0].Span
	}
	batches := testplan.BuildBatches(mutants, 0)
	expectPartition(t, batches, mutants)
	expect.Equal(t, len(batches), 20)
	for _, batch := range batches {
		expect.Equal(t, len(slices.DeleteFunc(batch, func(m *testrun.Mutant) bool { return m.Span != mutants[0].Span })), 1)
	}
}

func TestMutantsConflictByTextSlotOrSwitch(t *testing.T) {
	newSwitches := func(start, end int) []mutant.Switch {
		return []mutant.Switch{{Span: mutant.Span{Start: start, End: end}}}
	}
	for name, c := range map[string]struct {
		configure func(a, b *testrun.Mutant)
		expected  bool
	}{
		"apart":                   {func(_, _ *testrun.Mutant) {}, false},
		"adjacent":                {func(a, b *testrun.Mutant) { a.End = b.Start }, true},
		"same span, another file": {func(a, b *testrun.Mutant) { a.Span, a.File = b.Span, &load.File{} }, false},
		"same slot":               {func(a, b *testrun.Mutant) { a.Key = b.Key + probe.ActiveSlots }, true},
		"nested switches":         {func(a, b *testrun.Mutant) { a.Switches, b.Switches = newSwitches(0, 20), newSwitches(10, 11) }, true},
		"separate switches":       {func(a, b *testrun.Mutant) { a.Switches, b.Switches = newSwitches(0, 9), newSwitches(10, 11) }, false},
		"only one has a switch":   {func(a, _ *testrun.Mutant) { a.Switches = newSwitches(0, 20) }, false},
		"switches in another file": {func(a, b *testrun.Mutant) {
			a.Switches, b.Switches, a.File = newSwitches(0, 20), newSwitches(10, 11), &load.File{}
		}, false},
	} {
		pair := newMutants("a", "b")
		c.configure(pair[0], pair[1])
		if testplan.Conflict(pair[0], pair[1]) != c.expected || testplan.Conflict(pair[1], pair[0]) != c.expected {
			t.Errorf("%s: expected %t", name, c.expected)
		}
	}
}

func TestBisectionSeparatesTheSuspectsAndAlwaysShrinks(t *testing.T) {
	for suspects, expected := range map[string]string{"": "[a b] [c d e]", "d": "[d] [a b c e]", "be": "[b e] [a c d]", "bde": "[b d] [e a c]", "abcde": "[a b] [c d e]"} {
		first, second := testplan.Bisect(newMutants("a", "b", "c", "d", "e"), func(m *testrun.Mutant) bool { return slices.Contains([]byte(suspects), m.ID[0]) })
		expect.Equal(t, fmt.Sprint(listIDs(first), listIDs(second)), expected)
	}
}

func TestDisjointSelectionPrefersShortEdits(t *testing.T) {
	mutants := newMutants("outer", "first", "second", "touching", "other file")
	mutants[0].End, mutants[3].Start = mutants[2].End+1, mutants[2].End
	mutants[4].File, mutants[4].Span = &load.File{Rel: "z.go"}, mutants[1].Span
	expect.Elements(t, listIDs(testplan.SelectDisjoint(mutants)), "first", "second", "other file")
}
