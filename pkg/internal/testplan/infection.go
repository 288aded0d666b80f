// Package testplan decides which tests to run against which mutants, and in what order. It does no I/O,
// and it decides no status.
package testplan

import (
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// Coverage is what one test saw at a switch.
type Coverage struct {
	Test int
	// Bits are the probe's.
	Bits uint32
}

// Index finds the tests that cover a mutant.
type Index struct {
	Profile *trace.Profile
	byCell  map[uint32][]Coverage
}

// NewIndex inverts a profile.
func NewIndex(profile *trace.Profile) *Index {
	index := &Index{profile, map[uint32][]Coverage{}}
	for _, test := range profile.Order {
		for _, item := range profile.Tests[test].Cells {
			cell, bits := trace.SplitCell(item)
			index.byCell[cell] = append(index.byCell[cell], Coverage{test, bits})
		}
	}
	return index
}

// ListCoverage returns the tests that execute the mutant's switch, in source order.
func (x *Index) ListCoverage(m *testrun.Mutant) []Coverage {
	if m.Key == 0 {
		return nil
	}
	return x.byCell[m.Cell]
}

// FindInfectedTests returns the tests that could go differently under the mutant, in source order.
func (x *Index) FindInfectedTests(m *testrun.Mutant) (infected []Coverage) {
	for _, coverage := range x.ListCoverage(m) {
		if x.infects(m, coverage) {
			infected = append(infected, coverage)
		}
	}
	return infected
}

// MayAffect reports whether the mutant infects a test, or the test may leave state for others. It needs a calibrated profile.
func (x *Index) MayAffect(m *testrun.Mutant, test int) bool {
	t := &x.Profile.Tests[test]
	return t.LeavesResidue || !t.IsScriptable || x.InfectsSetup(m) || m.Key != 0 && x.infects(m, Coverage{test, t.GetBits(m.Cell)})
}

// infects allows for another run of a nondeterministic test, which may bring other values.
func (x *Index) infects(m *testrun.Mutant, coverage Coverage) bool {
	return isInfection(m, coverage.Bits) || coverage.Bits != 0 && x.Profile.Tests[coverage.Test].IsNondeterministic
}

// InfectsSetup reports whether initialization or TestMain could go differently, and so any test.
func (x *Index) InfectsSetup(m *testrun.Mutant) bool {
	return m.Key != 0 && isInfection(m, x.Profile.Outside.GetBits(m.Cell))
}

func isInfection(m *testrun.Mutant, bits uint32) bool {
	return bits&(probe.Differs|probe.Unknown) != 0 || bits != 0 && m.Effects
}

// NeedsRebuild reports whether some test could see the mutant only if it is compiled in.
func (x *Index) NeedsRebuild(m *testrun.Mutant) bool {
	p := x.Profile
	switch hasSensitiveTests := p.IsPlain || len(p.Sensitive) > 0; {
	case p.Inputs.HasFile(m.File.Rel) && (hasSensitiveTests || m.IsLinked && m.Key == 0):
		return true
	case !m.IsLinked:
		return false
	case hasSensitiveTests && (p.SensitiveTrace == nil || !m.InFunction || p.SensitiveTrace.EntersAny(m.Functions)):
		return true
	}
	return m.Key == 0 && (!m.InFunction || p.Outside.EntersAny(m.Functions) || len(x.ListEnteringTests(m)) > 0)
}

// ListEnteringTests returns the tests that enter the mutant's function.
func (x *Index) ListEnteringTests(m *testrun.Mutant) (tests []int) {
	for _, test := range x.Profile.Order {
		if x.Profile.Tests[test].EntersAny(m.Functions) {
			tests = append(tests, test)
		}
	}
	return tests
}

// WasInfectedAsAlone reports whether a run with other mutants executed m in every test that m infects in the baseline.
func (x *Index) WasInfectedAsAlone(m *testrun.Mutant, run *trace.Run) bool {
	for _, coverage := range x.FindInfectedTests(m) {
		actual := run.Tests[coverage.Test]
		if !x.Profile.Tests[coverage.Test].IsNondeterministic && (actual == nil || actual.GetBits(probe.GetSlot(m.Key)) == 0) {
			return false
		}
	}
	return true
}
