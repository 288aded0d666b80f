package thresh

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func (w *workbench) runTests(o TestsOptions) (*TestMatrix, error) {
	o.Options = w.options()
	return Tests(w.t.Context(), o)
}

func TestTestsWritesThePageAndNoStats(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	matrix, err := w.runTests(TestsOptions{})
	w.checkOutput("tests-none", err)
	expect.Equal(t, len(matrix.Tests), 0)
	expect.Equal(t, strings.Contains(w.readFile(wholeDir+"/index.html"), seniorID), true)
	expect.Equal(t, w.readFile(wholeStats), "")
}

func TestTestsOfAPathWritesThePartialPage(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly, "empty/empty.go", "package empty\n", ".thresh/history.json", `{"version":2}`)
	expect.NoError(t, getError(w.runTests(TestsOptions{Paths: []string{"empty"}, JSON: true})))
	expect.Equal(t, json.Valid(w.stdout.Bytes()), true)
	expect.Contains(t, w.stderr.String(), "there are no mutants in scope", "the page shows no score history: ")
	expect.Equal(t, isExisting(filepath.Join(w.root, partialDir, "index.html")), true)
	expect.Equal(t, w.readFile(wholeDir+"/index.html"), "")
}

func TestTestsRefusesBeforeItListsPackages(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig)
	w.expectExit(getError(w.runTests(TestsOptions{})), 2, "which test_command does not give")
	w.writeFile("mutation.toml", "test_command = ['make']")
	w.expectExit(getError(w.runTests(TestsOptions{})), 2, "which test_command does not give")
	w.writeFile("mutation.toml", "")
	w.expectExit(getError(w.runTests(TestsOptions{MaxWorkers: pointerTo(-1)})), 2, "--max-workers")
	w.writeFile(wholeDir+"/index.html", "mine")
	w.expectExit(getError(w.runTests(TestsOptions{})), 2, "which thresh did not write")
	expect.Equal(t, w.stderr.String(), "")
}
