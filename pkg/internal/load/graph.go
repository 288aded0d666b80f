// Package load lists a project's packages, and reads, parses and type-checks its own.
package load

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
)

// Graph is a project's packages and everything that they import.
type Graph struct {
	Root string
	Tool *gotool.Tool
	Fset *token.FileSet
	// Own lists the packages that ./... matches, by import path.
	Own      []*Package
	Packages map[string]*Package
}

// Package is one listed package.
type Package struct {
	*gotool.Package
	// Own packages belong to a main module and lie under the root. Rel is their slash-separated directory.
	Own bool
	Rel string
	// Files and Tests are the Go files of an own package.
	Files, Tests []*File
	// Digest stands for the package's content, less Files and Tests; Read sets it.
	Digest []byte
	// Linked holds the packages in its test binary, itself included and the standard library left out, by import path.
	Linked []*Package
}

// List lists the packages under root.
func List(ctx context.Context, root string, testArgs []string) (*Graph, error) {
	tool, err := gotool.New(ctx, root, testArgs)
	if err != nil {
		return nil, err
	}
	patterns, err := listPatterns(tool)
	if err != nil {
		return nil, err
	}
	listed, err := tool.List(ctx, patterns)
	if err != nil {
		return nil, err
	}
	g := &Graph{Root: root, Tool: tool, Fset: token.NewFileSet(), Packages: map[string]*Package{}}
	for _, p := range listed {
		g.add(p, !p.DepOnly)
	}
	if more := g.findUnlistedTestImports(); len(more) > 0 {
		if listed, err = tool.List(ctx, more); err != nil {
			return nil, err
		}
		for _, p := range listed {
			g.add(p, false)
		}
	}
	g.IndexOwn()
	for _, p := range g.Own {
		if !slices.Contains(tool.OwnModules, p.Module.Path) {
			tool.OwnModules = append(tool.OwnModules, p.Module.Path)
		}
	}
	return g, nil
}

// IndexOwn sets Own, and the Linked of each own package, once Packages is complete.
func (g *Graph) IndexOwn() {
	for _, p := range slices.SortedFunc(maps.Values(g.Packages), byImportPath) {
		if p.Own {
			g.Own = append(g.Own, p)
			p.Linked = g.collectImported(slices.Concat([]string{p.ImportPath}, p.TestImports, p.XTestImports))
		}
	}
}

// listPatterns matches every package under the tool's directory; in a workspace, ./... would miss the modules below.
func listPatterns(tool *gotool.Tool) ([]string, error) {
	var patterns []string
	if path := tool.Workspace(); path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		work, err := modfile.ParseWork(path, text, nil)
		if err != nil {
			return nil, err
		}
		for _, use := range work.Use {
			dir := use.Path
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(filepath.Dir(path), dir)
			}
			if rel, ok := makeRelative(tool.Dir, dir); ok {
				patterns = append(patterns, "./"+rel+"/...")
			}
		}
	}
	if len(patterns) == 0 {
		return []string{"./..."}, nil
	}
	return patterns, nil
}

func makeRelative(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// findUnlistedTestImports leaves out the standard library, of which nothing needs to be known.
func (g *Graph) findUnlistedTestImports() (importPaths []string) {
	seen := map[string]bool{}
	for _, p := range g.Packages {
		for _, importPath := range slices.Concat(p.TestImports, p.XTestImports) {
			if !p.Own || g.Packages[importPath] != nil || seen[importPath] {
				continue
			}
			seen[importPath] = true
			if _, err := os.Stat(filepath.Join(g.Tool.Env["GOROOT"], "src", importPath)); err != nil {
				importPaths = append(importPaths, importPath)
			}
		}
	}
	return importPaths
}

// add records a package. matched is false for one that is only imported, such as a helper under testdata,
// whose tests go test ./... does not run.
func (g *Graph) add(listed *gotool.Package, matched bool) {
	if g.Packages[listed.ImportPath] != nil {
		return
	}
	p := &Package{Package: listed}
	g.Packages[p.ImportPath] = p
	rel, inside := makeRelative(g.Root, p.Dir)
	if !inside || p.Module == nil || !p.Module.Main {
		return
	}
	p.Own, p.Rel = true, rel
	if !matched {
		p.TestGoFiles, p.XTestGoFiles, p.TestImports, p.XTestImports = nil, nil, nil, nil
	}
	p.Files = g.newFiles(p, p.GoFiles, p.CgoFiles)
	p.Tests = g.newFiles(p, p.TestGoFiles, p.XTestGoFiles)
}

func (g *Graph) newFiles(p *Package, names ...[]string) []*File {
	var files []*File
	for _, name := range slices.Concat(names...) {
		path := filepath.Join(p.Dir, name)
		rel, _ := makeRelative(g.Root, path)
		files = append(files, &File{Package: p, Path: path, Rel: rel})
	}
	return files
}

// collectImported returns the named packages and all that they import, less the standard library, by import path.
func (g *Graph) collectImported(roots []string) []*Package {
	seen := map[string]*Package{}
	var visit func(importPaths []string)
	visit = func(importPaths []string) {
		for _, importPath := range importPaths {
			if q := g.Packages[importPath]; q != nil && !q.Standard && seen[importPath] == nil {
				seen[importPath] = q
				visit(q.Imports)
			}
		}
	}
	visit(roots)
	return slices.SortedFunc(maps.Values(seen), byImportPath)
}

func byImportPath(a, b *Package) int { return strings.Compare(a.ImportPath, b.ImportPath) }

// Links reports whether p's test binary contains q.
func (p *Package) Links(q *Package) bool {
	_, found := slices.BinarySearchFunc(p.Linked, q, byImportPath)
	return found
}

// Local reports whether the package's files can change without its version changing.
func (p *Package) Local() bool {
	m := p.Module
	if p.Standard || m == nil {
		return false
	}
	vendored := m.Dir == ""
	return m.Main || vendored || m.Replace != nil && m.Replace.Version == ""
}

// Broken returns what go list found wrong with the packages, or nil.
func Broken(packages []*Package) error {
	var problems []error
	for _, p := range packages {
		if p.Error != nil {
			problems = append(problems, fmt.Errorf("%s does not build: %s", p.ImportPath, strings.TrimSpace(p.Error.Pos+" "+p.Error.Err)))
		}
	}
	return errors.Join(problems...)
}

// Needed returns the files and directories without which the project does not build.
func (g *Graph) Needed() []string {
	needed := map[string]bool{g.Tool.Workspace(): true, g.Tool.Env["GOMOD"]: true}
	for _, p := range g.Packages {
		if !p.Local() {
			continue
		}
		needed[p.Dir], needed[p.Module.GoMod], needed[p.Module.Dir] = true, true, true
		for _, name := range p.Embedded() {
			needed[filepath.Join(p.Dir, name)] = true
		}
	}
	// A module that is replaced or in the workspace must be there even if nothing imports it.
	for path := range maps.Clone(needed) {
		for _, dir := range findLocalModules(path) {
			needed[filepath.Join(dir, "go.mod")] = true
		}
	}
	delete(needed, "")
	delete(needed, os.DevNull)
	return slices.Sorted(maps.Keys(needed))
}

// Embedded returns the names of the files that the package and its tests embed.
func (p *Package) Embedded() []string {
	return slices.Concat(p.EmbedFiles, p.TestEmbedFiles, p.XTestEmbedFiles)
}

// findLocalModules returns the directories that a go.mod or go.work names in use and replace lines.
func findLocalModules(path string) []string {
	if name := filepath.Base(path); name != "go.mod" && name != "go.work" {
		return nil
	}
	text, _ := os.ReadFile(path)
	file, err := modfile.ParseLax(path, text, nil)
	if err != nil {
		return nil
	}
	var dirs []string
	for _, statement := range file.Syntax.Stmt {
		var lines []*modfile.Line
		switch s := statement.(type) {
		case *modfile.Line:
			lines = append(lines, s)
		case *modfile.LineBlock:
			lines = s.Line
		}
		for _, line := range lines {
			dir := strings.Trim(line.Token[len(line.Token)-1], `"`)
			if modfile.IsDirectoryPath(dir) && !filepath.IsAbs(dir) {
				dirs = append(dirs, filepath.Join(filepath.Dir(path), dir))
			}
		}
	}
	return dirs
}
