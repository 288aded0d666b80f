package thresh

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/report"
)

func (w *workbench) openProject() *engine.Project {
	w.t.Helper()
	project, err := w.newSession().openProject(w.t.Context())
	expect.NoError(w.t, err)
	return project
}

func TestEditsOfSeveralFilesNeedGoFilesAndPlainGoTest(t *testing.T) {
	for _, c := range []struct {
		config string
		second engine.Edit
	}{
		{"test_command = ['make']", engine.Edit{Path: "b.go"}},
		{"", engine.Edit{Path: "b.go", Tests: "TestB"}},
		{"", engine.Edit{Path: "b.txt"}},
	} {
		w := newAgeWorkbench(t, c.config)
		w.expectExit(getError(w.newSession().runEditsTogether(t.Context(), []engine.Edit{{Path: "a.go"}, c.second})), 2, "a patch of 2 files must change only Go files")
	}
	w := newAgeWorkbench(t, "", "go.mod", malformedModule)
	w.expectExit(getError(w.newSession().runEditsTogether(t.Context(), []engine.Edit{{Path: "a.go"}, {Path: "b.go"}})), 3, "go.mod:1")
}

func TestOverlayHoldsEachEditUntilItsUseEnds(t *testing.T) {
	w := newAgeWorkbench(t, "", "child/child.go", childSource)
	project, edits := w.openProject(), []engine.Edit{{Path: "age.go", Text: "first"}, {Path: "child/child.go", Text: "second"}}
	var overlayDir string
	err := withOverlay(project, edits, func(overlayPath string) error {
		overlayDir = filepath.Dir(overlayPath)
		text, err := readRelativeOverlay(project.GetGraph().Root, overlayPath)
		expect.NoError(t, err)
		var overlay struct{ Replace map[string]string }
		expect.NoError(t, json.Unmarshal([]byte(text), &overlay))
		expect.Equal(t, len(overlay.Replace), len(edits))
		for _, edit := range edits {
			replacement, err := os.ReadFile(overlay.Replace[filepath.FromSlash(edit.Path)])
			expect.NoError(t, err)
			expect.Equal(t, string(replacement), edit.Text)
		}
		return errCancelled
	})
	expect.Equal(t, err, errCancelled)
	expect.Equal(t, isExisting(overlayDir), false)
}

func TestMalformedOverlayIsAnError(t *testing.T) {
	w := newWorkbench(t, "overlay.json", "{")
	expect.ErrorContains(t, getError(readRelativeOverlay(w.root, filepath.Join(w.root, "overlay.json"))), "JSON")
}

// Without a temporary directory no overlay can be written, so an error shows that an edit would have been compiled.
func TestOnlyAnUndetectedEditOfAnUntestedGoFileIsCompiled(t *testing.T) {
	untested, tested := newAgeWorkbench(t, "").openProject(), newAgeWorkbench(t, grepConfig).openProject()
	missingDir := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missingDir)
	t.Setenv("TMP", missingDir)
	for _, c := range []struct {
		project    *engine.Project
		path       string
		status     Status
		isCompiled bool
	}{
		{untested, "age.go", Survived, true},
		{untested, "age.go", Killed, false},
		{untested, "limits.txt", Survived, false},
		{untested, "testdata/age.go", Survived, false},
		{tested, "age.go", Survived, false},
	} {
		err := compileUntestedEdits(t.Context(), c.project, []engine.Edit{{Path: c.path}}, &engine.EditResult{Result: report.Result{Status: c.status}})
		if os.IsNotExist(err) != c.isCompiled {
			t.Errorf("%s, %s: error %v, expected compiled = %t", c.path, c.status, err, c.isCompiled)
		}
	}
}

func TestEditWithAStatusHasNoError(t *testing.T) {
	for _, status := range []Status{Killed, Timeout, Survived} {
		expect.NoError(t, checkEditResult("the edit", engine.EditResult{Result: report.Result{Status: status}}))
	}
}
