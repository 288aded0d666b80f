package load

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
)

func TestExportsKeyCoversTheToolchainItsFlagsAndTheImportedSources(t *testing.T) {
	newGraph := func() *Graph {
		g := &Graph{Tool: &gotool.Tool{Env: map[string]string{}}, Packages: map[string]*Package{}}
		for importPath, imports := range map[string][]string{"a": {"b"}, "b": nil, "other": nil} {
			g.Packages[importPath] = &Package{Package: &gotool.Package{ImportPath: importPath, Imports: imports}}
		}
		return g
	}
	original := newGraph().computeExportsKey([]string{"a"})
	isChangedBy := func(change func(*Graph)) bool {
		g := newGraph()
		change(g)
		return g.computeExportsKey([]string{"a"}) != original
	}
	for _, name := range []string{"GOROOT", "GOVERSION", "GOOS", "GOARCH", "GOEXPERIMENT", "CGO_ENABLED", "GOPROXY"} {
		expect.Equal(t, isChangedBy(func(g *Graph) { g.Tool.Env[name] = "other" }), name != "GOPROXY")
	}
	expect.Equal(t, isChangedBy(func(g *Graph) { g.Tool.Flags.Build = []string{"-race"} }), true)
	expect.Equal(t, isChangedBy(func(g *Graph) { g.Packages["b"].Dir = "vendor/b" }), true)
	expect.Equal(t, isChangedBy(func(g *Graph) { g.Packages["b"].Digest = []byte{1} }), true)
	expect.Equal(t, isChangedBy(func(g *Graph) { g.Packages["other"].Digest = []byte{1} }), false)
	expect.Equal(t, newGraph().computeExportsKey([]string{"a", "b"}) != original, true)
}

func TestCachedExportsNeedEveryFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	expect.NoError(t, os.WriteFile(path, nil, 0o600))
	expect.Equal(t, allFilesExist(map[string]string{"a": path}), true)
	expect.Equal(t, allFilesExist(map[string]string{"a": path, "b": path + ".missing"}), false)
}
