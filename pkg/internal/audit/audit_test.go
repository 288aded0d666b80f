package audit

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/report"
)

// echo answers each edit with the edit itself.
type echo struct{ err error }

func (e echo) Try(_ context.Context, edits []engine.Edit) ([]engine.EditResult, error) {
	results := make([]engine.EditResult, len(edits))
	for i, edit := range edits {
		results[i].StatusReason = edit.Path + " " + edit.Text
	}
	return results, e.err
}

func buildReport(statuses ...report.Status) *report.Report {
	r, file := report.New(), &report.File{Source: "x = ?"}
	r.Files["a.go"] = file
	for i, status := range statuses {
		file.Mutants = append(file.Mutants, &report.Mutant{
			Replacement: strconv.Itoa(i), Result: report.Result{Status: status},
			Location: report.Location{Start: report.Position{Line: 1, Column: 5}, End: report.Position{Line: 1, Column: 6}},
		})
	}
	return r
}

func TestSampleIsSpreadOverStatusesAndFollowsTheSeed(t *testing.T) {
	r := buildReport(append(slices.Repeat([]report.Status{report.Killed}, 50),
		report.Survived, report.Survived, report.NoCoverage, report.Timeout, report.Ignored, report.Pending, report.RuntimeError)...)
	run := func(size int, seed uint64) []Check {
		checks, err := Run(t.Context(), echo{}, r, size, seed)
		if err != nil {
			t.Fatal(err)
		}
		return checks
	}
	counts := map[report.Status]int{}
	for _, check := range run(7, 1) {
		counts[check.Mutant.Status]++
		if expected := "a.go x = " + check.Mutant.Replacement; check.Plain.StatusReason != expected || check.Path != "a.go" {
			t.Errorf("tried %q, expected %q", check.Plain.StatusReason, expected)
		}
	}
	if expected := map[report.Status]int{report.Killed: 3, report.Survived: 2, report.NoCoverage: 1, report.Timeout: 1}; !maps.Equal(counts, expected) {
		t.Errorf("sampled %v", counts)
	}
	same := func(a, b Check) bool { return a.Mutant == b.Mutant }
	if !slices.EqualFunc(run(7, 1), run(7, 1), same) || slices.EqualFunc(run(7, 1), run(7, 2), same) {
		t.Error("the seed does not decide the sample")
	}
	if actual := len(run(1000, 1)); actual != 54 {
		t.Errorf("a large sample checked %d results", actual)
	}
}

func TestSampleLeavesOutReverts(t *testing.T) {
	r := buildReport(report.Survived, report.Survived)
	mutants := r.Files["a.go"].Mutants
	mutants[0].Operator = report.RevertOperator
	checks, err := Run(t.Context(), echo{}, r, 5, 1)
	if err != nil || len(checks) != 1 || checks[0].Mutant != mutants[1] {
		t.Errorf("checks = %v, %v; expected only the mutant that is not a revert", checks, err)
	}
}

func TestRunnerIsAskedOnlyWhenThereIsAResult(t *testing.T) {
	broken := echo{errors.New("baseline failed")}
	if checks, err := Run(t.Context(), broken, buildReport(report.Ignored), 5, 1); checks != nil || err != nil {
		t.Errorf("actual %v, %v", checks, err)
	}
	if _, err := Run(t.Context(), broken, buildReport(report.Killed), 5, 1); !errors.Is(err, broken.err) {
		t.Errorf("error = %v", err)
	}
}

func TestStatusesDifferOnlyAcrossUndetectedAndDetected(t *testing.T) {
	for _, c := range []struct {
		reported, plain report.Status
		buildError      string
		agrees, differs bool
	}{
		{report.Killed, report.Timeout, "", true, false},
		{report.NoCoverage, report.Survived, "", true, false},
		{report.Survived, report.Killed, "", false, true},
		{report.Timeout, report.Survived, "", false, true},
		{report.Killed, "", "undefined: x", false, true},
		{report.Killed, report.RuntimeError, "", false, false},
	} {
		check := Check{Mutant: &report.Mutant{Result: report.Result{Status: c.reported}}, Plain: engine.EditResult{Result: report.Result{Status: c.plain}, BuildError: c.buildError}}
		if check.Agrees() != c.agrees || check.Differs() != c.differs {
			t.Errorf("%+v: agrees %v, differs %v", c, check.Agrees(), check.Differs())
		}
	}
}
