// Package audit rechecks a report's results the plain way.
package audit

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/report"
)

// Runner edits a copy of the project, rebuilds it and runs the tests, once for each edit.
type Runner interface {
	Try(ctx context.Context, edits []engine.Edit) ([]engine.EditResult, error)
}

// Check is a reported mutant beside what a plain run made of it.
type Check struct {
	Path   string
	Mutant *report.Mutant
	Plain  engine.EditResult
}

// Differs reports whether the plain run contradicts the report. Killed and timeout are one answer,
// as are survived and no tests. A mutant that does not compile should not have been reported.
func (c Check) Differs() bool {
	reported, plain := c.Mutant.Status, c.Plain.Status
	return c.Plain.BuildError != "" || reported.Undetected() && plain.Detected() || reported.Detected() && plain.Undetected()
}

// Agrees reports whether the plain run confirms the report. A run with no trustworthy result does neither.
func (c Check) Agrees() bool {
	return !c.Differs() && (c.Plain.Status.Undetected() || c.Plain.Status.Detected())
}

// Run rechecks up to size results, picked by seed, and returns them in the report's order.
func Run(ctx context.Context, runner Runner, r *report.Report, size int, seed uint64) ([]Check, error) {
	picked := pickSample(r, size, seed)
	var checks []Check
	var edits []engine.Edit
	for path, m := range r.All() {
		if picked[m] {
			checks = append(checks, Check{Path: path, Mutant: m})
			edits = append(edits, engine.Edit{Path: path, Text: report.NewText(r.Files[path].Source).Apply(m)})
		}
	}
	if len(checks) == 0 {
		return nil, nil
	}
	results, err := runner.Try(ctx, edits)
	if err != nil {
		return nil, err
	}
	for i := range checks {
		checks[i].Plain = results[i]
	}
	return checks, nil
}

// pickSample takes from each status in turn. Each rests on a different shortcut, and in a good suite a
// uniform sample would be nearly all kills.
func pickSample(r *report.Report, size int, seed uint64) map[*report.Mutant]bool {
	var evaluated []*report.Mutant
	for _, m := range r.All() {
		// A revert may edit several files, and the report holds the edit of only one.
		if m.Operator != report.RevertOperator && (m.Status.Undetected() || m.Status.Detected()) {
			evaluated = append(evaluated, m)
		}
	}
	rand.New(rand.NewPCG(seed, seed)).Shuffle(len(evaluated), func(i, j int) { evaluated[i], evaluated[j] = evaluated[j], evaluated[i] })
	turn, taken := map[*report.Mutant]int{}, map[report.Status]int{}
	for _, m := range evaluated {
		turn[m] = taken[m.Status]
		taken[m.Status]++
	}
	slices.SortStableFunc(evaluated, func(a, b *report.Mutant) int { return turn[a] - turn[b] })
	picked := map[*report.Mutant]bool{}
	for _, m := range evaluated[:min(size, len(evaluated))] {
		picked[m] = true
	}
	return picked
}
