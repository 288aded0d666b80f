package thresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/branch"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/gate"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

// SurvivorsOptions are the options of Survivors.
type SurvivorsOptions struct {
	Options
	// Since is the git ref whose merge base with HEAD the change starts from. By default it is the
	// pull request's base from the CI's variables, else the remote's default branch, else main or master.
	Since string
	// Advisory reports a failed outcome without an error.
	Advisory bool
	// Revert also undoes each changed hunk, as a mutant. The config key revert_hunks does the same.
	Revert bool
}

type (
	// Outcome is the answer of Survivors, which it prints as JSON.
	Outcome = gate.Outcome
	// Survivor is a mutant of changed code that the tests missed.
	Survivor = gate.Survivor
	// LostKill is a mutant of unchanged code that the base's tests killed and the current tests do not.
	LostKill = gate.LostKill
	// Unchecked is changed Go code that was not evaluated.
	Unchecked = gate.Unchecked
)

// The statuses of an Outcome, and the reasons for them.
const (
	GatePassed  = gate.Passed
	GateFailed  = gate.Failed
	GateSkipped = gate.Skipped

	ReasonNoConfig      = gate.NoConfig
	ReasonNoChangedCode = gate.NoChangedCode
	ReasonNoTests       = gate.NoTests
	ReasonSurvivors     = gate.HasSurvivors
	ReasonLostKills     = gate.HasLostKills
	ReasonUntested      = gate.HasUntested
)

// ParseOutcome reads back what Survivors printed.
func ParseOutcome(text []byte) (Outcome, error) { return gate.Parse(text) }

// Survivors is the pull-request gate: it fails when a mutant of changed code is undetected, or when the tests no longer
// kill a mutant that they killed at the base. Stdout gets the outcome as JSON, and Stderr a table. The text of an error is one line.
func Survivors(ctx context.Context, o SurvivorsOptions) (Outcome, error) {
	outcome, err := runGate(ctx, o)
	return outcome, joinErrorLines(err)
}

func runGate(ctx context.Context, o SurvivorsOptions) (Outcome, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return Outcome{}, err
	}
	if err := prepareOutputDir(s.cfg.PartialOut()); err != nil {
		return Outcome{}, err
	}
	b := &gateBranch{session: s, since: o.Since, revertsHunks: o.Revert || s.cfg.RevertHunks}
	outcome, r, err := b.run(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if err := cmp.Or(s.printOutcome(outcome, r, b.since), s.printJSON(outcome)); err != nil || outcome.Status != GateFailed {
		return outcome, err
	}
	failure := newGateError(outcome)
	if o.Advisory {
		s.progress.Warn(failure.Error() + " (advisory, so not a failure)")
		return outcome, nil
	}
	return outcome, failure
}

// gateBranch is the gate.Branch of a real checkout.
type gateBranch struct {
	*session
	// since is the ref that was requested, and then the one that was found.
	since        string
	revertsHunks bool
	*branch.Comparison
}

func (b *gateBranch) run(ctx context.Context) (_ Outcome, _ *report.Report, err error) {
	if b.cfg.File == "" {
		return gate.NewOutcome(GateSkipped, ReasonNoConfig), nil, nil
	}
	if b.Comparison, b.since, err = b.compareSince(ctx, b.since, nil); err != nil {
		return Outcome{}, nil, err
	}
	defer b.closeComparison(b.Comparison)
	policy := gate.Policy{FailUntested: b.cfg.FailUntested, FailErrorGuards: b.cfg.FailErrorGuards, RejudgeChangedTests: b.cfg.RejudgeChangedTests}
	outcome, r, err := gate.Run(ctx, b, policy)
	b.progress.Close()
	if r == nil {
		return outcome, nil, err
	}
	r.Run.Scope.Since = b.since
	b.warnOfStale(b.Head, r)
	return outcome, r, cmp.Or(err, b.save(ctx, r))
}

func (b *gateBranch) FindChange(context.Context) (change gate.Change, err error) {
	if change.Files, change.Unchecked, err = b.ListChangedCode(); err != nil {
		return change, err
	}
	change.HasReverts = b.revertsHunks && b.HasRevertibleHunks()
	change.TouchesTests, err = b.AnalyzeTests()
	return change, err
}

func (b *gateBranch) Evaluate(ctx context.Context, selection gate.Selection) (*report.Report, error) {
	r, err := b.evaluateMutants(ctx, b.Head, engine.Request{File: selection.HasFile, Keep: selection.HasMutant})
	if err != nil || !b.revertsHunks {
		return r, err
	}
	if err := b.EvaluateReverts(ctx, r, func(string) bool { return true }); err != nil {
		return nil, err
	}
	b.accepted.Mark(r)
	return r, nil
}

func newGateError(outcome Outcome) error {
	var problems []string
	if count := len(outcome.Survivors); count > 0 {
		problems = append(problems, fmt.Sprintf("%d survivor(s) in changed code", count))
	}
	if count := len(outcome.LostKills); count > 0 {
		problems = append(problems, fmt.Sprintf("%d mutant(s) that the tests killed before this change now survive", count))
	}
	if problems == nil {
		return exitcode.NewGateError("%s changed but has no tests, and fail_untested is set", safetext.FormatList(outcome.Untested))
	}
	return exitcode.NewGateError("%s; kill them with tests, or record them with accept", strings.Join(problems, ", and "))
}

// joinErrorLines keeps all of an error's cause on the line that a script looks for.
func joinErrorLines(err error) error {
	if err == nil || !strings.Contains(err.Error(), "\n") {
		return err
	}
	var parts []string
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			parts = append(parts, line)
		}
	}
	return &exitcode.Error{Code: exitcode.FromError(err), Err: errors.New(strings.ReplaceAll(strings.Join(parts, " | "), ": | ", ": "))}
}
