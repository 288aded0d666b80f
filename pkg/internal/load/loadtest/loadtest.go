// Package loadtest lays out small modules for tests.
package loadtest

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// Module writes a txtar archive to a new directory, with a go.mod for example.com/m unless it has its own.
func Module(t *testing.T, archive string) string {
	t.Helper()
	dir := t.TempDir()
	Write(t, dir, "go.mod", "module example.com/m\n\ngo 1.24\n")
	for _, file := range txtar.Parse([]byte(archive)).Files {
		Write(t, dir, file.Name, string(file.Data))
	}
	return dir
}

// Write writes one file under dir.
func Write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// Graph lists, reads and parses the project in dir.
func Graph(t *testing.T, dir string) *load.Graph {
	t.Helper()
	graph, err := load.List(t.Context(), dir, nil)
	if err == nil {
		err = graph.Read()
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range graph.Own {
		if err := graph.Parse(p.AllFiles()); err != nil {
			t.Fatal(err)
		}
	}
	return graph
}

// Typed type-checks the first package of a graph.
func Typed(t *testing.T, graph *load.Graph) (typed *load.Typed) {
	t.Helper()
	if err := graph.Check(t.Context(), graph.Own[:1], func(p *load.Typed) error { typed = p; return nil }); err != nil {
		t.Fatal(err)
	}
	return typed
}

// SkipIfShort marks a test that compiles a module, which is too slow to repeat for each of thresh's own mutants.
func SkipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("compiles a module")
	}
}
