package load

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
)

func TestOnlyUnknownNonstandardImportsOfOwnTestsAreListedAgain(t *testing.T) {
	goroot := t.TempDir()
	expect.NoError(t, os.MkdirAll(filepath.Join(goroot, "src", "testing"), 0o700))
	graph := &Graph{Tool: &gotool.Tool{Env: map[string]string{"GOROOT": goroot}}, Packages: map[string]*Package{
		"own":        {Own: true, Package: &gotool.Package{TestImports: []string{"dependency", "testing", "a"}, XTestImports: []string{"a", "b"}}},
		"dependency": {Package: &gotool.Package{TestImports: []string{"c"}}},
	}}
	expect.Elements(t, graph.findUnlistedTestImports(), "a", "b")
}

func TestOnlyAPackageOfAMainModuleUnderTheRootIsOwn(t *testing.T) {
	root := t.TempDir()
	graph := &Graph{Root: root, Packages: map[string]*Package{}}
	graph.add(&gotool.Package{ImportPath: "main", Dir: root, Module: &gotool.Module{Main: true}}, true)
	graph.add(&gotool.Package{ImportPath: "main", Dir: root}, false) // A second listing does not replace the first.
	graph.add(&gotool.Package{ImportPath: "replaced", Dir: root, Module: &gotool.Module{}}, false)
	graph.add(&gotool.Package{ImportPath: "standard", Dir: root}, false)
	expect.Elements(t, []bool{graph.isOwn("main"), graph.isOwn("replaced"), graph.isOwn("standard")}, true, false, false)
}

func TestImportCycleAndStandardPackagesEndTheSearchForImports(t *testing.T) {
	cyclic := &Package{Package: &gotool.Package{ImportPath: "cyclic", Imports: []string{"cyclic", "fmt"}}}
	graph := &Graph{Packages: map[string]*Package{"cyclic": cyclic, "fmt": {Package: &gotool.Package{Standard: true}}}}
	expect.Elements(t, graph.collectImported([]string{"cyclic"}), cyclic)
}

func TestUnreadableWorkspaceIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "go.work")
	tool := &gotool.Tool{Dir: filepath.Dir(path), Env: map[string]string{"GOWORK": path}}
	_, err := listPatterns(tool)
	expect.ErrorContains(t, err, path)

	expect.NoError(t, os.WriteFile(path, []byte("use (\n"), 0o600))
	_, err = listPatterns(tool)
	expect.ErrorContains(t, err, path)
	expect.Elements(t, findLocalModules(path))

	expect.NoError(t, os.WriteFile(path, []byte("use ./inside\nuse ../outside\n"), 0o600))
	patterns, err := listPatterns(tool)
	expect.NoError(t, err)
	expect.Elements(t, patterns, "./inside/...")
}

func TestMissingFileOfALocalPackageIsAnError(t *testing.T) {
	dir := t.TempDir()
	listed := &gotool.Package{Dir: dir, Module: &gotool.Module{Main: true, Dir: dir}}
	expect.ErrorContains(t, (&Package{Package: listed, Files: []*File{{Path: filepath.Join(dir, "absent.go")}}}).read(), "absent.go")

	listed.SFiles = []string{"absent.s"}
	expect.ErrorContains(t, (&Package{Package: listed}).read(), "absent.s")

	listed.Module.Main = false // The version stands for the files of a module in the cache.
	expect.NoError(t, (&Package{Package: listed}).read())
}

func TestPackageIsCheckedFromSourceOnlyIfItDependsOnAnOwnOne(t *testing.T) {
	graph := &Graph{Packages: map[string]*Package{
		"own":      {Own: true, Package: &gotool.Package{Imports: []string{"C", "fmt", "external"}}},
		"importer": {Package: &gotool.Package{Imports: []string{"own", "external"}}},
		"external": {Package: &gotool.Package{}},
		"fmt":      {Package: &gotool.Package{Standard: true}},
	}}
	c := &checker{graph: graph, isFromSource: map[*Package]bool{}}
	var added []*Package
	var actual []bool
	for _, importPath := range []string{"importer", "own", "external", "fmt"} {
		actual = append(actual, c.plan(graph.Packages[importPath], &added))
	}
	expect.Elements(t, actual, true, true, false, false)
	expect.Equal(t, len(added), 3)
	expect.Equal(t, slices.Contains(added, graph.Packages["fmt"]), false)
}
