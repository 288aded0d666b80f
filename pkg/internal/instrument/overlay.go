package instrument

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

// probeDirName is the probe's package within a main module. It exists only in the overlay.
const probeDirName = "threshprobe"

// GetProbe returns the probe's import path, and its files by build path.
func GetProbe(graph *load.Graph, getBuildPath func(string) string) (importPath string, texts map[string][]byte) {
	module := selectProbeModule(graph)
	texts = map[string][]byte{}
	names, _ := fs.Glob(probe.Source, "*")
	for _, name := range names {
		text, _ := probe.Source.ReadFile(name) // An embedded file cannot fail to be read.
		texts[filepath.Join(getBuildPath(module.Dir), probeDirName, name)] = bytes.Replace(text, []byte(" && "+probe.BuildTag), nil, 1)
	}
	return module.Path + "/" + probeDirName, texts
}

// selectProbeModule returns the main module that the most packages may import from, given Go's rule for internal.
func selectProbeModule(graph *load.Graph) *gotool.Module {
	return slices.MinFunc(graph.Own, func(a, b *load.Package) int {
		return cmp.Compare(strings.LastIndex(a.Module.Path+"/", "/internal/"), strings.LastIndex(b.Module.Path+"/", "/internal/"))
	}).Module
}

// GetOverlay returns the instrumented text of the packages that the suites link and of the suites' tests, with
// the probe, by build path. Without switches, functions only note that they were entered.
func (p *Program) GetOverlay(suites []*load.Package, hasSwitches bool) map[string][]byte {
	probePath, texts := GetProbe(p.graph, p.getBuildPath)
	for _, suite := range suites {
		tests := syntax.ListTests(suite)
		for _, file := range suite.BinaryFiles() {
			buildPath := p.getBuildPath(file.Path)
			if _, isDone := texts[buildPath]; isDone || file.Verbatim() {
				continue
			}
			w := &writer{file: file, probePath: probePath, buildPath: p.getBuildPath, tests: tests}
			for _, s := range p.sites[file] {
				if hasSwitches && !p.IsDemoted(s.mutants[0]) {
					w.sites = append(w.sites, s)
				}
			}
			texts[buildPath] = w.write()
		}
		if !CanRunScripts(suite) {
			continue
		}
		for _, linked := range suite.Linked {
			p.addRegistration(texts, probePath, ".go", linked.Files, nil)
		}
		p.addRegistration(texts, probePath, "_test.go", suite.Tests[:len(suite.TestGoFiles)], tests)
		p.addRegistration(texts, probePath, "_external_test.go", suite.Tests[len(suite.TestGoFiles):], tests)
	}
	return texts
}

// CanRunScripts is false for a suite that embeds Go files through a pattern, since it could see the files that scripts need.
func CanRunScripts(suite *load.Package) bool {
	return !slices.ContainsFunc(suite.BinaryFiles(), func(file *load.File) bool { return file.IsDataByPattern })
}

// addRegistration adds a file that registers the variables and tests of files, which form one package, for scripts.
func (p *Program) addRegistration(texts map[string][]byte, probePath, suffix string, files []*load.File, tests []syntax.Test) {
	var calls []byte
	for _, file := range files {
		for _, decl := range syntax.ListDeclarations(file) {
			if spec, isVariable := decl.(*ast.ValueSpec); isVariable {
				for _, name := range spec.Names {
					if name.Name != "_" {
						calls = fmt.Appendf(calls, "%s.RegisterVariable(%[2]q, &%[2]s)\n", prefix, name.Name)
					}
				}
			}
		}
	}
	for index, test := range tests {
		if test.Kind == syntax.PlainTest && slices.Contains(files, test.File) {
			calls = fmt.Appendf(calls, "%s.RegisterTest(%d, %[3]q, %[3]s)\n", prefix, index, test.Name)
		}
	}
	if len(calls) > 0 {
		// The name sorts last, so that the package's own init functions keep their numbers.
		path := p.getBuildPath(filepath.Join(files[0].Package.Dir, "zzz"+prefix+suffix))
		texts[path] = fmt.Appendf(nil, "package %s\n\nimport %[2]s %[3]q\n\nfunc init() {\nif %[2]s.HasScript() {\n%[4]s}\n}\n",
			files[0].Syntax.Name.Name, prefix, probePath, calls)
	}
}
