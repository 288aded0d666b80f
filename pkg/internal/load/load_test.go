package load_test

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

const project = `
-- app/go.mod --
module example.com/app

go 1.24

require (
	example.com/idle v0.0.0
	example.com/lib v0.0.0
)

replace example.com/idle => ../idle

replace (
	example.com/lib => ../lib
)
-- app/a/a.go --
package a

import ("strings"; "example.com/app/b")

var Text = strings.Repeat("x", b.Size())
-- app/a/a_test.go --
package a_test

import (_ "embed"; _ "testing"; _ "example.com/app/a/testdata/helper"; _ "example.com/lib")

//go:embed in.txt
var in string
-- app/a/in.txt --
-- app/a/testdata/helper/helper.go --
package helper
-- app/a/testdata/helper/helper_test.go --
package helper
-- app/b/b.go --
package b

type Kind int

func Size() int { return 2 }
-- lib/go.mod --
module example.com/lib
-- lib/lib.go --
package lib
-- idle/go.mod --
module example.com/idle
`

func neededUnder(g *load.Graph, dir string) string {
	return filepath.ToSlash(strings.ReplaceAll(strings.Join(g.Needed(), " "), dir, ""))
}

func TestGraphHoldsWhatEachTestBinaryLinks(t *testing.T) {
	dir := loadtest.Module(t, project)
	g := loadtest.Graph(t, filepath.Join(dir, "app"))
	var actual strings.Builder
	for _, p := range g.Own {
		fmt.Fprint(&actual, p.Rel, ":")
		for _, file := range p.BinaryFiles() {
			fmt.Fprint(&actual, " ", file.Rel)
		}
		fmt.Fprintln(&actual, "", p.Links(g.Packages["example.com/lib"]))
	}
	if expected := "a: a/a.go a/testdata/helper/helper.go b/b.go a/a_test.go true\na/testdata/helper: a/testdata/helper/helper.go false\nb: b/b.go false\n"; actual.String() != expected {
		t.Errorf("actual:\n%swant:\n%s", &actual, expected)
	}
	needed := neededUnder(g, dir)
	if expected := "/app /app/a /app/a/in.txt /app/a/testdata/helper /app/b /app/go.mod /idle/go.mod /lib /lib/go.mod"; needed != expected {
		t.Errorf("needed %s", needed)
	}
	if typed := loadtest.Typed(t, g); typed.Types.Scope().Lookup("Text").Type().String() != "string" || len(typed.Info.Uses) != 4 {
		t.Error(typed.Types.Scope(), typed.Info.Uses)
	}
}

func TestDigestsFollowWhatIsNotAnOwnGoFile(t *testing.T) {
	dir := loadtest.Module(t, project)
	before := loadtest.Graph(t, filepath.Join(dir, "app"))
	loadtest.Write(t, dir, "app/a/in.txt", "new")
	loadtest.Write(t, dir, "lib/lib.go", "package lib // new")
	loadtest.Write(t, dir, "app/b/b.go", "package b // new")
	after := loadtest.Graph(t, filepath.Join(dir, "app"))
	for importPath, same := range map[string]bool{"example.com/app/a": false, "example.com/lib": false, "example.com/app/b": true} {
		if bytes.Equal(before.Packages[importPath].Digest, after.Packages[importPath].Digest) != same {
			t.Errorf("%s: expected same = %t", importPath, same)
		}
	}
	if files := func(g *load.Graph) []*load.File { return g.Packages["example.com/app/b"].Files }; files(before)[0].Digest == files(after)[0].Digest {
		t.Error("an edited file keeps its digest")
	}
	if err := after.Check(t.Context(), after.Own[:1], func(*load.Typed) error { return nil }); err == nil || !strings.Contains(err.Error(), "undefined: b.Size") {
		t.Error(err)
	}
}

func TestWorkspaceModulesUnderTheRootAreOwn(t *testing.T) {
	dir := loadtest.Module(t, project+"-- app/go.work --\ngo 1.24\nuse (\n.\n./nested\n../outer\n)\n"+
		"-- app/nested/go.mod --\nmodule example.com/nested\n-- app/nested/n.go --\npackage n\nimport (\"example.com/outer\"; \"example.com/app/b\")\nvar N b.Kind = outer.N\n"+
		"-- outer/go.mod --\nmodule example.com/outer\n-- outer/o.go --\npackage outer\nimport \"example.com/app/b\"\nvar N b.Kind\n")
	g := loadtest.Graph(t, filepath.Join(dir, "app"))
	nested := g.Own[len(g.Own)-1]
	if nested.Rel != "nested" || g.Packages["example.com/outer"].Own {
		t.Fatal(nested.Rel)
	}
	// outer is not ours, but imports what is.
	if err := g.Check(t.Context(), []*load.Package{nested}, func(*load.Typed) error { return nil }); err != nil {
		t.Error(err)
	}
}

func TestDigestFollowsTheLanguageVersion(t *testing.T) {
	digest := func(version string) []byte {
		return loadtest.Graph(t, loadtest.Module(t, "-- go.mod --\nmodule m\ngo "+version+"\n-- m.go --\npackage m\n")).Own[0].Digest
	}
	if bytes.Equal(digest("1.21"), digest("1.22")) {
		t.Error("the two versions give loop variables different meanings")
	}
}

func TestOnlyPackagesThatCanChangeInPlaceAreLocal(t *testing.T) {
	for name, c := range map[string]struct {
		listed gotool.Package
		local  bool
	}{
		"standard":           {gotool.Package{Standard: true, Module: &gotool.Module{}}, false},
		"of no module":       {gotool.Package{}, false},
		"downloaded":         {gotool.Package{Module: &gotool.Module{Dir: "cache"}}, false},
		"replaced by a fork": {gotool.Package{Module: &gotool.Module{Dir: "cache", Replace: &gotool.Module{Version: "v1.0.0"}}}, false},
		"replaced on disk":   {gotool.Package{Module: &gotool.Module{Dir: "lib", Replace: &gotool.Module{}}}, true},
		"vendored":           {gotool.Package{Module: &gotool.Module{}}, true},
		"main":               {gotool.Package{Module: &gotool.Module{Dir: ".", Main: true}}, true},
	} {
		if (&load.Package{Package: &c.listed}).Local() != c.local {
			t.Errorf("%s: expected local = %t", name, c.local)
		}
	}
}

func TestCodeThatDoesNotBuildIsNamed(t *testing.T) {
	for source, expected := range map[string]string{
		"import _ \"example.com/m/absent\"":         "example.com/m/absent does not build",
		"func f( {":                                 "m.go:2:9",
		"func f() { missing() }":                    "undefined: missing",
		"import \"unsafe\"; var _ = unsafe.Missing": "undefined: unsafe.Missing",
	} {
		g, err := load.List(t.Context(), loadtest.Module(t, "-- m.go --\npackage m\n"+source), nil)
		if err == nil {
			err = errors.Join(g.Read(), g.Check(t.Context(), g.Own[:1], func(*load.Typed) error { return nil }))
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestEmbeddedGoFileIsBuiltAsItIsUnlessItIsATest(t *testing.T) {
	g := loadtest.Graph(t, loadtest.Module(t, "-- a.go --\npackage m\nimport \"embed\"\n//go:embed b.go a_test.go\nvar files embed.FS\n"+
		"-- b.go --\npackage m\n-- a_test.go --\npackage m\n"))
	var actual []string
	for _, f := range g.Own[0].AllFiles() {
		actual = append(actual, fmt.Sprint(f.Rel, " ", f.IsData, f.Verbatim()))
	}
	if expected := "[a.go false false b.go true true a_test.go true false]"; fmt.Sprint(actual) != expected {
		t.Errorf("actual %v, expected %s", actual, expected)
	}
}

func TestFilesAreParsedOnceWithTheirComments(t *testing.T) {
	g := loadtest.Graph(t, loadtest.Module(t, "-- m.go --\npackage m // note\n"))
	file := g.Own[0].Files[0]
	first := file.Syntax
	if err := g.Parse(g.Own[0].Files); err != nil || file.Syntax != first || len(first.Comments) != 1 {
		t.Error(err, file.Syntax == first, first.Comments)
	}
}

func TestWorkspaceNeedsEveryModuleThatItNames(t *testing.T) {
	dir := loadtest.Module(t, "-- app/a/a.go --\npackage a\n-- app/b/b.go --\npackage b\n-- app/go.mod --\nmodule example.com/app\n"+
		"-- app/near/go.mod --\nmodule example.com/near\n-- app/near/n.go --\npackage near\n-- idle/go.mod --\nmodule example.com/idle\n")
	near := filepath.Join(dir, "app", "near")
	loadtest.Write(t, dir, "app/go.work", fmt.Sprintf("go 1.24\nuse (\n.\n../idle\n%q\n)\n", near))
	g := loadtest.Graph(t, filepath.Join(dir, "app"))
	needed := neededUnder(g, dir)
	if expected := "/app /app/a /app/b /app/go.mod /app/go.work /app/near /app/near/go.mod /idle/go.mod"; needed != expected {
		t.Errorf("needed %s", needed)
	}
	if actual := fmt.Sprint(g.Tool.OwnModules); actual != "[example.com/app example.com/near]" {
		t.Errorf("own modules %s", actual)
	}
}

func TestATypeIsTheSameThroughEveryImport(t *testing.T) {
	g := loadtest.Graph(t, loadtest.Module(t, "-- m.go --\npackage m\nimport (\"bufio\"; \"io\")\nvar _ func(io.Reader) *bufio.Reader = bufio.NewReader\nvar _ = io.EOF\n"))
	if imports := loadtest.Typed(t, g).Types.Imports(); len(imports) != 2 {
		t.Error(imports)
	}
}

func TestEmbeddedGoFileKnowsWhetherAPatternSelectsIt(t *testing.T) {
	graph := loadtest.Graph(t, loadtest.Module(t, `
-- m.go --
package m

import "embed"

//go:embed named.go glob_*.go all:sub
var files embed.FS
-- named.go --
package m
-- glob_a.go --
package m
-- sub/s.go --
package sub
`))
	var actual []string
	for _, pkg := range graph.Own {
		for _, file := range pkg.Files {
			actual = append(actual, fmt.Sprint(file.Rel, " ", file.IsData, file.IsDataByPattern))
		}
	}
	expect.Elements(t, actual, "glob_a.go true true", "m.go false false", "named.go true false", "sub/s.go true true")
}
