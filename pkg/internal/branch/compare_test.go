// These tests start git and go. In an external package they run last, so a mutation run need not replay them before the others.
package branch_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/branch"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gate"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
)

type silentObserver struct{}

func (silentObserver) Phase(string)      {}
func (silentObserver) Progress(int, int) {}
func (silentObserver) Warn(string)       {}

// commitModule returns the options that compare a real repository with its only commit.
func commitModule(t *testing.T) branch.Options {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root := mirror.Resolve(loadtest.Module(t, "-- a.go --\npackage a\n\nvar x = 1\n"))
	runGit := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "git", args...)
		command.Dir = root
		output, err := command.Output()
		expect.NoError(t, err)
		return string(output)
	}
	runGit("init", "--quiet", "--template=")
	runGit("add", ".")
	// A tree serves as the commit, and needs no author.
	tree := runGit("write-tree")
	return branch.Options{Config: config.Default(root), Observer: silentObserver{}, Repo: &gitdiff.Repo{Top: root}, Commit: strings.TrimSpace(tree)}
}

func TestUnchangedCheckoutOpensNoProject(t *testing.T) {
	c, err := branch.Compare(t.Context(), commitModule(t))
	expect.NoError(t, err)
	expect.Equal(t, c.Head, nil)
	files, unchecked, err := c.ListChangedCode()
	expect.NoError(t, err)
	expect.Equal(t, len(files)+len(unchecked), 0)
	touchesTests, err := c.AnalyzeTests()
	expect.NoError(t, err)
	expect.Equal(t, touchesTests, false)
	expect.NoError(t, c.Close())
}

func TestEditedCheckoutIsComparedWithTheExportedCommit(t *testing.T) {
	options := commitModule(t)
	loadtest.Write(t, options.Config.Root, "a.go", "package a\n\nvar renamed = 1\n\nvar added = 2\n")
	c, err := branch.Compare(t.Context(), options)
	expect.NoError(t, err)
	defer c.Close()
	files, _, err := c.ListChangedCode()
	expect.NoError(t, err)
	expect.DeepEqual(t, files, gate.Files{"a.go": {Lines: []int{5}}})
}

func TestOpenHeadIsReusedAndAnExportFailureIsReturned(t *testing.T) {
	options := commitModule(t)
	options.Head, options.Config.StateDirOverride = &engine.Project{}, filepath.Join(options.Config.Root, "go.mod", "state")
	loadtest.Write(t, options.Config.Root, "a.go", "package a\n")
	loadtest.Write(t, options.Config.Root, "go.mod", "invalid, so that opening the head would fail\n")
	_, err := branch.Compare(t.Context(), options)
	expect.ErrorContains(t, err, "creating a directory for the base version")
}

func TestCompareReturnsTheErrorOfGit(t *testing.T) {
	_, err := branch.Compare(t.Context(), branch.Options{Repo: &gitdiff.Repo{Top: filepath.Join(t.TempDir(), "missing")}})
	expect.ErrorContains(t, err)
}

func TestChangedPackageThatDoesNotCompileIsAnError(t *testing.T) {
	for name, c := range map[string]struct{ path, source, expected string }{
		"syntax error":             {"a.go", "package a\n\nvar x = 1 +\n", "a.go:3:13: expected operand"},
		"type error":               {"a.go", "package a\n\nvar x = missing\n", "undefined: missing"},
		"only deleted lines":       {"a.go", "\nvar x = 1\n", "expected 'package'"},
		"invalid build constraint": {"b/b.go", "//go:build &&\n\npackage b\n", "parsing //go:build line"},
		"test file":                {"a_test.go", "package a\n\nfunc Test(\n", "a_test.go:3:12: expected ')'"},
	} {
		t.Run(name, func(t *testing.T) {
			options := commitModule(t)
			loadtest.Write(t, options.Config.Root, c.path, c.source)
			_, err := branch.Compare(t.Context(), options)
			expect.ErrorContains(t, err, "does not build", c.expected)
		})
	}
}
