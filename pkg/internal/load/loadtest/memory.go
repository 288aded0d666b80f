package loadtest

import (
	"cmp"
	"crypto/sha256"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
)

// BuildGraph returns the graph of the Go files in a txtar archive, as if they were the module example.com/m at root.
// It reads no file and starts no process.
func BuildGraph(t *testing.T, root, archive string) *load.Graph {
	t.Helper()
	module := &gotool.Module{Path: "example.com/m", Dir: root, GoMod: filepath.Join(root, "go.mod"), Main: true}
	cacheDir, _ := os.UserCacheDir()
	tool := &gotool.Tool{Dir: root, Env: map[string]string{
		"GOARCH": runtime.GOARCH, "GOVERSION": runtime.Version(), "GOCACHE": cmp.Or(os.Getenv("GOCACHE"), filepath.Join(cacheDir, "go-build")),
	}}
	graph := &load.Graph{Root: root, Tool: tool, Fset: token.NewFileSet(), Packages: map[string]*load.Package{}}
	entries := txtar.Parse([]byte(archive)).Files
	slices.SortFunc(entries, func(a, b txtar.File) int { return strings.Compare(a.Name, b.Name) })
	for _, entry := range entries {
		if path.Ext(entry.Name) != ".go" {
			continue
		}
		dir := path.Dir(entry.Name)
		importPath := path.Join(module.Path, dir)
		if graph.Packages[importPath] == nil {
			listed := &gotool.Package{ImportPath: importPath, Dir: filepath.Join(root, dir), Module: module}
			graph.Packages[importPath] = &load.Package{Package: listed, Own: true, Rel: dir}
		}
		file := &load.File{
			Package: graph.Packages[importPath], Path: filepath.Join(root, entry.Name), Rel: entry.Name, Source: entry.Data, Digest: sha256.Sum256(entry.Data),
		}
		if err := graph.Parse([]*load.File{file}); err != nil {
			t.Fatal(err)
		}
		addToPackage(file)
	}
	graph.IndexOwn()
	return graph
}

// CheckArchive type-checks the first package of BuildGraph. It starts no process once Go's build cache has the standard packages.
func CheckArchive(t *testing.T, archive string) *load.Typed {
	t.Helper()
	return Typed(t, BuildGraph(t, os.TempDir(), archive))
}

func addToPackage(file *load.File) {
	pkg, packageName := file.Package, file.Syntax.Name.Name
	pkg.Name = strings.TrimSuffix(packageName, "_test")
	files, imports := &pkg.Files, &pkg.Imports
	if pkg.Name != packageName {
		files, imports = &pkg.Tests, &pkg.XTestImports
	} else if file.IsTest() {
		files, imports = &pkg.Tests, &pkg.TestImports
	}
	index := len(*files)
	if imports == &pkg.TestImports { // Internal tests come first.
		index, pkg.TestGoFiles = len(pkg.TestGoFiles), append(pkg.TestGoFiles, path.Base(file.Rel))
	}
	*files = slices.Insert(*files, index, file)
	for _, spec := range file.Syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		*imports = append(*imports, importPath)
	}
}
