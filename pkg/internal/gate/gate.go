// Package gate decides whether a pull request leaves behaviour less tested.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/report"
)

// Branch is the gate's access to a checkout.
type Branch interface {
	// FindChange builds nothing.
	FindChange(ctx context.Context) (Change, error)
	// FindBaseKills runs the base version of the tests that the change edits or deletes.
	FindBaseKills(ctx context.Context) (BaseKills, error)
	// Evaluate evaluates the selected mutants and any reverts, and marks those that are accepted.
	// After an interruption it returns the results so far with the error.
	Evaluate(ctx context.Context, selection Selection) (*report.Report, error)
}

// Policy holds the config keys of the same names.
type Policy struct {
	FailUntested        bool
	FailErrorGuards     bool
	RejudgeChangedTests bool
}

// Run returns the outcome, and its report when any mutant was evaluated. A gate that fails is not an error.
func Run(ctx context.Context, branch Branch, policy Policy) (Outcome, *report.Report, error) {
	change, err := branch.FindChange(ctx)
	if err != nil {
		return Outcome{}, nil, err
	}
	files := change.Files
	if !policy.RejudgeChangedTests {
		files = files.SelectEdited()
	}
	outcome := NewOutcome(Passed, "")
	outcome.Unchecked = append(outcome.Unchecked, change.Unchecked...)
	for path, f := range files {
		if isUntested(f) {
			outcome.Untested = append(outcome.Untested, path)
		}
	}
	slices.Sort(outcome.Untested)

	selection := Selection{Files: files.filterOut(isUntested)}
	if selection.BaseKills, err = branch.FindBaseKills(ctx); err != nil {
		return Outcome{}, nil, err
	}
	var evaluated *report.Report
	if len(selection.Files)+len(selection.BaseKills) > 0 || change.HasReverts {
		if evaluated, err = branch.Evaluate(ctx, selection); err == nil {
			err = checkStatuses(evaluated)
		}
		if err != nil {
			return Outcome{}, evaluated, err
		}
		outcome.addFindings(evaluated, selection, policy)
		outcome.Unchecked = append(outcome.Unchecked, findLinesWithoutMutants(evaluated, selection.Files, change.HasReverts)...)
	}
	slices.SortStableFunc(outcome.Unchecked, func(a, b Unchecked) int { return cmp.Compare(a.File, b.File) })

	switch {
	case len(outcome.Survivors) > 0:
		outcome.Status, outcome.Reason = Failed, HasSurvivors
	case len(outcome.LostKills) > 0:
		outcome.Status, outcome.Reason = Failed, HasLostKills
	case len(outcome.Untested) > 0 && policy.FailUntested:
		outcome.Status, outcome.Reason = Failed, HasUntested
	case evaluated == nil && len(outcome.Untested) > 0:
		outcome.Status, outcome.Reason = Skipped, NoTests
	case evaluated == nil && !change.TouchesTests:
		outcome.Status, outcome.Reason = Skipped, NoChangedCode
	}
	return outcome, evaluated, nil
}

// isUntested reports whether f is listed and not evaluated. A package that has just lost its last test is evaluated.
func isUntested(f File) bool { return !f.Tested && !f.Retested }

func checkStatuses(r *report.Report) error {
	for path, m := range r.All() {
		if !m.Status.Undetected() && !m.Status.Detected() && m.Status != report.Ignored {
			return fmt.Errorf("mutant %s at %s:%d has no trustworthy status (%s): %s", m.ID, path, m.Location.Start.Line, m.Status, m.StatusReason)
		}
	}
	return nil
}

// addFindings adds the rows of r. It also updates r, so that every format made from it agrees with the outcome:
// only exempt mutants keep ErrorGuard, and the reason of a lost kill names the base's test.
func (o *Outcome) addFindings(r *report.Report, selection Selection, policy Policy) {
	tests := findings.IndexTests(r)
	exempt := findExemptGuards(r)
	for path, m := range r.All() {
		file := r.Files[path]
		kill, wasKilled := selection.BaseKills[m.ID]
		m.ErrorGuard = exempt[m] && !wasKilled && !policy.FailErrorGuards
		if !findings.IsFinding(m) {
			continue
		}
		advice := tests.FormatAdvice(m)
		if wasKilled {
			killer := cmp.Or(tests.FormatName(kill.Test), "the tests")
			m.StatusReason = cmp.Or(m.StatusReason, findings.DescribeCause(findings.GetCause(m)).Reason) + "; before this change, " + killer + " killed it"
			advice = "restore what " + killer + " checked, or " + advice
		}
		if slices.ContainsFunc(file.Mutants, func(outer *report.Mutant) bool { return isSubsumed(m, outer) }) {
			continue
		}
		row := Survivor{
			ID: m.ID, File: path, Line: m.Location.Start.Line, Kind: m.Operator, Subject: m.Subject,
			Diff: findings.FormatDiff(report.NewText(file.Source), m), Cause: findings.GetCause(m), Advice: advice, Extend: m.Extend,
		}
		switch {
		case m.ErrorGuard:
			o.ErrorGuards = append(o.ErrorGuards, row)
		case wasKilled && !selection.Files.HasMutant(path, m):
			o.LostKills = append(o.LostKills, LostKill{row, kill.Test})
		default:
			o.Survivors = append(o.Survivors, row)
		}
	}
}

const statementRemoval = "statement_removal"

// isSubsumed reports whether m adds nothing to outer: when the removal of a whole statement is undetected,
// so is an edit inside it. An accepted outer still subsumes m, so that accepting a row clears it.
func isSubsumed(m, outer *report.Mutant) bool {
	in, out := m.Location, outer.Location
	return outer.Operator == statementRemoval && outer.Status.Undetected() &&
		outer.Subject == m.Subject && out.Start.Line == in.Start.Line &&
		!isBefore(in.Start, out.Start) && !isBefore(out.End, in.End) &&
		(m.Operator != statementRemoval || in != out)
}
