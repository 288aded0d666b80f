package testbuild

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/outline"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// SelectCompatible implements testrun.Builder. Two edits that compile apart may not together, as when each removes
// one of a variable's two uses. Half of the edits in each declaration with an error are dropped until none is left.
func (s *Suite) SelectCompatible(_ context.Context, mutants []*testrun.Mutant) (selected []*testrun.Mutant, err error) {
	for len(mutants) > 0 {
		pkg := mutants[0].File.Package
		var edits []*testrun.Mutant
		edits, mutants = partition(mutants, func(m *testrun.Mutant) bool { return m.File.Package == pkg })
		typed, err := s.project.typeCheck[pkg]()
		if err != nil {
			return nil, err
		}
		for previousCount := 0; len(edits) != previousCount; {
			previousCount = len(edits)
			for location := range findTypeErrors(typed, edits) {
				suspects, others := partition(edits, func(m *testrun.Mutant) bool {
					return m.File == location.file && (location.subject == "" || m.Subject == location.subject)
				})
				edits = slices.Concat(others, suspects[:(len(suspects)+1)/2])
			}
		}
		selected = append(selected, edits...)
	}
	return selected, nil
}

func partition(mutants []*testrun.Mutant, matches func(*testrun.Mutant) bool) (matching, others []*testrun.Mutant) {
	for _, m := range mutants {
		if matches(m) {
			matching = append(matching, m)
		} else {
			others = append(others, m)
		}
	}
	return matching, others
}

// An errorLocation has no subject if the error lies outside functions, as for an unused import.
type errorLocation struct {
	file    *load.File
	subject string
}

func findTypeErrors(typed *load.Typed, edits []*testrun.Mutant) map[errorLocation]bool {
	fileSet, texts, locations := token.NewFileSet(), testrun.ApplyEdits(edits), map[errorLocation]bool{}
	files := make([]*ast.File, len(typed.Files))
	for i, file := range typed.Files {
		text, isEdited := texts[file]
		if !isEdited {
			text = file.Source
		}
		files[i], _ = parser.ParseFile(fileSet, file.Path, text, parser.SkipObjectResolution) // The checker reports bad syntax too.
	}
	config := typed.Config
	config.Error = func(err error) {
		var typeError types.Error
		errors.As(err, &typeError)
		index := slices.IndexFunc(files, func(file *ast.File) bool { return file.FileStart <= typeError.Pos && typeError.Pos <= file.FileEnd })
		if index < 0 {
			return
		}
		location := errorLocation{file: typed.Files[index]}
		for _, decl := range files[index].Decls {
			if decl.Pos() <= typeError.Pos && typeError.Pos < decl.End() {
				location.subject = outline.Name(decl)
			}
		}
		locations[location] = true
	}
	_, _ = config.Check(typed.ImportPath, fileSet, files, nil)
	return locations
}
