package branch

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/gate"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// ListChangedCode returns the changed lines of the files in scope, and the changed files that are out of scope.
func (c *Comparison) ListChangedCode() (gate.Files, []gate.Unchecked, error) {
	if c.head == nil {
		return nil, nil, nil
	}
	isTested := c.indexSources()
	files := gate.Files{}
	var unchecked []gate.Unchecked
	hasChangedTests, hasChangedCode := map[string]bool{}, map[string]bool{}
	for _, name := range c.listGoPaths() {
		hasChangedTests[path.Dir(name)] = hasChangedTests[path.Dir(name)] || isTestFile(name)
		source, err := os.ReadFile(filepath.Join(c.Config.Root, name))
		if errors.Is(err, fs.ErrNotExist) || hasSegment(name, "testdata") {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		lines := c.getChangedLines(name, string(source))
		if len(lines) == 0 {
			continue
		}
		if tested, isInScope := isTested[name]; isInScope {
			files[name], hasChangedCode[path.Dir(name)] = gate.File{Lines: lines, Tested: tested}, true
		} else if reason := c.classifyOutOfScope(name, source); reason != "" {
			unchecked = append(unchecked, gate.Unchecked{File: name, Reason: reason})
		}
	}
	for name, tested := range isTested {
		if dir := path.Dir(name); hasChangedTests[dir] && !hasChangedCode[dir] {
			files[name] = gate.File{Retested: true, Tested: tested}
		}
	}
	return files, unchecked, nil
}

// indexSources maps each file in scope to whether a test imports its package.
func (c *Comparison) indexSources() map[string]bool {
	isTested := map[string]bool{}
	for _, source := range c.head.Sources() {
		isTested[source.Path] = source.Tested
	}
	return isTested
}

// getChangedLines uses git's lines for a file that only one version builds, and when types are not available.
func (c *Comparison) getChangedLines(name, source string) []int {
	change := c.changes.GoFiles[name]
	if c.code != nil && c.code.IsInHead(name) && (change.BasePath == "" || c.code.IsInBase(change.BasePath)) {
		return c.code.GetChangedLines(name)
	}
	// A comment inside a long statement would otherwise select the mutants that span it.
	isCode := outline.CodeLines(source)
	return slices.DeleteFunc(slices.Clone(change.Lines), func(line int) bool { return !isCode[line] })
}

// classifyOutOfScope says why a changed file has no mutants. It returns "" for a test file that is built, or that is new.
func (c *Comparison) classifyOutOfScope(name string, source []byte) gate.UncheckedReason {
	isBuilt := slices.ContainsFunc(c.head.GetGraph().Own, func(pkg *load.Package) bool {
		return slices.ContainsFunc(pkg.AllFiles(), func(f *load.File) bool { return f.Rel == name })
	})
	header, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly|parser.ParseComments)
	switch {
	case isTestFile(name) && (isBuilt || c.changes.GoFiles[name].BasePath == ""):
		return ""
	case !isBuilt && !c.isInOwnModule(name):
		return gate.OtherModule
	case err == nil && ast.IsGenerated(header):
		return gate.Generated
	case isBuilt || isHidden(name) || hasSegment(name, "magefiles") || c.Config.DoNotMutate.Match(name) || !c.Config.PathsToMutate.Match(name):
		return gate.Excluded
	}
	return gate.BuildConstraint
}

// isInOwnModule reports whether the nearest go.mod above the file belongs to a module of the project.
func (c *Comparison) isInOwnModule(name string) bool {
	if isOutsideRoot(name) || hasSegment(name, "vendor") {
		return false
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		moduleDir := filepath.Join(c.Config.Root, dir)
		if _, err := os.Stat(filepath.Join(moduleDir, "go.mod")); err == nil {
			return slices.ContainsFunc(c.head.GetGraph().Own, func(pkg *load.Package) bool { return pkg.Module.Dir == moduleDir })
		}
	}
	return true
}

func hasSegment(name, segment string) bool { return slices.Contains(strings.Split(name, "/"), segment) }

// isHidden reports whether the go command ignores the file because of its name or the name of a directory above it.
func isHidden(name string) bool {
	return strings.Contains("/"+name, "/_") || strings.Contains("/"+name, "/.")
}
