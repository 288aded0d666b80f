package evaluate

import (
	"cmp"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// findDetection returns the detection by the first suite that has one, or nil.
func (m *mutantState) findDetection() *testrun.Detection {
	for _, suite := range m.suites {
		if o := m.outcomes[suite]; o != nil && o.Detection != nil {
			return o.Detection
		}
	}
	return nil
}

func (e *evaluation) getResult(m *mutantState, comparisons comparisonIndex) report.Result {
	suspicion := ""
	for _, suite := range m.suites {
		if o := m.outcomes[suite]; o != nil && o.isNotCompiled {
			return NotCompiled
		} else if o != nil {
			suspicion = cmp.Or(suspicion, o.suspicion)
		}
	}
	detection := m.findDetection()
	switch {
	case detection != nil && e.AllKills:
		result := detection.ToResult()
		result.CoveredBy = m.summarizeCoverage().listCoveringTests()
		for _, suite := range m.suites {
			result.KilledBy = append(result.KilledBy, suite.ListTestIDs(m.killers[suite])...)
		}
		result.KilledBy = slices.Compact(slices.Sorted(slices.Values(result.KilledBy)))
		return result
	case detection != nil:
		return detection.ToResult()
	case suspicion != "":
		return report.Result{Status: report.RuntimeError, StatusReason: suspicion}
	}
	return m.explainSurvival(comparisons)
}

// A nearbyTest covers a mutant, or enters its function.
type nearbyTest struct {
	id string
	// bits is what it saw at the switch; 0 if it only entered the function.
	bits uint32
	// suiteRank and breadth are lower for a more focused test.
	suiteRank, breadth int
}

// A coverageSummary is what all suites saw of a mutant.
type coverageSummary struct {
	// tests is sorted with the best test to extend first.
	tests []nearbyTest
	bits  uint32
	// mayBeCovered is set where no switch can tell.
	mayBeCovered, isCoveredByFlakyTest, isBuiltByTest bool
}

func (m *mutantState) summarizeCoverage() (c coverageSummary) {
	for rank, suite := range m.suites {
		if suite.index == nil {
			continue
		}
		located, profile := suite.Builder.Locate(m.Mutant), suite.index.Profile
		if located.Key != 0 {
			c.bits |= profile.Outside.GetBits(located.Cell)
			c.isCoveredByFlakyTest = c.isCoveredByFlakyTest || profile.FlakyTrace.GetBits(located.Cell) != 0
		}
		o := m.outcomes[suite]
		c.mayBeCovered = c.mayBeCovered || o != nil && o.WasHit || located.IsLinked && suite.index.NeedsRebuild(located)
		c.isBuiltByTest = c.isBuiltByTest || profile.Inputs.HasFile(m.File.Rel) && (profile.IsPlain || profile.GetEffects(nil)&trace.StartsProcess != 0)
		addTest := func(test int, bits uint32) {
			c.tests, c.bits = append(c.tests, nearbyTest{suite.Tests[test].ID, bits, rank, profile.GetBreadth(test)}), c.bits|bits
		}
		covering := suite.index.ListCoverage(located)
		for _, coverage := range covering {
			addTest(coverage.Test, coverage.Bits)
		}
		if len(covering) == 0 && located.IsLinked {
			for _, test := range suite.index.ListEnteringTests(located) {
				addTest(test, 0)
			}
		}
	}
	slices.SortStableFunc(c.tests, func(a, b nearbyTest) int {
		return cmp.Or(cmp.Compare(b.bits&^probe.Unknown, a.bits&^probe.Unknown), cmp.Compare(a.suiteRank, b.suiteRank), cmp.Compare(a.breadth, b.breadth))
	})
	return c
}

func (c coverageSummary) listCoveringTests() (ids []string) {
	for _, test := range c.tests {
		if test.bits != 0 {
			ids = append(ids, test.id)
		}
	}
	return ids
}

// explainSurvival returns the result of a mutant with which every suite passes, and says what the tests lack.
func (m *mutantState) explainSurvival(comparisons comparisonIndex) report.Result {
	c := m.summarizeCoverage()
	result := report.Result{Status: report.Survived, Cause: report.MissingAssertion, CoveredBy: c.listCoveringTests()}
	o := observer{m.own}
	if len(c.tests) > 0 {
		result.Extend, o = c.tests[0].id, observer{m.suites[c.tests[0].suiteRank]}
	}
	switch isCovered := c.bits != 0 || c.mayBeCovered; {
	case !isCovered && c.isCoveredByFlakyTest:
		return report.Result{Status: report.RuntimeError, StatusReason: "only a flaky test covers it"}
	case !isCovered && c.isBuiltByTest:
		result.Cause, result.StatusReason = report.NotCovered, "only a test that builds the source could cover it, and that passes"
	case !isCovered:
		result.Status, result.Cause, result.StatusReason = report.NoCoverage, report.NotCovered, "no test covers it"
	case c.bits == probe.Covered:
		m.explainMissingInput(&result, o, comparisons)
	default:
		m.explainMissingAssertion(&result, o, c.bits&probe.Differs != 0)
	}
	return result
}
