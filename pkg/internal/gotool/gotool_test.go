package gotool_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

func newTool(t *testing.T, archive string) *gotool.Tool {
	t.Helper()
	return must(gotool.New(t.Context(), loadtest.Module(t, archive), nil))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const oneFunction = "-- m.go --\npackage m\n\nfunc F() int { return 1 }\n"

func TestPackagesOfOneNameGetABinaryEach(t *testing.T) {
	loadtest.SkipIfShort(t)
	var archive string
	paths := []string{"a/util", "b/Util", "c/util/v2", "other"}
	for i, dir := range paths {
		archive += fmt.Sprintf("-- %s/x_test.go --\npackage x\n\nfunc init() { println(%q) }\n", dir, dir)
		paths[i] = "example.com/m/" + dir
	}
	binaries := must(newTool(t, archive).BuildTests(t.Context(), "", t.TempDir(), paths))
	for _, path := range paths {
		output := must(exec.CommandContext(t.Context(), binaries[path]).CombinedOutput())
		if own := strings.TrimPrefix(path, "example.com/m/"); !strings.HasPrefix(string(output), own+"\n") {
			t.Errorf("the binary of %s printed %q", path, output)
		}
	}
}

func TestErrorInAnOverlayNamesTheProjectsFile(t *testing.T) {
	tool := newTool(t, "-- sub/m.go --\npackage m\n-- sub/m_test.go --\npackage m\n")
	overlay := must(tool.WriteOverlay(t.TempDir(), map[string][]byte{filepath.Join(tool.Dir, "sub", "m.go"): []byte("package m\n\nvar _ = missing\n")}))
	_, err := tool.BuildTests(t.Context(), overlay, t.TempDir(), []string{"example.com/m/sub"})
	var failure *gotool.Failure
	if !errors.As(err, &failure) || !strings.Contains(failure.Output, "\n"+filepath.Join("sub", "m.go")+":3:9: undefined: missing") {
		t.Error(err)
	}
}

func TestAssemblyFollowsTheCodeButNotItsPosition(t *testing.T) {
	tool := newTool(t, oneFunction)
	assembly := func(source string) []byte {
		overlay := must(tool.WriteOverlay(t.TempDir(), map[string][]byte{filepath.Join(tool.Dir, "m.go"): []byte(source)}))
		return must(tool.Assembly(t.Context(), overlay, "example.com/m"))
	}
	base := assembly("package m\nfunc F() int { return 2 }")
	if !bytes.Equal(base, assembly("package m\n\n\nfunc F() int { return 1 + 1 }")) || bytes.Equal(base, assembly("package m\nfunc F() int { return 3 }")) {
		t.Errorf("%s", base)
	}
}

func TestListHasDependenciesAndWhatTestsEmbed(t *testing.T) {
	tool := newTool(t, `
-- a/a_test.go --
package a

import _ "embed"

//go:embed a.txt
var text string
-- a/a.txt --
-- b/b_test.go --
package b_test

import _ "embed"

//go:embed b.txt
var text string
-- b/b.txt --
-- c/c.go --
package c

import _ "unsafe"
`)
	var actual []string
	for _, p := range must(tool.List(t.Context(), []string{"./..."})) {
		actual = append(actual, fmt.Sprintf("%s %v %v", p.Name, p.TestEmbedFiles, p.XTestEmbedFiles))
	}
	if expected := []string{"a [a.txt] []", "b [] [b.txt]", "unsafe [] []", "c [] []"}; !slices.Equal(actual, expected) {
		t.Errorf("%q", actual)
	}
}

func TestExportsFailWithTheCompilersWords(t *testing.T) {
	tool := newTool(t, oneFunction+"-- bad/bad.go --\npackage bad\n\nvar _ = missing\n")
	if files := must(tool.Exports(t.Context(), []string{"example.com/m"})); !filepath.IsAbs(files["example.com/m"]) {
		t.Error(files)
	}
	if _, err := tool.Exports(t.Context(), []string{"example.com/m/bad"}); err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Error(err)
	}
}

func TestCopyOfAWorkspaceListsItsOwnModules(t *testing.T) {
	const workspace = "-- go.work --\ngo 1.24\n\nuse ./lib\n-- lib/go.mod --\nmodule example.com/lib\n-- lib/lib.go --\npackage lib\n"
	t.Setenv("GOWORK", "")
	tool, elsewhere := newTool(t, workspace), loadtest.Module(t, workspace)
	t.Setenv("GOWORK", tool.Workspace())
	copied := tool.InCopy(func(path string) string { return strings.Replace(path, tool.Dir, elsewhere, 1) }, t.TempDir())
	if listed := must(copied.List(t.Context(), []string{"example.com/lib"})); listed[0].Dir != filepath.Join(elsewhere, "lib") {
		t.Error(listed[0])
	}
	if t.Setenv("GOWORK", "off"); newTool(t, workspace).Workspace() != "" {
		t.Error("GOWORK=off is taken for a path")
	}
}

func TestModFlagNeverRewritesModuleFiles(t *testing.T) {
	const incomplete = "module example.com/m\n\ngo 1.24\n\nreplace example.com/lib => ./lib\n"
	for goflags, modName := range map[string]string{"-mod=mod": "go.mod", "-modfile=other.mod --mod=mod": "other.mod"} {
		dir := loadtest.Module(t, "-- go.mod --\n"+incomplete+"-- other.mod --\n"+incomplete+
			"-- m.go --\npackage m\n\nimport _ \"example.com/lib\"\n-- lib/go.mod --\nmodule example.com/lib\n-- lib/lib.go --\npackage lib\n")
		t.Setenv("GOFLAGS", goflags)
		tool := must(gotool.New(t.Context(), dir, nil))
		for _, tool := range []*gotool.Tool{tool, tool.InCopy(filepath.Clean, t.TempDir())} {
			packages := must(tool.List(t.Context(), []string{"."}))
			if len(packages) != 2 || packages[0].Error != nil || packages[1].Module.GoMod != filepath.Join(dir, modName) {
				t.Errorf("%s: listed %+v", goflags, packages[len(packages)-1])
			}
			must(tool.Exports(t.Context(), []string{"example.com/lib"}))
		}
		sumPaths := must(filepath.Glob(filepath.Join(dir, "*.sum")))
		if actual := string(must(os.ReadFile(filepath.Join(dir, modName)))); actual != incomplete || len(sumPaths) > 0 {
			t.Errorf("%s: %s is now %q, beside %q", goflags, modName, actual, sumPaths)
		}
	}
}

func TestOverlayBuildsWithoutAHomeDirectory(t *testing.T) {
	t.Setenv("GOCACHE", newTool(t, oneFunction).Env["GOCACHE"])
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "GOPATH", "GOMODCACHE"} {
		t.Setenv(name, "")
	}
	tool := newTool(t, oneFunction).InCopy(filepath.Clean, t.TempDir())
	overlay := must(tool.WriteOverlay(t.TempDir(), map[string][]byte{filepath.Join(tool.Dir, "m.go"): []byte("package m\n")}))
	if _, err := tool.Assembly(t.Context(), overlay, "example.com/m"); err != nil {
		t.Error(err)
	}
}

func TestEndedContextGivesItsCause(t *testing.T) {
	tool, cause := newTool(t, oneFunction), errors.New("out of time")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	if _, err := tool.List(ctx, []string{"."}); !errors.Is(err, cause) {
		t.Error(err)
	}
}
