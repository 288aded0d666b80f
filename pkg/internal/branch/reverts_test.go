package branch

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/report"
)

func keepAll(string) bool { return true }

// setTempDir points os.TempDir at dir.
func setTempDir(t *testing.T, dir string) {
	t.Helper()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

func returnResults(results ...engine.EditResult) func([]engine.Edit) ([]engine.EditResult, error) {
	return func([]engine.Edit) ([]engine.EditResult, error) { return results, nil }
}

var (
	survived = engine.EditResult{Result: report.Result{Status: report.Survived}}
	killed   = engine.EditResult{Result: report.Result{Status: report.Killed, StatusReason: "wrong sum"}}
)

// evaluateReverts adds the reverts to r, and returns a line for each mutant of r.
func (f *fixture) evaluateReverts(t *testing.T, r *report.Report, keep func(string) bool) (lines []string) {
	t.Helper()
	expect.NoError(t, f.EvaluateReverts(t.Context(), r, keep))
	for path, m := range r.All() {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s:%d %s %s", path, m.Location.Start.Line, m.Status, m.StatusReason)))
	}
	return lines
}

// readOverlay returns the text of each file that the content of an -overlay file replaces.
func readOverlay(t *testing.T, overlay string) map[string]string {
	t.Helper()
	var decoded struct{ Replace map[string]string }
	expect.NoError(t, json.Unmarshal([]byte(overlay), &decoded))
	texts := map[string]string{}
	for name, path := range decoded.Replace {
		expect.Equal(t, filepath.Ext(path), ".go")
		texts[name] = readFile(t, path)
	}
	return texts
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(content)
}

func TestCommentsAndUntestedCodeAreNotReverted(t *testing.T) {
	f := newComparedFixture(t, sampleModule, "x + 3", "x + 4", "return x + y", "return /* sum */ x + y")
	expect.Equal(t, f.HasRevertibleHunks(), false)
	expect.Elements(t, f.evaluateReverts(t, report.New(), keepAll))
	expect.Elements(t, f.phases)
}

func TestRevertsJoinTheReportInSourceOrder(t *testing.T) {
	tempDir := t.TempDir()
	setTempDir(t, tempDir)
	f := newComparedFixture(t, sampleModule, "x + y", "x + y + 1", "x + 1", "x + 9", "x + x", "x * 2", "x + 2", "x + 8", "x + 3", "x + 7")
	f.fakeHead.tryEdits = returnResults(killed, survived, killed, engine.EditResult{BuildError: "undefined: y"})
	r := f.fakeHead.buildReport(engine.Request{File: func(path string) bool { return path == "a/a.go" }})
	expect.Elements(t, f.evaluateReverts(t, r, keepAll),
		"a/a.go:3 Killed wrong sum", "a/a.go:3 Pending", "a/a.go:5 Survived no test fails when this change is undone", "a/a.go:5 Pending", "a/a.go:7 Killed wrong sum",
		"b/b.go:3 Killed the tests do not compile with the change undone")
	expect.Equal(t, r.Files["b/b.go"].Source, indexSourceTexts(f.fakeHead.graph)["b/b.go"])
	expect.Equal(t, r.Files["b/b.go"].Language, "go")
	expect.Elements(t, f.phases, "finding the hunks that can be reverted")
	entries, err := os.ReadDir(tempDir)
	expect.NoError(t, err)
	expect.Equal(t, len(entries), 0)
}

func TestRevertRestoresTheBaseTextAndItsImports(t *testing.T) {
	const archive = `
-- a/a.go --
package a

import "example.com/m/limits/v2"

func Get() int { return bounds.Max }
-- limits/v2/l.go --
package bounds

const Max = 1
-- other/o.go --
package other
`
	for _, limitsFile := range []string{"-- limits/v2/l.go --", "-- limits/v2/l.txt --"} {
		f := newComparedFixture(t, archive, `import "example.com/m/limits/v2"`, `import "unsafe"`, "bounds.Max", "int(unsafe.Sizeof(0))", "-- limits/v2/l.go --", limitsFile)
		const expected = "package a; import bounds \"example.com/m/limits/v2\"\n\nimport _ \"unsafe\"\n\nfunc Get() int { return bounds.Max }\n"
		f.fakeHead.checkCompiles = func(overlayPath string) (bool, error) {
			expect.DeepEqual(t, readOverlay(t, readFile(t, overlayPath)), map[string]string{"a/a.go": expected})
			return true, nil
		}
		f.fakeHead.tryEdits = func(edits []engine.Edit) ([]engine.EditResult, error) {
			expect.DeepEqual(t, edits, []engine.Edit{{Path: "a/a.go", Text: expected}})
			return []engine.EditResult{killed}, nil
		}
		expect.Elements(t, f.evaluateReverts(t, report.New(), keepAll), "a/a.go:5 Killed wrong sum")
		expect.Elements(t, f.fakeHead.calls, "compile [example.com/m/a]")
	}
}

func TestRevertKeepsAnImportThatIsNotListed(t *testing.T) {
	f := newComparedFixture(t, "-- a.go --\npackage a\n\nimport \"unsafe\"\n\nvar size = unsafe.Sizeof(1)\n", "(1)", "(2.0)")
	f.fakeHead.tryEdits = func(edits []engine.Edit) ([]engine.EditResult, error) {
		expect.Equal(t, edits[0].Text, indexSourceTexts(f.fakeBase.graph)["a.go"])
		return []engine.EditResult{killed}, nil
	}
	expect.Elements(t, f.evaluateReverts(t, report.New(), keepAll), "a.go:5 Killed wrong sum")
}

func TestOnlyKeptRevertsAreEvaluated(t *testing.T) {
	f := newComparedFixture(t, sampleModule, "x + 1", "x + 9")
	expect.Elements(t, f.evaluateReverts(t, report.New(), func(string) bool { return false }))
}

func TestRevertThatDoesNotCompileIsIgnored(t *testing.T) {
	f := newComparedFixture(t, sampleModule, "x + 1", "x + 9")
	f.fakeHead.checkCompiles = func(string) (bool, error) { return false, nil }
	expect.Elements(t, f.evaluateReverts(t, report.New(), keepAll), "a/a.go:5 Ignored the code does not compile with the change undone")
}

func TestRevertOfSeveralFilesRunsAsAnOverlay(t *testing.T) {
	f := newComparedFixture(t, sampleModule, "x + 1", "x + 9", "x + 2", "x + 8")
	f.fakeHead.checkCompiles = func(overlayPath string) (bool, error) {
		return len(readOverlay(t, readFile(t, overlayPath))) == 2, nil
	}
	f.fakeHead.tryOverlays = func(overlays []string) ([]engine.EditResult, error) {
		expect.Equal(t, len(overlays), 1)
		expected := indexSourceTexts(f.fakeBase.graph)
		maps.DeleteFunc(expected, func(name, _ string) bool { return !slices.Contains([]string{"a/a.go", "b/b.go"}, name) })
		expect.DeepEqual(t, readOverlay(t, overlays[0]), expected)
		return []engine.EditResult{killed}, nil
	}
	expect.Elements(t, f.evaluateReverts(t, report.New(), keepAll), "a/a.go:5 Killed wrong sum")

	f.fakeHead.tryOverlays = func([]string) ([]engine.EditResult, error) { return nil, errInjected }
	expectErrorIs(t, f.EvaluateReverts(t.Context(), report.New(), keepAll), errInjected)

	f.Config.TestCommand = []string{"make"}
	expect.Elements(t, f.evaluateReverts(t, report.New(), keepAll), "a/a.go:5 Ignored undoing it edits several files, which test_command does not support")
}

func TestEvaluateRevertsReturnsTheErrorOfEachStep(t *testing.T) {
	f := newComparedFixture(t, sampleModule, "x + 1", "x + 9")
	var compileErr, tryErr error
	f.fakeHead.checkCompiles = func(string) (bool, error) { return true, compileErr }
	f.fakeHead.tryEdits = func([]engine.Edit) ([]engine.EditResult, error) { return nil, tryErr }
	for _, stepErr := range []*error{&f.loadBaseErr, &compileErr, &tryErr} {
		*stepErr = errInjected
		expectErrorIs(t, f.EvaluateReverts(t.Context(), report.New(), keepAll), errInjected)
		*stepErr = nil
	}
	setTempDir(t, filepath.Join(t.TempDir(), "missing"))
	expectErrorIs(t, f.EvaluateReverts(t.Context(), report.New(), keepAll), os.ErrNotExist)
}

func TestSurvivingRevertIsExplainedByTheOtherMutantsOfItsDeclaration(t *testing.T) {
	newMutant := func(line int, result report.Result) *report.Mutant {
		return &report.Mutant{Subject: "F", Location: report.Location{Start: report.Position{Line: line}}, Result: result}
	}
	uncovered := report.Result{Status: report.NoCoverage}
	killedBy := func(test string) report.Result { return report.Result{Status: report.Killed, KilledBy: []string{test}} }
	otherSubject, otherRevert := newMutant(5, killedBy("TestA")), newMutant(5, killedBy("TestA"))
	otherSubject.Subject, otherRevert.Operator = "G", report.RevertOperator
	for name, c := range map[string]struct {
		others []*report.Mutant
		cause  report.Cause
		extend string
	}{
		"no other mutant":        {nil, report.MissingAssertion, ""},
		"unrelated mutants":      {[]*report.Mutant{otherSubject, otherRevert, newMutant(5, uncovered)}, report.NotCovered, ""},
		"uncovered last line":    {[]*report.Mutant{newMutant(6, report.Result{Status: report.NoCoverage, Extend: "TestA"})}, report.NotCovered, "TestA"},
		"uncovered outside":      {[]*report.Mutant{newMutant(4, uncovered), newMutant(7, uncovered)}, report.MissingAssertion, ""},
		"partly covered":         {[]*report.Mutant{newMutant(5, killedBy("TestA")), newMutant(6, uncovered)}, report.MissingAssertion, "TestA"},
		"first test outside":     {[]*report.Mutant{newMutant(4, killedBy("TestA")), newMutant(7, killedBy("TestB"))}, report.MissingAssertion, "TestA"},
		"overlapping test first": {[]*report.Mutant{newMutant(4, killedBy("TestA")), newMutant(5, killedBy("TestB"))}, report.MissingAssertion, "TestB"},
	} {
		m := newMutant(5, survived.Result)
		m.Location.End.Line = 6
		explainRevert(m, c.others)
		if m.Cause != c.cause || m.Extend != c.extend {
			t.Errorf("%s: cause = %q and extend = %q, expected %q and %q", name, m.Cause, m.Extend, c.cause, c.extend)
		}
	}
}
