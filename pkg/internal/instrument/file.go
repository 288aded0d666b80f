package instrument

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/version"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

// prefix starts every name that instrumenting adds; alone, it names the probe.
const prefix = "_thresh"

// A writer instruments one file.
type writer struct {
	file      *load.File
	probePath string
	buildPath func(string) string
	tests     []syntax.Test
	sites     []site

	// imports lists the packages whose types the switches name.
	imports []string
	// renamesLines is set when the file has line directives of its own.
	renamesLines bool
}

func (w *writer) write() []byte {
	source := w.file.Source
	w.renamesLines = bytes.Contains(source, []byte("//line ")) || bytes.Contains(source, []byte("/*line "))
	hasSwitches := len(w.sites) > 0
	var all edits
	for _, decl := range syntax.ListDeclarations(w.file) {
		for _, f := range listFunctions(decl) {
			w.writeFunction(&all, f, syntax.GetKey(w.file, decl))
		}
	}
	for _, s := range w.sites { // What is left lies in package-level initializers.
		w.writeSwitch(&all, s, false)
	}
	if len(all) == 0 {
		return source
	}
	imports := fmt.Sprintf("; import %s %q", prefix, w.probePath)
	for i, path := range w.imports {
		imports += fmt.Sprintf("; import %sImport%d %q", prefix, i, path)
	}
	all.lead(w.file.Offset(w.file.Syntax.Name.End()), imports)
	head := ""
	if hasSwitches && version.Compare(w.getLanguageVersion(), "go1.21") < 0 {
		// Switches call generic functions. go1.21 allows that, and keeps the old meaning of loop variables.
		head = "//go:build go1.21\n\n//line :1:1\n"
		for _, comment := range w.listConstraints() {
			all.replace(w.getSpan(comment), "")
		}
	}
	const byteOrderMark = "\uFEFF"
	start := len(source) - len(bytes.TrimPrefix(source, []byte(byteOrderMark)))
	return []byte(head + all.apply(source, mutant.Span{Start: start, End: len(source)}))
}

// getLanguageVersion returns the Go version that the file is compiled as.
func (w *writer) getLanguageVersion() string {
	if w.file.Syntax.GoVersion != "" {
		return "go1.21" // A constraint never selects less.
	}
	return "go" + cmp.Or(w.file.Package.Module.GoVersion, "1.16")
}

func (w *writer) listConstraints() (comments []*ast.Comment) {
	for _, group := range w.file.Syntax.Comments {
		for _, comment := range group.List {
			if comment.Pos() < w.file.Syntax.Package && (constraint.IsGoBuild(comment.Text) || constraint.IsPlusBuild(comment.Text)) {
				comments = append(comments, comment)
			}
		}
	}
	return comments
}

func (w *writer) getSpan(n ast.Node) mutant.Span {
	return mutant.Span{Start: w.file.Offset(n.Pos()), End: w.file.Offset(n.End())}
}

// getLineDirective returns a directive that gives the text after it the position of an offset.
func (w *writer) getLineDirective(offset int) string {
	at := w.file.Token.Position(w.file.Token.Pos(offset))
	name := ""
	if w.renamesLines {
		name = w.buildPath(at.Filename)
	}
	return fmt.Sprintf("/*line %s:%d:%d*/", name, at.Line, max(at.Column, 1))
}

// keepLines returns text that is inserted at an offset, followed by whatever undoes its line breaks.
func (w *writer) keepLines(text string, offset int) string {
	if strings.Contains(text, "\n") {
		return text + w.getLineDirective(offset)
	}
	return text
}

// spellType spells a type, importing its package if need be.
func (w *writer) spellType(t mutant.TypeName) string {
	if t.Import == "" {
		return t.Name
	}
	if !slices.Contains(w.imports, t.Import) {
		w.imports = append(w.imports, t.Import)
	}
	return fmt.Sprintf("%sImport%d.%s", prefix, slices.Index(w.imports, t.Import), t.Name)
}
