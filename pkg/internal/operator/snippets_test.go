package operator_test

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
)

// A layout places a snippet, TEXT, in a file. NAME is unique to the snippet, and (...) stands for snippetParameters.
const (
	asStatements  = "func NAME(...) { TEXT }"
	asCondition   = "func NAME(...) { if TEXT { use() } }"
	asDeclaration = "TEXT"
)

const snippetParameters = `(a, b int, u uint, f, g float64, s string, ok bool, fl flag, xs []int, m map[int]int, p *box, e any, err error, ch chan int)`

const snippetDeclarations = `
type box struct{ n int }
type flag bool
var use func(...any) bool
var read func() (int, error)
var audited int
func audit(int) int { return audited }
`

// findSnippetMutants returns the mutants that the named operators, separated by spaces, make of each snippet.
func findSnippetMutants(t *testing.T, operators, layout string, snippets []string) [][]*mutant.Mutant {
	t.Helper()
	var body strings.Builder
	var ends []int
	for i, snippet := range snippets {
		declaration := strings.Replace(layout, "TEXT", snippet, 1)
		body.WriteString(strings.NewReplacer("NAME", fmt.Sprint("f", i), "(...)", snippetParameters).Replace(declaration) + "\n")
		ends = append(ends, body.Len())
	}
	header := "package m\n"
	for _, importPath := range []string{"bytes", "cmp", "errors", "fmt", "log", "slices", "strings", "unsafe"} {
		if strings.Contains(body.String(), path.Base(importPath)+".") {
			header += fmt.Sprintf("import %q\n", importPath)
		}
	}
	pkg := loadtest.CheckArchive(t, "-- m.go --\n"+header+body.String()+"-- shared.go --\npackage m\n"+snippetDeclarations)
	mutants, _ := find(pkg, pkg.Files[:1], selectOperators(operators))
	grouped := make([][]*mutant.Mutant, len(snippets))
	for _, m := range mutants {
		index, _ := slices.BinarySearch(ends, m.Start-len(header)+1)
		grouped[index] = append(grouped[index], m)
	}
	return grouped
}

func selectOperators(names string) operator.Options {
	options := operator.Options{Enable: strings.Fields(names)}
	for _, op := range operator.All() {
		if !slices.Contains(options.Enable, op.Name) {
			options.Disable = append(options.Disable, op.Name)
		}
	}
	return options
}

// checkSnippets compares the formatted mutants of each snippet, joined by " | ", with the snippet's value in expected.
func checkSnippets(t *testing.T, operators, layout string, format func(*mutant.Mutant) string, expected map[string]string) {
	t.Helper()
	snippets := slices.Sorted(maps.Keys(expected))
	for i, mutants := range findSnippetMutants(t, operators, layout, snippets) {
		var texts []string
		for _, m := range mutants {
			texts = append(texts, format(m))
		}
		if actual := strings.Join(texts, " | "); actual != expected[snippets[i]] {
			t.Errorf("%.200s:\n  actual %s\nexpected %s", snippets[i], actual, expected[snippets[i]])
		}
	}
}

func getSpanText(file *load.File, span mutant.Span) string {
	return string(file.Source[span.Start:span.End])
}

func formatEdit(m *mutant.Mutant) string {
	return strings.TrimSpace(getSpanText(m.File, m.Span) + " -> " + m.Replacement)
}

func getDescription(m *mutant.Mutant) string { return m.Description }

// formatSwitches gives the helper and the type of each switch. A switch whose form needs no helper is "inline".
func formatSwitches(m *mutant.Mutant) string {
	if m.Rebuild {
		return "rebuild"
	}
	var texts []string
	for _, s := range m.Switches {
		text := s.Helper
		if text == "" {
			text = "inline"
		}
		if s.Type.Name != "" {
			text += "[" + path.Join(s.Type.Import, s.Type.Name) + "]"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "+")
}
