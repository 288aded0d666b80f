package engine_test

import (
	"flag"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

var update = flag.Bool("update", false, "rewrite the expected statuses, after checking each with plain go test")

const expectedHeading = "-- expected --\n"

// Each archive is a module that stands for one way of getting statuses wrong. Its last file holds the correct ones.
func TestStatusesMatchPlainGoTest(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	paths, err := filepath.Glob("testdata/statuses/*.txtar")
	expect.NoError(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			expect.NoError(t, err)
			source, expected, _ := strings.Cut(string(text), expectedHeading)
			if firstLine, _, _ := strings.Cut(source, "\n"); firstLine == "needs cgo" && !build.Default.CgoEnabled || firstLine == "needs amd64" && runtime.GOARCH != "amd64" {
				t.Skip(firstLine)
			}
			m, mayUpdate := newModule(t, source), *update
			m.evaluateInBothModes(func(t *testing.T, r *report.Report) {
				t.Helper()
				actual := formatStatuses(r) + strings.Join(append(m.warnings, ""), "\n")
				if actual != expected && mayUpdate {
					m.compareWithGoTest(r)
					expect.NoError(t, os.WriteFile(path, []byte(source+expectedHeading+actual), 0o644))
					expected = actual
				}
				if mayUpdate = false; actual != expected { // The second mode must agree with the first.
					t.Error(udiff.Unified("expected", "actual", expected, actual))
				}
			})
		})
	}
}

func (m *module) compareWithGoTest(r *report.Report) {
	m.t.Helper()
	var edits []engine.Edit
	var mutants []*report.Mutant
	for path, mutant := range r.All() {
		edits, mutants = append(edits, engine.Edit{Path: path, Text: report.NewText(r.Files[path].Source).Apply(mutant)}), append(mutants, mutant)
	}
	results, err := m.open().Try(m.t.Context(), edits)
	expect.NoError(m.t, err)
	for i, result := range results {
		if mutant := mutants[i]; result.Status.Undetected() != mutant.Status.Undetected() || result.Status.Detected() != mutant.Status.Detected() {
			m.t.Fatalf("line %d, %s: %s, but plain go test says %+v", mutant.Location.Start.Line, mutant.Description, mutant.Status, result)
		}
	}
}
