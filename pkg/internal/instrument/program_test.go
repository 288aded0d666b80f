package instrument_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/internal/instrument"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

type instrumented struct {
	*instrument.Program
	graph   *load.Graph
	mutants []*mutant.Mutant
}

func instrumentModule(t *testing.T, archive string) instrumented {
	t.Helper()
	graph := loadtest.Graph(t, loadtest.Module(t, archive))
	pkg := loadtest.Typed(t, graph)
	mutants := operator.Find(pkg, pkg.Files, operator.Options{Keep: func(m *mutant.Mutant) bool { return m.Ignored == "" }, Suites: graph.Own})
	program, err := instrument.New(graph, mutants, func(path string) string { return filepath.ToSlash(strings.TrimPrefix(path, graph.Root)) })
	if err != nil {
		t.Fatal(err)
	}
	return instrumented{program, graph, mutants}
}

// text returns the module's own files as they are compiled.
func (m instrumented) text(t *testing.T, switches bool) (all string) {
	t.Helper()
	texts := m.GetOverlay(m.graph.Own, switches)
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		if !strings.Contains(path, "threshprobe") {
			all += fmt.Sprintf("-- %s --\n%s", path, texts[path])
		}
	}
	return all
}

func TestInstrumentedTextOfTheSampleModule(t *testing.T) {
	archive, err := os.ReadFile("testdata/module.txtar")
	if err != nil {
		t.Fatal(err)
	}
	golden.Check(t, "instrumented.golden", instrumentModule(t, string(archive)).text(t, true))
}

func TestCompileErrorCostsTheSwitchesOnItsLineOrElseInItsFile(t *testing.T) {
	m := instrumentModule(t, "-- a.go --\npackage m\nfunc A(n int) { _ = n < n }\nfunc B(n int) { _ = n + n }\n-- b.go --\npackage m\nfunc C(n int) { _ = n + n }\n")
	for _, step := range []struct {
		output, rebuilt string
		demotes         bool
	}{
		{"no space left on device\nother.go:2:1: wrong", "", false},
		{"# m\n./a.go:2:9: wrong", "AA", true},
		{"a.go:2: wrong", "AAB", true},
		{"a.go:2: wrong", "AAB", false},
	} {
		demoted, rebuilt := m.DemoteFromErrors(step.output), ""
		for _, mutant := range m.mutants {
			if m.IsDemoted(mutant) {
				rebuilt += mutant.Subject
			}
		}
		if demoted != step.demotes || rebuilt != step.rebuilt {
			t.Errorf("after %q: %t, %q", step.output, demoted, rebuilt)
		}
	}
	if strings.Count(m.text(t, true), ".Enter(") != 1 || strings.Contains(m.text(t, false), ".Enter(") {
		t.Error("a switch is left in:", m.text(t, true))
	}
}

func TestMutantOfAConstantBelongsToTheFunctionsThatUseIt(t *testing.T) {
	m := instrumentModule(t, "-- m.go --\npackage m\nconst limit = 5\nfunc A() { print(limit, limit) }\nfunc B() {}\nfunc C() { print(limit) }\n")
	file := m.graph.Own[0].Files[0]
	if actual := instrument.ListFunctionKeys(m.mutants[0])[1:]; !slices.Equal(actual, []uint16{syntax.GetKey(file, file.Syntax.Decls[1]), syntax.GetKey(file, file.Syntax.Decls[3])}) {
		t.Error(actual)
	}
}
