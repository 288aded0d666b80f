package evaluate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// An observer is the suite whose observations the advice for a mutant quotes.
type observer struct{ *suiteState }

func (o observer) getObservations(m *mutant.Mutant) trace.CellObservations {
	if o.suiteState == nil || o.index == nil {
		return trace.CellObservations{}
	}
	located := o.Builder.Locate(m)
	if located.Key == 0 {
		return trace.CellObservations{}
	}
	return o.index.Profile.Observations[located.Cell]
}

// nameTest returns the name and the id of the test or subtest that made an observation, or "" if that is unknown.
func (o observer) nameTest(seen trace.Observation) (name, id string) {
	if seen.Bits == 0 && seen.Values[0] == "" || seen.Test < 0 {
		return "", ""
	}
	test := o.Tests[seen.Test]
	if subtest, isSubtest := strings.CutPrefix(seen.Name, test.Name+"/"); isSubtest {
		return seen.Name, test.ID + "/" + subtest
	}
	return test.Name, test.ID
}

// explainMissingAssertion words a mutant that infects a test, or may.
func (m *mutantState) explainMissingAssertion(result *report.Result, o observer, isInfected bool) {
	seen, prefix := o.getObservations(m.Mutant).First, ""
	if name, id := o.nameTest(seen); id != "" {
		result.Extend, prefix = id, "in "+name+", "
	} else if seen.Bits != 0 && seen.Test == probe.Outside {
		prefix = "outside any test, "
	}
	if isInfected {
		result.Values = m.getInfectionValues(seen)
	}
	switch {
	case result.Values != nil:
		result.StatusReason = prefix + findings.DescribeValues(result.Values) + "; nothing failed"
	case isInfected && m.Change.Expression != "":
		result.StatusReason = prefix + "`" + m.Change.Expression + "` had another value; nothing failed"
	case seen.Bits != 0 && m.Change.Effect != "":
		result.StatusReason = prefix + m.Change.Effect + "; nothing failed"
	case isInfected:
		result.StatusReason = "tests see the change, and nothing checks it"
	case m.MissingInput != "" && !m.IsRuledOut: // The trace cannot tell whether it differed.
		result.StatusReason = "no check depends on it, or " + m.MissingInput
	default:
		result.StatusReason = "no check depends on it"
	}
}

// getInfectionValues returns nil if the values are unknown.
func (m *mutantState) getInfectionValues(seen trace.Observation) *report.Values {
	change := m.Change
	values := &report.Values{Expression: change.Expression, Original: change.Original, Mutated: change.Mutated}
	switch {
	case seen.Values[0] == "":
	case !recordsOperands(m.Mutant):
		values.Original, values.Mutated = seen.Values[0], seen.Values[1]
	default:
		values.Original, values.Mutated = strconv.FormatBool(seen.Result), strconv.FormatBool(!seen.Result)
		values.Operands = listOperands(m.Mutant, seen)
	}
	if values.Expression == "" || values.Original == "" {
		return nil
	}
	return values
}

// recordsOperands reports whether the values at a switch of m may be a comparison's operands.
func recordsOperands(m *mutant.Mutant) bool {
	return slices.ContainsFunc(m.Switches, func(s mutant.Switch) bool { return s.Form == mutant.Compare || s.Helper == "PickWhen" })
}

// listOperands takes observations at the switch of m.
func listOperands(m *mutant.Mutant, observations ...trace.Observation) (operands []report.Operand) {
	if m.Change.Comparison == nil {
		return nil
	}
	for side, expression := range m.Change.Comparison.Operands {
		if expression == "" {
			continue
		}
		if m.Switches[0].Form == mutant.Constant { // The probe takes the constant for the right operand.
			side = 0
		}
		operand := report.Operand{Expression: expression}
		for _, seen := range observations {
			operand.Values = append(operand.Values, seen.Values[side])
		}
		operands = append(operands, operand)
	}
	return operands
}

// comparisonIndex holds, for each comparison, the mutants at whose switches the probe may keep its closest operands.
type comparisonIndex map[mutant.Location][]*mutant.Mutant

func indexComparisons(mutants []*mutantState) comparisonIndex {
	index := comparisonIndex{}
	for _, m := range mutants {
		if m.Change.Comparison != nil && recordsOperands(m.Mutant) {
			key := m.Change.Comparison.Location
			index[key] = append(index[key], m.Mutant)
		}
	}
	return index
}

// explainMissingInput words a mutant that tests cover and that never differs.
func (m *mutantState) explainMissingInput(result *report.Result, o observer, comparisons comparisonIndex) {
	result.Cause, result.StatusReason = report.MissingInput, cmp.Or(m.MissingInput, "tests cover it, but the value never differs")
	if m.IsRuledOut {
		result.IsRuledOut, result.Extend = true, ""
		return
	}
	_, id := o.nameTest(o.getObservations(m.Mutant).First)
	result.Extend = cmp.Or(id, result.Extend)
	if m.Change.Comparison == nil {
		return
	}
	for _, recorder := range comparisons[m.Change.Comparison.Location] {
		closest := selectClosest(o.getObservations(recorder).Closest)
		if len(closest) == 0 {
			continue
		}
		if operands := listOperands(recorder, closest...); operands != nil {
			result.Values = &report.Values{Operands: operands, Missing: m.Change.MissingValue}
			result.StatusReason += ": " + findings.DescribeValues(result.Values)
		}
		nearest := slices.MinFunc(closest, func(a, b trace.Observation) int {
			return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(o.index.Profile.GetBreadth(a.Test), o.index.Profile.GetBreadth(b.Test)))
		})
		if _, id := o.nameTest(nearest); id != "" && !o.Tests[nearest.Test].IsExample {
			result.Extend = id
		}
		return
	}
}

// selectClosest drops the orders that no test has.
func selectClosest(byOrder []trace.Observation) []trace.Observation {
	return slices.DeleteFunc(slices.Clone(byOrder), func(seen trace.Observation) bool { return seen.Values[0] == "" })
}
