package operator_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
)

func listOptInNames() (names []string) {
	for _, op := range operator.All() {
		if op.OptIn {
			names = append(names, op.Name)
		}
	}
	return names
}

func find(pkg *load.Typed, files []*load.File, options operator.Options) (mutants []*mutant.Mutant, warnings []string) {
	options.LoggingCalls = []string{"example.com/m.audit"}
	options.Suites = pkg.Graph.Own
	options.Warn = func(text string) { warnings = append(warnings, text) }
	return operator.Find(pkg, files, options), warnings
}

func describe(m *mutant.Mutant) string {
	line := fmt.Sprintf("%s:%d %s %s %s: %q -> %q (%s)", m.File.Rel, m.File.Token.Line(m.File.Token.Pos(m.Start)), m.ID, m.Subject, m.Operator,
		getSpanText(m.File, m.Span), m.Replacement, m.Description)
	for _, note := range []struct {
		applies bool
		text    string
	}{
		{m.Rebuild, "rebuild"}, {m.Effects, "effects"}, {m.ErrorGuard, "guard"}, {!m.InFunction, "global"},
		{m.Ignored != "", m.Ignored}, {m.MissingInput != "", m.MissingInput},
	} {
		if note.applies {
			line += " [" + note.text + "]"
		}
	}
	forms := strings.Fields("statement either force observe flip logic compare compute constant")
	for _, s := range m.Switches {
		if !m.Rebuild {
			line += "\n\t" + strings.Join(strings.Fields(fmt.Sprintf("%s %s %q %s alt=%q peek=%q slot=%d %t %t %s %s",
				forms[s.Form], s.Helper, getSpanText(s.File, s.Span), getSpanText(s.File, s.Operator), s.Alt, s.Peek, s.Slot, s.Value, s.InHeader, s.Type.Import, s.Type.Name)), " ")
		}
	}
	return line + "\n"
}

func checkSampleModule(t *testing.T) *load.Typed {
	t.Helper()
	archive, err := os.ReadFile("testdata/module.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return loadtest.CheckArchive(t, string(archive))
}

func TestMutantsOfTheSampleModuleAreAsListed(t *testing.T) {
	pkg := checkSampleModule(t)
	isOptIn := func(f *load.File) bool { return f.Rel == "optin.go" }
	mutants, warnings := find(pkg, slices.DeleteFunc(slices.Clone(pkg.Files), isOptIn), operator.Options{})
	more, _ := find(pkg, pkg.Files[slices.IndexFunc(pkg.Files, isOptIn):][:1], operator.Options{Enable: listOptInNames(), Disable: []string{"statement_removal"}})
	var actual strings.Builder
	for _, m := range slices.Concat(mutants, more) {
		actual.WriteString(describe(m))
	}
	actual.WriteString(strings.Join(warnings, "\n") + "\n")
	golden.Check(t, "mutants.golden", actual.String())
}

func TestMutantsHaveDistinctIDsByWhichTheyCanBeFiltered(t *testing.T) {
	pkg, isTaken := checkSampleModule(t), map[string]bool{}
	all, _ := find(pkg, pkg.Files, operator.Options{Enable: listOptInNames()})
	for _, m := range all {
		if isTaken[m.ID] {
			t.Errorf("the id is taken: %s", describe(m))
		}
		isTaken[m.ID] = true
	}
	if kept, _ := find(pkg, pkg.Files, operator.Options{Enable: listOptInNames(), Keep: func(m *mutant.Mutant) bool { return m.ID == all[3].ID }}); len(kept) != 1 {
		t.Errorf("kept %d", len(kept))
	}
}

func TestTracePeeksAtNoRightOperandUnderTheRaceDetector(t *testing.T) {
	pkg := checkSampleModule(t)
	mutants, _ := find(pkg, pkg.Files, operator.Options{Race: true})
	for _, m := range mutants {
		if len(m.Switches) == 1 && m.Switches[0].Form == mutant.Logic && m.Switches[0].Peek != "" {
			t.Error(describe(m))
		}
	}
}

// check type-checks the package with m applied.
func check(pkg *load.Typed, m *mutant.Mutant) error {
	edited, err := parser.ParseFile(pkg.Graph.Fset, m.File.Path, m.Apply(), parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	files := []*ast.File{edited}
	for _, file := range pkg.Files {
		if file != m.File {
			files = append(files, file.Syntax)
		}
	}
	_, err = pkg.Config.Check(pkg.ImportPath, pkg.Graph.Fset, files, nil)
	return err
}

func TestIDsSurviveUnrelatedEdits(t *testing.T) {
	ids := func(source string) (ids []string) {
		pkg := loadtest.CheckArchive(t, "-- m.go --\npackage m\n"+source)
		mutants, _ := find(pkg, pkg.Files, operator.Options{})
		for _, m := range mutants {
			ids = append(ids, m.ID)
		}
		return ids
	}
	before := ids("func F(n int) int {\nn += 2\nn += 2\nreturn n * n\n}")
	after := ids("func G(n int) { n += 2 }\n\n// F has a comment.\nfunc F(n int) int {\nn--\nif n > 5 {\n\tn  +=  2 // twice\n}\nn += /* again */ 2\r\nreturn n*n\n}")
	for _, id := range before {
		if !slices.Contains(after, id) {
			t.Errorf("%s is gone", id)
		}
	}
	if len(before) != 10 {
		t.Errorf("%d mutants", len(before))
	}
}
