package testplan

import (
	"cmp"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// Attempt is one run of a test with one mutant, or with a group from different functions.
type Attempt struct {
	Test       int
	Candidates []*Candidate
	// NeedsControl gives a failure its own control run, where PlanEveryTest would share one.
	NeedsControl bool
}

// Script is the attempts of one process, in source order.
type Script struct {
	Attempts []Attempt
	// IsExact is set if every attempt starts from the state that its test has in go test.
	IsExact bool
}

const (
	maxGroupSize = 12
	// ProcessCost is about what a process takes to start.
	ProcessCost = 4 * time.Millisecond
	// A script is given at most maxScriptCost of attempts, or prefixShare times the tests that only advance it.
	maxScriptCost = time.Second
	prefixShare   = 8
)

// A selection is the tests that a candidate faces in one round.
type selection struct {
	candidate *Candidate
	tests     []Coverage
	isShared  bool
}

// Round is the next tests of every candidate.
type Round struct {
	Scripts []Script
	// Processes are attempts on tests that cost more than a process of their own. Each list has one candidate.
	Processes [][]Attempt
}

// PlanRound takes the next tests from the candidates. It returns an empty round once they have none left.
func (p *Planner) PlanRound(candidates []*Candidate) (round Round) {
	p.budget = min(max(firstBudget, p.budget*budgetGrowth), time.Hour)
	var selections []selection
	for _, c := range candidates {
		switch {
		case len(c.Suspected) > 0:
			selections = append(selections, selection{c, p.takeTests(c, &c.Suspected, 2*p.budget), false})
		case len(c.Untried) > 0 && p.shouldRunAlone(c):
			selections = append(selections, selection{c, p.addEarlierTests(c, p.takeTests(c, &c.Untried, min(p.budget, p.SingleBudget))), false})
		case len(c.Untried) > 0:
			selections = append(selections, selection{c, p.takeTests(c, &c.Untried, max(p.budget, 2*c.Spent)), true})
		}
	}
	for i := range selections {
		s, attempts := &selections[i], []Attempt(nil)
		s.tests = slices.DeleteFunc(s.tests, func(t Coverage) bool {
			isProcess := !s.isShared && p.isCheaperAsProcess(s.candidate, t.Test)
			if isProcess {
				attempts = append(attempts, Attempt{Test: t.Test, Candidates: []*Candidate{s.candidate}})
			}
			return isProcess
		})
		if attempts != nil {
			round.Processes = append(round.Processes, attempts)
		}
	}
	round.Scripts = p.buildAllScripts(selections)
	return round
}

// isCheaperAsProcess compares the tests that advance a process with what a script repeats: a control run and
// the failure, and for an inexact attempt a process as well.
func (p *Planner) isCheaperAsProcess(c *Candidate, test int) bool {
	repeatCost := p.getCost(test)
	if !p.IsExact(c, test) {
		repeatCost += (repeatCost + ProcessCost) / 2
	}
	return p.GetPrefixCost(test) < repeatCost
}

// SparesCostlyTests reports whether ListProcessTests reaches test in under half the time that source order does.
func (p *Planner) SparesCostlyTests(test int) bool {
	return p.Profile.Tests[test].IsScriptable && 2*p.GetPrefixCost(test) < p.Profile.GetCost(p.Profile.Order[:p.positions[test]])
}

// CanAffordPrefix reports whether the earlier tests of ListProcessTests fit one mutant's budget.
func (p *Planner) CanAffordPrefix(test int) bool {
	return p.GetPrefixCost(test) <= ProcessCost+trace.MaxCheapTime+p.EarlierTestsBudget
}

// ListProcessTests returns test, after the earlier tests that could affect it.
func (p *Planner) ListProcessTests(test int) []int {
	earlier := slices.Clone(p.Profile.Order[:p.positions[test]])
	return append(slices.DeleteFunc(earlier, func(index int) bool { return !p.advances(index, p.UsesFiles(test)) }), test)
}

// PlanEveryTest returns scripts in which each candidate faces each of its untried tests by itself.
func (p *Planner) PlanEveryTest(candidates []*Candidate) []Script {
	p.findsAllKills = true
	var selections []selection
	for _, c := range candidates {
		selections = append(selections, selection{c, c.Untried, false})
	}
	return p.buildAllScripts(selections)
}

// A scriptClass is the attempts that can share a script.
type scriptClass struct {
	isExact bool
	// needsCostlyFiles is set for a test that uses files, if the tests that leave only files are costly.
	needsCostlyFiles bool
}

func (p *Planner) buildAllScripts(selections []selection) (scripts []Script) {
	for _, class := range []scriptClass{{true, true}, {false, true}, {true, false}, {false, false}} {
		scripts = append(scripts, p.buildScripts(selections, class)...)
	}
	return scripts
}

func (p *Planner) getScriptClass(c *Candidate, test int) scriptClass {
	return scriptClass{p.IsExact(c, test), p.hasCostlyFiles && p.UsesFiles(test)}
}

// buildScripts deals the candidates to scripts in turn, so that each script has mutants of many functions to group.
func (p *Planner) buildScripts(selections []selection, class scriptClass) []Script {
	var cost time.Duration
	attemptCount, sharedCount, lastPosition := 0, 0, 0
	var matching []selection
	for _, s := range selections {
		s.tests = slices.DeleteFunc(slices.Clone(s.tests), func(t Coverage) bool { return p.getScriptClass(s.candidate, t.Test) != class })
		for _, t := range s.tests {
			attemptCount, lastPosition = attemptCount+1, max(lastPosition, p.positions[t.Test])
			if s.isShared {
				cost += p.getCost(t.Test) / maxGroupSize
			} else {
				cost += p.getCost(t.Test)
			}
		}
		if len(s.tests) > 0 {
			matching = append(matching, s)
		}
		if len(s.tests) > 0 && s.isShared {
			sharedCount++
		}
	}
	if attemptCount == 0 {
		return nil
	}
	overhead := p.GetPrefixCost(p.Profile.Order[lastPosition])
	count := max(1, min(p.WorkerCount, int(cost/overhead)), int(cost/max(maxScriptCost, prefixShare*overhead)), 1+attemptCount/(probe.MaxScriptSteps/4))
	scripts := make([]Script, min(count, len(matching)-sharedCount+(sharedCount+maxGroupSize-1)/maxGroupSize))
	for i := range scripts {
		var share []selection
		for j := i; j < len(matching); j += len(scripts) {
			share = append(share, matching[j])
		}
		scripts[i] = Script{p.buildAttempts(share), class.isExact}
	}
	return scripts
}

func (p *Planner) buildAttempts(selections []selection) (attempts []Attempt) {
	sharers := map[int][]*Candidate{}
	for _, s := range selections {
		for _, t := range s.tests {
			if s.isShared {
				sharers[t.Test] = append(sharers[t.Test], s.candidate)
			} else {
				attempts = append(attempts, Attempt{Test: t.Test, Candidates: []*Candidate{s.candidate}})
			}
		}
	}
	for test, candidates := range sharers {
		getMutant := func(c *Candidate) *testrun.Mutant { return c.Mutant }
		for _, group := range dealMutants(candidates, getMutant, (len(candidates)+maxGroupSize-1)/maxGroupSize, uint64(test)) {
			attempts = append(attempts, Attempt{Test: test, Candidates: group})
		}
	}
	slices.SortStableFunc(attempts, func(a, b Attempt) int { return cmp.Compare(p.positions[a.Test], p.positions[b.Test]) })
	return attempts
}

// advances reports whether a script runs a test, without mutants, before it goes on to later ones.
func (p *Planner) advances(test int, laterUseFiles bool) bool {
	t := &p.Profile.Tests[test]
	return t.Effects&trace.UsesService == 0 && (t.LeavesResidue && (laterUseFiles || !t.LeavesOnlyFiles) || t.IsCheap())
}

// UsesFiles reports whether a test could see the files that another has left.
func (p *Planner) UsesFiles(test int) bool {
	return p.Profile.Tests[test].Effects&(trace.UsesWorkerFiles|trace.ReadsCheckout|trace.StartsProcess) != 0
}

// GetPrefixCost returns what a script costs before its first attempt of test.
func (p *Planner) GetPrefixCost(test int) time.Duration { return p.prefixCosts[test] }

// ListSteps returns the attempts as steps, with the earlier tests between them.
func (p *Planner) ListSteps(attempts []Attempt) (steps []testrun.Step) {
	position, usesFiles := 0, slices.ContainsFunc(attempts, func(a Attempt) bool { return p.UsesFiles(a.Test) })
	for i, attempt := range attempts {
		for ; position < p.positions[attempt.Test]; position++ {
			if test := p.Profile.Order[position]; p.advances(test, usesFiles) {
				steps = append(steps, testrun.Step{Kind: probe.Advance, Test: test})
			}
		}
		step := testrun.Step{Kind: probe.AttemptKill, Test: attempt.Test, RunsAfterKill: p.findsAllKills, ChecksFiles: p.Profile.Tests[attempt.Test].MayChangeFiles()}
		// A test's last attempt either passes or has a control run, which serves the attempts before it.
		sharesControl := p.findsAllKills && !attempt.NeedsControl && i+1 < len(attempts) && attempts[i+1].Test == attempt.Test
		if len(attempt.Candidates) > 1 || sharesControl {
			step.Kind = probe.Attempt
		}
		for _, c := range attempt.Candidates {
			step.Mutants = append(step.Mutants, c.Mutant)
		}
		steps = append(steps, step)
	}
	return steps
}
