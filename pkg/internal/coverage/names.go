package coverage

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// matchNames maps the names in a coverage file to the sources that they stand for.
func matchNames(names []string, root string, sources []string) map[string]string {
	known := listSpellings(root, sources)
	moved := findRecordedRoot(names, root)
	matched := map[string]string{}
	for _, name := range names {
		if source, ok := known[strings.TrimPrefix(normalizePath(name), moved)]; ok {
			matched[name] = source
		}
	}
	return matched
}

func normalizePath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// listSpellings maps to each source its import path, and its path from the root and from every directory above it.
func listSpellings(root string, sources []string) map[string]string {
	known := map[string]string{}
	for _, prefix := range append(listSuffixes(filepath.ToSlash(root)), "") {
		for _, source := range sources {
			known[path.Join(prefix, source)] = source
		}
	}
	for _, source := range sources {
		known[getImportName(root, source)] = source
	}
	return known
}

// listSuffixes returns a/b/c, b/c and c for a/b/c.
func listSuffixes(name string) []string {
	var found []string
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		found = append(found, name)
	}
	return found
}

// getImportName is what a Go cover profile calls a source: its package's import path and its base name.
func getImportName(root, source string) string {
	for dir := path.Dir(source); ; dir = path.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(root, dir, "go.mod")); err == nil {
			return path.Join(modfile.ModulePath(text), strings.TrimPrefix(source, dir+"/"))
		}
		if dir == "." {
			return source
		}
	}
}

// findRecordedRoot returns where the project lay when the file was written, such as "/builds/app/": the one
// prefix that leaves the most absolute names pointing at files here. Matching each name by its end
// would take a dependency's errors.go for ours.
func findRecordedRoot(names []string, root string) string {
	votes := map[string]int{}
	for _, name := range names {
		name = normalizePath(name)
		if !path.IsAbs(name) && !strings.Contains(name, ":/") {
			continue
		}
		for _, tail := range listSuffixes(name)[1:] {
			if _, err := os.Stat(filepath.Join(root, tail)); err == nil {
				votes[strings.TrimSuffix(name, tail)]++
			}
		}
	}
	if here := filepath.ToSlash(root) + "/"; votes[here] > 0 {
		return here
	}
	best := ""
	for _, prefix := range slices.Sorted(maps.Keys(votes)) {
		if votes[prefix] > votes[best] {
			best = prefix
		}
	}
	return best
}
