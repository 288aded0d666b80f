package evaluate

import (
	"cmp"
	"strconv"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

var (
	comparisonSwitch = []mutant.Switch{{Form: mutant.Compare}}
	constantSwitch   = []mutant.Switch{{Form: mutant.Constant, Helper: "PickWhen"}}
)

func newComparison(left, right string) *mutant.Comparison {
	return &mutant.Comparison{Operands: [2]string{left, right}}
}

func TestMissingAssertionQuotesWhatTheTestSaw(t *testing.T) {
	values, sum := [2]string{"3", "5"}, mutant.Change{Expression: "a + b"}
	for name, c := range map[string]struct {
		bits     uint32
		change   mutant.Change
		switches []mutant.Switch
		seen     trace.Observation
		// extend is "own:TestA" if it is empty.
		expected, extend string
	}{
		"values": {
			bits: sawChange, change: sum, seen: trace.Observation{Test: 1, Bits: sawChange, Values: values},
			expected: "in TestB, `a + b` was 3 and became 5; nothing failed", extend: "own:TestB",
		},
		"subtest": {
			bits: sawChange, change: sum, seen: trace.Observation{Name: "TestA/empty", Bits: sawChange},
			expected: "in TestA/empty, `a + b` had another value; nothing failed", extend: "own:TestA/empty",
		},
		"name of another test": {
			bits: sawChange, change: sum, seen: trace.Observation{Name: "TestAll/empty", Bits: sawChange},
			expected: "in TestA, `a + b` had another value; nothing failed",
		},
		"outside": {
			bits: sawChange, change: sum, seen: trace.Observation{Test: probe.Outside, Bits: sawChange, Values: values},
			expected: "outside any test, `a + b` was 3 and became 5; nothing failed",
		},
		"parallel": {
			bits: sawChange, change: sum, seen: trace.Observation{Test: probe.Parallel, Bits: sawChange},
			expected: "`a + b` had another value; nothing failed",
		},
		"constant": {
			bits: sawChange, change: mutant.Change{Expression: "limit", Original: "7", Mutated: "8"},
			expected: "`limit` was 7 and became 8; nothing failed",
		},
		"comparison": {
			bits: sawChange, change: mutant.Change{Expression: "a < b", Comparison: newComparison("a", "b")}, switches: comparisonSwitch,
			seen:     trace.Observation{Bits: sawChange, Values: values, Result: true},
			expected: "in TestA, `a < b` was true and became false when `a` was 3 and `b` was 5; nothing failed",
		},
		"comparison of constants": {
			bits: sawChange, change: mutant.Change{Expression: "a < b"}, switches: comparisonSwitch, seen: trace.Observation{Bits: sawChange, Values: values},
			expected: "in TestA, `a < b` was false and became true; nothing failed",
		},
		"constant on the left": {
			bits: sawChange, change: mutant.Change{Expression: "5 > n", Comparison: newComparison("", "n")}, switches: constantSwitch,
			seen:     trace.Observation{Bits: sawChange, Values: values, Result: true},
			expected: "in TestA, `5 > n` was true and became false when `n` was 3; nothing failed",
		},
		"effect": {
			bits: sawUnknown, change: mutant.Change{Effect: "`flush()` was skipped"}, seen: trace.Observation{Bits: sawUnknown},
			expected: "in TestA, `flush()` was skipped; nothing failed",
		},
		"effect not observed": {bits: sawChange, change: mutant.Change{Effect: "`flush()` was skipped"}, expected: "tests see the change, and nothing checks it"},
		"no expression":       {bits: sawChange, seen: trace.Observation{Bits: sawChange, Values: values}, expected: "tests see the change, and nothing checks it"},
		"no infection":        {bits: sawUnknown, change: sum, seen: trace.Observation{Bits: sawUnknown, Values: values}, expected: "no check depends on it"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newExplainFixture(tracedTest{"TestA", c.bits, 0}, tracedTest{"TestB", c.bits, 1})
			f.Change, f.Switches = c.change, c.switches
			f.setObservations(f.own, f.ID, trace.CellObservations{First: c.seen})
			result := f.explain()
			expect.Elements(t, []string{string(result.Cause), result.StatusReason, result.Extend}, string(report.MissingAssertion), c.expected, cmp.Or(c.extend, "own:TestA"))
		})
	}
}

func TestMissingInputIsSuggestedUnlessItIsRuledOut(t *testing.T) {
	for _, c := range []struct {
		bits       uint32
		isRuledOut bool
		expected   report.Result
	}{
		{sawUnknown, false, report.Result{Cause: report.MissingAssertion, StatusReason: "no check depends on it, or no test has nil", Extend: "own:TestA/row"}},
		{sawUnknown, true, report.Result{Cause: report.MissingAssertion, StatusReason: "no check depends on it", Extend: "own:TestA/row"}},
		{sawSame, false, report.Result{Cause: report.MissingInput, StatusReason: "no test has nil", Extend: "own:TestA/row"}},
		{sawSame, true, report.Result{Cause: report.MissingInput, StatusReason: "no test has nil", IsRuledOut: true}},
	} {
		f := newExplainFixture(tracedTest{"TestA", c.bits, 0})
		f.MissingInput, f.IsRuledOut = "no test has nil", c.isRuledOut
		f.setObservations(f.own, f.ID, trace.CellObservations{First: trace.Observation{Name: "TestA/row", Bits: c.bits}})
		c.expected.Status, c.expected.CoveredBy = report.Survived, []string{"own:TestA"}
		expect.DeepEqual(t, f.explain(), c.expected)
	}
}

func TestMissingInputQuotesTheClosestOperandsAndExtendsTheirTest(t *testing.T) {
	const narrow, broad, example = 1, 2, 3
	newClosest := func(test int, value string, distance float64) trace.Observation {
		return trace.Observation{Test: test, Values: [2]string{value, "5"}, Distance: distance}
	}
	for name, c := range map[string]struct {
		operand          string
		closest          []trace.Observation
		expected, extend string
	}{
		"none":        {"n", nil, "", "TestFirst"},
		"nearer":      {"n", []trace.Observation{newClosest(narrow, "1", 4), {}, newClosest(broad, "6", 1)}, ": `n` was 1 and 6, never 5", "TestBroad"},
		"as near":     {"n", []trace.Observation{newClosest(broad, "4", 1), {}, newClosest(narrow, "6", 1)}, ": `n` was 4 and 6, never 5", "TestNarrow"},
		"example":     {"n", []trace.Observation{newClosest(example, "4", 1)}, ": `n` was 4, never 5", "TestFirst"},
		"outside":     {"n", []trace.Observation{newClosest(probe.Outside, "4", 1)}, ": `n` was 4, never 5", "TestFirst"},
		"no variable": {"", []trace.Observation{newClosest(broad, "4", 1)}, "", "TestBroad"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newExplainFixture(tracedTest{"TestFirst", sawSame, 0}, tracedTest{"TestNarrow", sawSame, 1}, tracedTest{"TestBroad", sawSame, 2}, tracedTest{"Example", sawSame, 0})
			f.Change, f.Switches = mutant.Change{Comparison: newComparison(c.operand, ""), MissingValue: "5"}, constantSwitch
			sibling := f.project.Mutants[1]
			sibling.Change, sibling.Switches = f.Change, comparisonSwitch
			f.setObservations(f.own, sibling.ID, trace.CellObservations{Closest: c.closest})
			result := f.explain()
			expect.Elements(t, []string{result.StatusReason, result.Extend}, "tests cover it, but the value never differs"+c.expected, "own:"+c.extend)
		})
	}
}

func TestClosestOperandsComeFromTheFirstSwitchThatRecordsThem(t *testing.T) {
	for expected, switches := range map[string][]mutant.Switch{"1": comparisonSwitch, "2": {{Form: mutant.Force}}} {
		f := newExplainFixture(tracedTest{"TestA", sawSame, 0})
		for i, m := range f.project.Mutants {
			m.Change.Comparison, m.Switches = newComparison("n", ""), comparisonSwitch
			f.setObservations(f.own, m.ID, trace.CellObservations{Closest: []trace.Observation{{Values: [2]string{strconv.Itoa(i + 1)}}}})
		}
		f.Switches = switches
		expect.DeepEqual(t, f.explain().Values, &report.Values{Operands: []report.Operand{{Expression: "n", Values: []string{expected}}}})
	}
}

func TestMutantHasNoObservationsWithoutAProfileOrASwitch(t *testing.T) {
	f := newExplainFixture()
	f.Rebuild = true
	f.own.index.Profile.Observations[0] = trace.CellObservations{First: trace.Observation{Bits: sawChange}}
	for _, suite := range []*suiteState{nil, {}, f.own} {
		expect.DeepEqual(t, observer{suite}.getObservations(f.Mutant), trace.CellObservations{})
	}
}
