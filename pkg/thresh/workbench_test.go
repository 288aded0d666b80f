package thresh

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/report"
)

const (
	shopSource = "package shop\n\nfunc Free(total, limit int) bool {\n\treturn total >= limit\n}\n"
	// shopTest kills all of shopSource's four mutants but the boundary.
	shopTest = "package shop\n\nimport \"testing\"\n\nfunc TestFree(t *testing.T) {\n\tif !Free(80, 50) || Free(10, 50) {\n\t\tt.Fail()\n\t}\n}\n"
	// wholeStats is where floor looks.
	wholeStats = "out/reports/mutation/mutation-stats.json"
)

// workbench is a module in a temporary directory, with the streams and variables of the commands run on it.
type workbench struct {
	t              *testing.T
	root           string
	env            map[string]string
	stdout, stderr bytes.Buffer
}

// newWorkbench takes pairs of a file's name and its text.
func newWorkbench(t *testing.T, files ...string) *workbench {
	t.Helper()
	w := &workbench{t: t, root: t.TempDir(), env: map[string]string{}}
	w.writeFile("go.mod", "module example.com/m\n\ngo 1.22\n")
	for i := 0; i < len(files); i += 2 {
		w.writeFile(files[i], files[i+1])
	}
	return w
}

// options empties the streams for the next command.
func (w *workbench) options() Options {
	w.stdout.Reset()
	w.stderr.Reset()
	return Options{Cwd: w.root, Stdout: &w.stdout, Stderr: &w.stderr, Getenv: func(name string) string { return w.env[name] }}
}

func (w *workbench) writeFile(name, text string) {
	w.t.Helper()
	if err := textfile.Write(filepath.Join(w.root, name), []byte(text)); err != nil {
		w.t.Fatal(err)
	}
}

// readFile returns a file, or "" if there is none.
func (w *workbench) readFile(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.root, name))
	return string(text)
}

// writeReport writes a report on shop/shop.go with a mutant of each status, as if a run had.
func (w *workbench) writeReport(dir string, run report.Run, statuses ...Status) {
	w.t.Helper()
	r := report.New()
	r.Run = run
	file := &report.File{Language: "go", Source: shopSource}
	for i, status := range statuses {
		file.Mutants = append(file.Mutants, &Mutant{
			ID: fmt.Sprintf("%012x", i+10), Replacement: ">", Result: report.Result{Status: status},
			Location: report.Location{Start: report.Position{Line: 4, Column: 15}, End: report.Position{Line: 4, Column: 17}},
		})
	}
	r.Files["shop/shop.go"] = file
	if err := r.Write(filepath.Join(w.root, dir)); err != nil {
		w.t.Fatal(err)
	}
}

// expectExit checks an error's exit code and words, and ends the test on a wrong code.
func (w *workbench) expectExit(err error, code int, words ...string) {
	w.t.Helper()
	if ExitCode(err) != code {
		w.t.Fatalf("exit %d (%v), expected %d\n%s", ExitCode(err), err, code, &w.stderr)
	}
	w.expectContains(fmt.Sprint(err), words...)
}

func (w *workbench) expectContains(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("expected %q in:\n%s", part, text)
		}
	}
}

func (w *workbench) expectEqual(actual, expected any) {
	w.t.Helper()
	if actual, expected := fmt.Sprintf("%+v", actual), fmt.Sprintf("%+v", expected); actual != expected {
		w.t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func pointerTo[T any](value T) *T { return &value }

// expectAbsent checks that text holds none of the parts.
func (w *workbench) expectAbsent(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.t.Errorf("unexpected %q in:\n%s", part, text)
		}
	}
}

func (w *workbench) newSession() *session {
	w.t.Helper()
	s, err := beginSession(w.options())
	w.expectExit(err, 0)
	return s
}
