// Package mirror makes disposable copies of a checkout, and puts them back as they were.
package mirror

import (
	"os"
	"path/filepath"
	"strings"
)

// Checkout is the directory of a copy that holds the mirrored files.
const Checkout = "src"

// levelsAbove reaches fixtures kept beside a project, as in ../../testdata.
const levelsAbove = 2

// Layout maps paths of the checkout to paths of a copy, and back.
type Layout struct {
	// given is the root as the caller spells it, resolved has no symlinks, and root is the one that is mirrored.
	given, resolved, root string
	// top is the git top level, or else root. base is the directory that Checkout stands for.
	top, base string
	needed    map[string]bool
}

// NewLayout lays out root together with the files and directories that builds need.
func NewLayout(root string, needed []string) (*Layout, error) {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	l := &Layout{given: filepath.Clean(root), resolved: resolved, root: resolved, needed: map[string]bool{}}
	// The kernel takes ".." from the resolved directory, and the go command from the given one. Builds win.
	for _, path := range needed {
		if !Within(l.given, path) && Resolve(l.getMirroredPath(path)) != Resolve(path) {
			l.root = l.given
			break
		}
	}
	l.top = findGitRoot(l.root)
	l.base = l.top
	for range levelsAbove {
		l.base = filepath.Dir(l.base)
	}
	for _, path := range needed {
		path = l.getMirroredPath(path)
		if filepath.VolumeName(path) != filepath.VolumeName(l.base) {
			continue // Another drive can only be named absolutely, which works from a copy too.
		}
		l.needed[path] = true
		for !Within(l.base, path) && l.base != filepath.Dir(l.base) {
			l.base = filepath.Dir(l.base)
		}
	}
	return l, nil
}

// Path returns where abs lies in the copy at dir. A path that no copy reaches is returned as it is.
func (l *Layout) Path(dir, abs string) string {
	path := l.getMirroredPath(abs)
	if !Within(l.base, path) {
		return abs
	}
	return rebase(path, l.base, filepath.Join(dir, Checkout))
}

// Origin undoes Path. It reports false for a path outside the copy in dir.
func (l *Layout) Origin(dir, path string) (string, bool) {
	checkout := filepath.Join(dir, Checkout)
	return l.getSpelledPath(rebase(path, checkout, l.base)), Within(checkout, path)
}

// getMirroredPath respells a caller's path from the mirrored root.
func (l *Layout) getMirroredPath(abs string) string {
	abs = filepath.Clean(abs)
	if Within(l.resolved, abs) && !Within(l.given, abs) {
		return rebase(abs, l.resolved, l.root)
	}
	return rebase(abs, l.given, l.root)
}

// getSpelledPath respells a mirrored path inside the root as the caller would.
func (l *Layout) getSpelledPath(path string) string {
	if Within(l.root, path) {
		return rebase(path, l.root, l.given)
	}
	return path
}

func findGitRoot(root string) string {
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return root
}

// rebase returns the path that is to the directory to what path is to the directory from.
func rebase(path, from, to string) string {
	if from == to {
		return path
	}
	rel, err := filepath.Rel(from, path)
	if err != nil {
		return path
	}
	return filepath.Join(to, rel)
}

// Within reports whether the clean path is dir or lies under it.
func Within(dir, path string) bool {
	const separator = string(filepath.Separator)
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return found && (rest == "" || strings.HasPrefix(rest, separator))
}

// Resolve follows the symlinks in as much of path as exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(Resolve(parent), filepath.Base(path))
}
