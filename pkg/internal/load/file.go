package load

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// File is a Go file of an own package.
type File struct {
	Package *Package
	// Path is absolute; Rel is slash-separated and relative to the root.
	Path, Rel string
	// Source, Digest and IsData are set by Read, Syntax and Token by Parse.
	Source []byte
	Digest [sha256.Size]byte
	// IsData is set if a package embeds the file's text, and IsDataByPattern if it does through a pattern that could match a new file too.
	IsData, IsDataByPattern bool
	Syntax                  *ast.File
	Token                   *token.File

	parseMu sync.Mutex
}

// Offset returns the byte offset of pos.
func (f *File) Offset(pos token.Pos) int { return f.Token.Offset(pos) }

// Text returns the source of a node.
func (f *File) Text(n ast.Node) string { return string(f.Source[f.Offset(n.Pos()):f.Offset(n.End())]) }

// Spells reports whether the file has an identifier with the name. It needs no parsing.
func (f *File) Spells(name string) bool {
	if !bytes.Contains(f.Source, []byte(name)) {
		return false
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(f.Source)), f.Source, nil, 0)
	for {
		if _, kind, literal := s.Scan(); kind == token.EOF || kind == token.IDENT && literal == name {
			return kind != token.EOF
		}
	}
}

// IsTest reports whether only tests compile the file.
func (f *File) IsTest() bool { return strings.HasSuffix(f.Path, "_test.go") }

// Verbatim reports whether the file must be built as it is, because tests could tell if it were instrumented.
// A test file is instrumented all the same, or its tests could not be told apart.
func (f *File) Verbatim() bool { return f.IsData && !f.IsTest() }

// AllFiles returns Files, then Tests.
func (p *Package) AllFiles() []*File { return slices.Concat(p.Files, p.Tests) }

// Read reads the own packages' Go files, and gives every package its digest.
func (g *Graph) Read() error {
	var packages []*Package
	for _, p := range g.Packages {
		packages = append(packages, p)
	}
	isEmbeddedByPattern := map[string]bool{}
	for _, p := range g.Own {
		for _, name := range p.Embedded() {
			file := filepath.Join(p.Dir, name)
			isEmbeddedByPattern[file] = isEmbeddedByPattern[file] || p.embedsByPattern(name)
		}
	}
	for _, p := range g.Own {
		for _, f := range p.AllFiles() {
			f.IsDataByPattern, f.IsData = isEmbeddedByPattern[f.Path]
		}
	}
	return workerpool.ForEach(context.Background(), runtime.GOMAXPROCS(0), packages, func(_ context.Context, p *Package) error { return p.read() })
}

// embedsByPattern reports whether a wildcard or a directory in the package's embed directives selects a file.
func (p *Package) embedsByPattern(name string) bool {
	return slices.ContainsFunc(slices.Concat(p.EmbedPatterns, p.TestEmbedPatterns, p.XTestEmbedPatterns), func(pattern string) bool {
		pattern = strings.TrimPrefix(pattern, "all:")
		for prefix := name; prefix != "." && pattern != name; prefix = path.Dir(prefix) {
			if matches, _ := path.Match(pattern, prefix); matches {
				return true
			}
		}
		return false
	})
}

func (p *Package) read() (err error) {
	for _, f := range p.AllFiles() {
		if f.Source, err = os.ReadFile(f.Path); err != nil {
			return err
		}
		f.Digest = sha256.Sum256(f.Source)
	}
	text := fmt.Appendln(nil, p.ImportPath)
	for m := p.Module; m != nil; m = m.Replace {
		text = fmt.Appendln(text, m.Version, m.GoVersion)
	}
	if p.Local() {
		names := slices.Concat(p.CFiles, p.CXXFiles, p.HFiles, p.SFiles, p.SysoFiles, p.Embedded())
		if !p.Own {
			names = slices.Concat(names, p.GoFiles, p.CgoFiles)
		}
		digests, err := hashFiles(p.Dir, names)
		if err != nil {
			return err
		}
		for _, name := range names {
			text = fmt.Appendf(text, "%s %x\n", name, *digests[name])
		}
	}
	digest := sha256.Sum256(text)
	p.Digest = digest[:]
	return nil
}

// hashFiles uses all cores, because one package may embed a thousand files of test data.
func hashFiles(dir string, names []string) (map[string]*[sha256.Size]byte, error) {
	digests := map[string]*[sha256.Size]byte{}
	for _, name := range names {
		digests[name] = new([sha256.Size]byte)
	}
	return digests, workerpool.ForEach(context.Background(), runtime.GOMAXPROCS(0), slices.Collect(maps.Keys(digests)), func(_ context.Context, name string) error {
		content, err := os.ReadFile(filepath.Join(dir, name))
		*digests[name] = sha256.Sum256(content)
		return err
	})
}

// syntaxError is a file of an own package that does not parse.
type syntaxError struct {
	pkg   *Package
	cause error
}

func (e *syntaxError) Error() string { return e.pkg.ImportPath + " does not build: " + e.cause.Error() }

// Parse parses the files that have not been parsed yet.
func (g *Graph) Parse(files []*File) error {
	return workerpool.ForEach(context.Background(), runtime.GOMAXPROCS(0), files, func(_ context.Context, f *File) error {
		f.parseMu.Lock()
		defer f.parseMu.Unlock()
		if f.Syntax != nil {
			return nil
		}
		syntax, err := parser.ParseFile(g.Fset, f.Path, f.Source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return &syntaxError{f.Package, err}
		}
		limitGoVersion(syntax)
		f.Syntax, f.Token = syntax, g.Fset.File(syntax.FileStart)
		return nil
	})
}

// BinaryFiles returns the own files that are compiled into p's test binary.
func (p *Package) BinaryFiles() []*File {
	var files []*File
	for _, linked := range p.Linked {
		files = append(files, linked.Files...)
	}
	return append(files, p.Tests...)
}
