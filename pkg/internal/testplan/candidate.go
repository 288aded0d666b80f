package testplan

import (
	"cmp"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// Candidate is a mutant that scripts are trying to kill.
type Candidate struct {
	*testrun.Mutant
	// Untried are the infected tests that scripts have yet to run.
	Untried []Coverage
	// Suspected are the tests that failed while other mutants were active too.
	Suspected []Coverage
	// Spent is the estimated cost of the tests selected so far.
	Spent time.Duration
	// LastKiller killed the mutant in an earlier run, or is -1.
	LastKiller int
	// firstResidue is the position in source order of the first infected test that leaves residue.
	firstResidue int
}

// Planner orders the attempts of scripts, round by round.
type Planner struct {
	*Index
	// SingleBudget is what a mutant may cost by itself. Its further tests are shared with other mutants.
	SingleBudget time.Duration
	// EarlierTestsBudget is what a mutant may spend on the infected tests before those that it has selected.
	EarlierTestsBudget time.Duration
	// WorkerCount is how many scripts can run at once.
	WorkerCount int
	// positions and prefixCosts are indexed by test.
	positions   []int
	prefixCosts []time.Duration
	// killCounts counts kills by function and test.
	killCounts map[[2]int]int
	// outcomeCounts is indexed by test.
	outcomeCounts  []outcomeCount
	budget         time.Duration
	findsAllKills  bool
	hasCostlyFiles bool
}

// An outcomeCount counts the mutants that have faced a test.
type outcomeCount struct{ killed, passed int }

const (
	// A group is cheaper than single attempts if more than passesPerKill mutants pass for each that is killed.
	passesPerKill = 6
	// attemptOverhead is what a script takes to start a test.
	attemptOverhead = 40 * time.Microsecond
	// Each round may cost a mutant budgetGrowth times as much as all before it.
	firstBudget  = 400 * time.Microsecond
	budgetGrowth = 4
)

// NewPlanner returns a planner for the first round.
func NewPlanner(index *Index, singleBudget time.Duration, workerCount int) *Planner {
	p := &Planner{Index: index, SingleBudget: singleBudget, WorkerCount: workerCount, killCounts: map[[2]int]int{}}
	p.positions, p.prefixCosts = make([]int, len(p.Profile.Tests)), make([]time.Duration, len(p.Profile.Tests))
	p.outcomeCounts = make([]outcomeCount, len(p.Profile.Tests))
	startCost, costs := max(ProcessCost, p.Profile.Outside.UntracedTime), map[bool]time.Duration{}
	for position, test := range p.Profile.Order {
		p.positions[test], p.prefixCosts[test] = position, startCost+costs[p.UsesFiles(test)]
		for _, usesFiles := range []bool{false, true} {
			if p.advances(test, usesFiles) {
				costs[usesFiles] += p.getCost(test)
			}
		}
	}
	p.hasCostlyFiles = costs[true] > 2*costs[false]+startCost
	return p
}

// NewCandidate returns a candidate with the infected tests that a script can run, and the other infected tests.
func (p *Planner) NewCandidate(m *testrun.Mutant, lastKiller int) (c *Candidate, unscriptable []int) {
	c = &Candidate{Mutant: m, LastKiller: lastKiller, firstResidue: len(p.positions)}
	for _, coverage := range p.FindInfectedTests(m) {
		test := &p.Profile.Tests[coverage.Test]
		if test.LeavesResidue {
			c.firstResidue = min(c.firstResidue, p.positions[coverage.Test])
		}
		if test.IsScriptable {
			c.Untried = append(c.Untried, coverage)
		} else {
			unscriptable = append(unscriptable, coverage.Test)
		}
	}
	return c, unscriptable
}

// IsExact reports whether a script can give test the state that it has in go test with the mutant:
// neither it nor an earlier infected test leaves residue.
func (p *Planner) IsExact(c *Candidate, test int) bool { return p.positions[test] < c.firstResidue }

// RecordKill makes test a likelier killer of the other mutants in the same function.
func (p *Planner) RecordKill(c *Candidate, test int) {
	p.killCounts[[2]int{int(c.Functions[0]), test}]++
	p.outcomeCounts[test].killed++
}

// RecordPass notes that test has passed with one more mutant.
func (p *Planner) RecordPass(test int) { p.outcomeCounts[test].passed++ }

// shouldRunAlone reports whether a candidate has budget left, and its next test is its first, fits the budget or often kills.
func (p *Planner) shouldRunAlone(c *Candidate) bool {
	switch {
	case c.Spent >= p.SingleBudget:
		return false
	case c.Spent == 0:
		return true
	}
	next := slices.MinFunc(c.Untried, func(a, b Coverage) int { return cmp.Compare(p.getExpectedCost(c, a), p.getExpectedCost(c, b)) })
	count := p.outcomeCounts[next.Test]
	return p.getCost(next.Test) <= p.SingleBudget || passesPerKill*count.killed > count.passed
}

func (p *Planner) getCost(test int) time.Duration {
	return p.Profile.Tests[test].UntracedTime + attemptOverhead
}

// getExpectedCost divides a test's cost by a guess at how likely it is to kill.
func (p *Planner) getExpectedCost(c *Candidate, coverage Coverage) time.Duration {
	if coverage.Test == c.LastKiller {
		return 0
	}
	cost := p.getCost(coverage.Test)
	if !p.IsExact(c, coverage.Test) {
		cost += time.Millisecond // A kill would need a process of its own.
	}
	if coverage.Bits&probe.Differs == 0 {
		cost *= 4
	}
	return cost / time.Duration(1+2*min(4, p.killCounts[[2]int{int(c.Functions[0]), coverage.Test}]))
}

// takeTests removes and returns the tests of this round: at least one, and then as many as the budget allows.
func (p *Planner) takeTests(c *Candidate, tests *[]Coverage, budget time.Duration) []Coverage {
	type rankedTest struct {
		Coverage
		expectedCost time.Duration
	}
	ranked := make([]rankedTest, len(*tests))
	for i, coverage := range *tests {
		ranked[i] = rankedTest{coverage, p.getExpectedCost(c, coverage)}
	}
	slices.SortFunc(ranked, func(a, b rankedTest) int {
		return cmp.Or(cmp.Compare(a.expectedCost, b.expectedCost), cmp.Compare(a.Test, b.Test))
	})
	count := 0
	for i, test := range ranked {
		(*tests)[i] = test.Coverage
		if i == count && (i == 0 || c.LastKiller != ranked[0].Test && c.Spent+p.getCost(test.Test) <= budget) {
			count, c.Spent = count+1, c.Spent+p.getCost(test.Test)
		}
	}
	taken := (*tests)[:count:count]
	*tests = (*tests)[count:]
	return taken
}

// addEarlierTests adds the untried tests that precede the taken ones, if all fit the budget. A mutant could leave
// residue in one that hides it from a later test, and a script sees that only if it runs them.
func (p *Planner) addEarlierTests(c *Candidate, taken []Coverage) []Coverage {
	last := slices.MaxFunc(taken, func(a, b Coverage) int { return cmp.Compare(p.positions[a.Test], p.positions[b.Test]) })
	var earlier, later []Coverage
	var cost time.Duration
	for _, coverage := range c.Untried {
		if p.positions[coverage.Test] < p.positions[last.Test] {
			earlier, cost = append(earlier, coverage), cost+p.getCost(coverage.Test)
		} else {
			later = append(later, coverage)
		}
	}
	if cost > p.EarlierTestsBudget {
		return taken
	}
	c.Untried, c.Spent = later, c.Spent+cost
	return append(taken, earlier...)
}
