package branch

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
)

// checkoutFixture has a project at <dir>/repo/svc, and its temporary directory at <dir>/tmp.
type checkoutFixture struct {
	*fixture
	dir string
	// committed and unversioned are what the export writes and returns, relative to the repository.
	committed, unversioned []string
	exportErr, openErr     error
	exportDir              string
	baseConfig             *config.Config
}

func newCheckoutFixture(t *testing.T, archive string) *checkoutFixture {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("creating a symbolic link needs a privilege")
	}
	f := &checkoutFixture{fixture: newFixture(t, ""), dir: mirror.Resolve(loadtest.Module(t, archive+"-- tmp/keep --\n"))}
	setTempDir(t, filepath.Join(f.dir, "tmp"))
	f.Repo, f.Commit = &gitdiff.Repo{Top: filepath.Join(f.dir, "repo"), Prefix: "svc/"}, "abc123"
	f.Config = config.Default(filepath.Join(f.dir, "repo/svc"))
	f.fakeHead.graph = loadtest.BuildGraph(t, f.Config.Root, "-- a.go --\npackage a\n-- gen/g.go --\npackage gen\n")
	return f
}

func (f *checkoutFixture) openFakeBase(t *testing.T) (project, error) {
	t.Helper()
	exportCommit := func(_ context.Context, commit, dir string) ([]string, error) {
		expect.Equal(t, commit, "abc123")
		expect.Elements(t, listTree(t, dir))
		f.exportDir = dir
		for _, name := range f.committed {
			loadtest.Write(t, dir, name, "committed")
		}
		return f.unversioned, f.exportErr
	}
	return f.openBase(t.Context(), exportCommit, func(_ context.Context, cfg *config.Config, observer engine.Observer) (project, error) {
		f.baseConfig = cfg
		observer.Phase("listing packages")
		observer.Warn("a test is flaky")
		return f.fakeBase, f.openErr
	})
}

// listTree returns each file under dir as "name: content", and each symbolic link as "name -> base name of the target".
func listTree(t *testing.T, dir string) (entries []string) {
	t.Helper()
	expect.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if target, linkErr := os.Readlink(filepath.Join(dir, name)); linkErr == nil {
			entries = append(entries, name+" -> "+filepath.Base(target))
		} else if err == nil && !entry.IsDir() {
			entries = append(entries, name+": "+strings.TrimSpace(readFile(t, filepath.Join(dir, name))))
		}
		return err
	}))
	return entries
}

func TestBaseOpensInACopyWithItsOwnStateAndLabelledPhases(t *testing.T) {
	f := newCheckoutFixture(t, "")
	base, err := f.openFakeBase(t)
	expect.NoError(t, err)
	expect.Equal(t, base, project(f.fakeBase))
	expect.Equal(t, strings.HasPrefix(f.exportDir, filepath.Join(f.dir, "tmp/thresh-base-")), true)
	expect.Equal(t, strings.HasSuffix(f.exportDir, f.Repo.Top), true)
	expect.Equal(t, f.baseConfig.Root, filepath.Join(f.exportDir, "svc"))
	expect.Equal(t, f.baseConfig.StateDir(), filepath.Join(f.dir, "repo/svc/.thresh/base"))
	expect.Elements(t, listTree(t, f.Config.StateDir()), ".gitignore: *", "base.lock: ")
	info, err := os.Stat(strings.TrimSuffix(f.exportDir, f.Repo.Top))
	expect.NoError(t, err)
	expect.Equal(t, info.Mode().Perm(), 0o700)
	expect.Elements(t, f.phases, "base version: listing packages")
	expect.Elements(t, f.warnings)
	expect.NoError(t, f.Close())
	_, err = os.Stat(strings.TrimSuffix(f.exportDir, f.Repo.Top))
	expectErrorIs(t, err, fs.ErrNotExist)
}

func TestBaseDirectoryIsStablePerProjectAndStartsEmpty(t *testing.T) {
	f := newCheckoutFixture(t, "")
	createDir := func() string {
		dir, err := f.createTempDir()
		expect.NoError(t, err)
		expect.Elements(t, listTree(t, dir))
		expect.NoError(t, f.Close())
		return dir
	}
	firstDir := createDir()
	loadtest.Write(t, firstDir, "stale", "from an interrupted run")
	expect.Equal(t, createDir(), firstDir)
	f.Config.Root += "2"
	expect.Equal(t, createDir() == firstDir, false)
}

func TestUnversionedBuildInputsAreCopiedAndTheRestIsLinked(t *testing.T) {
	f := newCheckoutFixture(t, `
-- repo/svc/gen/g.go --
generated
-- repo/svc/static/app.js --
embedded
-- repo/svc/.env --
-- repo/svc/now-ignored --
-- repo/svc/out/reports/mutation/index.html --
-- repo/node_modules/x --
`)
	f.fakeHead.graph.Own[0].EmbedFiles = []string{"static/app.js"}
	f.committed = []string{"svc/now-ignored"}
	f.unversioned = strings.Fields("svc/gen/ svc/static/app.js svc/.env svc/now-ignored svc/out/ svc/.thresh/ node_modules/ missing-submodule")
	_, err := f.openFakeBase(t)
	expect.NoError(t, err)
	defer f.Close()
	expect.Elements(t, listTree(t, f.exportDir),
		"node_modules -> node_modules", "svc/.env -> .env", "svc/gen/g.go: generated", "svc/now-ignored: committed", "svc/static/app.js: embedded")
}

func TestModulesAndWorkspaceOutsideTheRepositoryAreLinked(t *testing.T) {
	f := newCheckoutFixture(t, `
-- go.work --
use ./lib
-- lib/go.mod --
-- repo/svc/go.mod --
replace example.com/added => ../added
-- repo/added/go.mod --
-- assets/static.txt --
`)
	f.fakeHead.graph.Own[0].EmbedFiles = []string{"../../assets/static.txt"}
	f.fakeHead.graph.Tool.Env["GOWORK"] = filepath.Join(f.dir, "go.work")
	_, err := f.openFakeBase(t)
	expect.NoError(t, err)
	defer f.Close()
	expect.Elements(t, listTree(t, filepath.Dir(f.exportDir)), "go.work -> go.work", "lib -> lib")
}

func TestOnlyAFailureToListTheBaseMarksItUnusable(t *testing.T) {
	f := newCheckoutFixture(t, "")
	for stepErr, expected := range map[*error]string{&f.exportErr: "injected failure", &f.openErr: "the base version cannot be listed: injected failure"} {
		*stepErr = errInjected
		_, err := f.openFakeBase(t)
		expectErrorIs(t, err, errInjected)
		expect.Equal(t, err.Error(), expected)
		expect.NoError(t, f.Close())
		*stepErr = nil
	}
}

func TestUnversionedEntryThatCannotBeCopiedIsAnError(t *testing.T) {
	f := newCheckoutFixture(t, "-- repo/svc/gen/keep --\n")
	f.fakeHead.graph.Own[0].EmbedFiles = []string{"gen/keep"}
	f.unversioned = []string{"svc/gen/keep"}
	// The commit has a dangling link where the head version has a directory.
	_, err := f.openBase(t.Context(), func(_ context.Context, _, dir string) ([]string, error) {
		return f.unversioned, os.Symlink("missing", filepath.Join(dir, "svc"))
	}, nil)
	defer f.Close()
	expect.ErrorContains(t, err, "adding ignored files to the base version: mkdir ")
}

func TestUnusableDirectoryErrorNamesTheRemedy(t *testing.T) {
	for _, blocker := range []string{"repo/svc/.thresh", "repo/svc/.thresh/base.lock/file", "other-tmp"} {
		f := newCheckoutFixture(t, "-- "+blocker+" --\n")
		f.removeBase = func() error { return nil }
		if blocker == "other-tmp" {
			setTempDir(t, filepath.Join(f.dir, blocker))
		}
		_, err := f.openFakeBase(t)
		expect.ErrorContains(t, err, "creating a directory for the base version (set TMPDIR to choose another location): ", filepath.Join(f.dir, strings.TrimSuffix(blocker, "/file")))
		_ = f.Close() // It releases the lock, and repeats the error of an unusable TMPDIR.
	}
}
