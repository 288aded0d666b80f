package config

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// Patterns is a list of directories, files, globs and ./... patterns.
type Patterns []string

// Match reports whether a pattern covers a file or package directory, given as a slash-separated path
// relative to the root, which is ".". A pattern that covers a directory covers everything below it.
func (p Patterns) Match(relPath string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		pattern = clean(pattern)
		for at := path.Clean(relPath); ; at = path.Dir(at) {
			// "*" and "*.go" do not name the root, though a glob would take "." for a name.
			if at == "." || at == "/" {
				return pattern == "."
			}
			if at == pattern || doublestar.MatchUnvalidated(pattern, at) {
				return true
			}
		}
	})
}

// TOML reads the \b of "pkg\billing" as a backspace. No path holds one, so it is a Windows separator.
var windowsSeparators = strings.NewReplacer(`\`, "/", "\b", "/b", "\t", "/t", "\n", "/n", "\f", "/f", "\r", "/r", "\x1b", "/e")

func toSlashPath(name string) string { return windowsSeparators.Replace(strings.Trim(name, " ")) }

// clean gives a pattern its one spelling: ./pkg/... and pkg/ both become pkg.
func clean(pattern string) string {
	parts := strings.Split(path.Clean(pattern), "/")
	for i, part := range parts {
		if part == "..." {
			parts[i] = "**"
		} else {
			parts[i] = strings.ReplaceAll(part, "...", "*")
		}
	}
	if parts[len(parts)-1] == "**" {
		parts = parts[:len(parts)-1]
	}
	return path.Clean(strings.Join(parts, "/"))
}

// makeRelative rewrites a pattern that was typed in dir as a clean one from the root.
func (c *Config) makeRelative(dir, typed string) (string, error) {
	if strings.TrimSpace(typed) == "" {
		return "", fmt.Errorf("%q is empty", typed)
	}
	abs := resolve(dir, toSlashPath(typed))
	rel, err := filepath.Rel(c.Root, abs)
	if err != nil || !filepath.IsLocal(rel) {
		// The root has its links resolved, and an absolute path may come through one.
		linked, _ := filepath.EvalSymlinks(abs)
		if rel, err = filepath.Rel(c.Root, linked); err != nil || !filepath.IsLocal(rel) {
			return "", fmt.Errorf("%q is outside the project at %s", typed, c.Root)
		}
	}
	pattern := clean(filepath.ToSlash(rel))
	if !doublestar.ValidatePattern(pattern) && !holds(c.Root, pattern) {
		return "", fmt.Errorf("%q is not a valid glob; check its [ ] and { }", typed)
	}
	return pattern, nil
}

// resolveSourcePattern is relative for a pattern that must cover some Go source.
func (c *Config) resolveSourcePattern(dir, typed string) (string, error) {
	pattern, err := c.makeRelative(dir, typed)
	if err != nil || c.covers(pattern, isSource) {
		return pattern, err
	}
	if c.covers(pattern, isGo) {
		return "", fmt.Errorf("%q matches only test files, which get no mutants", typed)
	}
	return "", c.newNoMatchError(typed, pattern)
}

// resolvePackagePattern is relative for a pattern that must cover some package's directory.
func (c *Config) resolvePackagePattern(dir, typed string) (string, error) {
	pattern, err := c.makeRelative(dir, typed)
	switch {
	case err != nil:
		return "", err
	case isGo(pattern):
		return "", fmt.Errorf("%q names files, but tests run by package; name the directory", typed)
	case !c.covers(pattern, isGo):
		return "", c.newNoMatchError(typed, pattern)
	}
	return pattern, nil
}

func (c *Config) newNoMatchError(typed, pattern string) error {
	var siblings []string
	entries, _ := os.ReadDir(filepath.Join(c.Root, path.Dir(pattern)))
	for _, entry := range entries {
		if name := entry.Name(); name != path.Base(pattern) && (entry.IsDir() || isSource(name)) {
			siblings = append(siblings, name)
		}
	}
	return fmt.Errorf("%q matches no Go file%s", typed, Suggest(path.Base(pattern), siblings))
}

// Paths turns the paths of a command line into patterns. Each must cover some Go source.
func (c *Config) Paths(typed []string) (Patterns, error) {
	var patterns Patterns
	for _, one := range typed {
		pattern, err := c.resolveSourcePattern(c.Dir, one)
		if err != nil {
			return nil, exitcode.NewUsageError("%w", err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func isGo(name string) bool     { return strings.HasSuffix(name, ".go") }
func isSource(name string) bool { return isGo(name) && !strings.HasSuffix(name, "_test.go") }

// covers reports whether the pattern covers a file on disk of the expected kind.
func (c *Config) covers(pattern string, isExpected func(name string) bool) bool {
	base := pattern
	if !holds(c.Root, pattern) {
		base, _ = doublestar.SplitPattern(pattern)
	}
	found := false
	// An unreadable directory holds nothing that could be mutated.
	_ = fs.WalkDir(os.DirFS(c.Root), base, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && name != base && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && isExpected(name) && Patterns{pattern}.Match(name):
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
