package branch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
)

type (
	// exportFunc is gitdiff.Repo.Export.
	exportFunc func(ctx context.Context, commit, dir string) (unversioned []string, err error)
	openFunc   func(ctx context.Context, cfg *config.Config, observer engine.Observer) (project, error)
)

// openBase exports the base commit to a temporary directory, and opens it with the head's config.
func (c *Comparison) openBase(ctx context.Context, exportCommit exportFunc, openProject openFunc) (project, error) {
	tempDir, err := c.createTempDir()
	if err != nil {
		return nil, fmt.Errorf("creating a directory for the base version (set TMPDIR to choose another location): %w", err)
	}
	// The whole path is kept, so that relative paths that leave the repository can be served too.
	mapPath := func(path string) string { return filepath.Join(tempDir, path[len(filepath.VolumeName(path)):]) }
	top := filepath.Clean(c.Repo.Top)
	if err := os.MkdirAll(mapPath(top), 0o700); err != nil {
		return nil, err
	}
	unversioned, err := exportCommit(ctx, c.Commit, mapPath(top))
	if err != nil {
		return nil, err
	}
	if err := c.addUnversioned(top, unversioned, mapPath); err != nil {
		return nil, fmt.Errorf("adding ignored files to the base version: %w", err)
	}
	cfg := *c.Config
	cfg.Root, cfg.StateDirOverride = mapPath(filepath.Join(top, c.Repo.Prefix)), filepath.Join(c.Config.StateDir(), "base")
	base, err := openProject(ctx, &cfg, baseObserver{c.Observer})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBaseUnusable, err)
	}
	return base, nil
}

// createTempDir returns the same path in each run, because Go's build cache is keyed on it. A lock gives it to one run at a time.
func (c *Comparison) createTempDir() (string, error) {
	if err := c.Config.MakeStateDir(); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(c.Config.StateDir(), "base.lock")).Lock()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Append(nil, os.Getuid(), c.Config.Root))
	dir := filepath.Join(mirror.Resolve(os.TempDir()), fmt.Sprintf("thresh-base-%x", digest[:4]))
	c.removeBase = func() error {
		defer unlock()
		return os.RemoveAll(dir)
	}
	return dir, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
}

// addUnversioned gives the base version what git does not hold: submodules, ignored files, and the workspace and
// modules outside the repository. What a build needs is copied, since go:embed refuses links. The rest is linked.
func (c *Comparison) addUnversioned(top string, unversioned []string, mapPath func(string) string) error {
	needed := c.head.GetGraph().Needed()
	var problems []error
	for _, name := range unversioned {
		path := filepath.Join(top, name)
		isNeeded := slices.ContainsFunc(needed, func(neededPath string) bool { return mirror.Within(path, neededPath) })
		if filepath.Base(path) != filepath.Base(c.Config.StateDir()) && !mirror.Within(path, c.Config.Out) {
			problems = append(problems, addEntry(path, mapPath(path), isNeeded))
		}
	}
	for _, path := range needed {
		if filepath.Base(path) == "go.mod" && !mirror.Within(filepath.Dir(path), top) {
			path = filepath.Dir(path)
		} else if !strings.HasSuffix(path, ".work") {
			continue
		}
		if !mirror.Within(top, path) {
			problems = append(problems, addEntry(path, mapPath(path), false))
		}
	}
	return errors.Join(problems...)
}

// addEntry links or copies source to target, unless source is missing or target exists.
func addEntry(source, target string, mustCopy bool) error {
	info, err := os.Stat(source)
	if _, targetErr := os.Lstat(target); err != nil || !errors.Is(targetErr, fs.ErrNotExist) {
		return nil //nolint:nilerr // A dangling link or an uninitialized submodule is missing in both versions.
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	switch {
	case !mustCopy:
		return os.Symlink(source, target)
	case info.IsDir():
		return os.CopyFS(target, os.DirFS(source))
	}
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return os.WriteFile(target, content, info.Mode())
}

// baseObserver labels the phases of the base version, and drops its warnings, which are about code that is gone
// or that the head version warns of too.
type baseObserver struct{ engine.Observer }

func (o baseObserver) Phase(text string) { o.Observer.Phase("base version: " + text) }

func (baseObserver) Warn(string) {}
