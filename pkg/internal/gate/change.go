package gate

import (
	"maps"
	"slices"

	"github.com/thresh-go/thresh/pkg/report"
)

// Change is what a branch did.
type Change struct {
	Files Files
	// Unchecked holds the changed files that are out of scope.
	Unchecked []Unchecked
	// TouchesTests is set if a test, a test helper or test data changed.
	TouchesTests bool
	// HasReverts is set if there are hunks to revert.
	HasReverts bool
}

// Files maps the path of each source file in scope that a change affects to the affected part.
type Files map[string]File

// File is one source file's part in a Change.
type File struct {
	// Lines are the changed lines that hold code, in order.
	Lines []int
	// Retested is set instead when the tests of the file's package changed and its code did not.
	Retested bool
	// Tested is set when some test imports the file's package, directly or not.
	Tested bool
}

// SelectEdited returns the files that have changed lines.
func (files Files) SelectEdited() Files {
	return files.filterOut(func(f File) bool { return f.Retested })
}

func (files Files) filterOut(isDropped func(File) bool) Files {
	kept := maps.Clone(files)
	maps.DeleteFunc(kept, func(_ string, f File) bool { return isDropped(f) })
	return kept
}

// HasFile reports whether any part of the file at path is affected.
func (files Files) HasFile(path string) bool {
	_, ok := files[path]
	return ok
}

// HasMutant reports whether m overlaps a changed line, or lies in a file that is retested.
func (files Files) HasMutant(path string, m *report.Mutant) bool {
	f := files[path]
	return f.Retested || overlapsAny(m, f.Lines)
}

// overlapsAny reports whether m overlaps one of the sorted lines.
func overlapsAny(m *report.Mutant, lines []int) bool {
	index, isFirstLine := slices.BinarySearch(lines, m.Location.Start.Line)
	return isFirstLine || index < len(lines) && isBefore(report.Position{Line: lines[index], Column: 1}, m.Location.End)
}

func isBefore(a, b report.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Column < b.Column
}

// BaseKills holds mutants of unchanged code that the base version's tests killed, by their current id.
type BaseKills map[string]BaseKill

// BaseKill gives the current file of such a mutant, and the id of the test that killed it.
type BaseKill struct{ Path, Test string }

// Selection holds the mutants that the gate evaluates.
type Selection struct {
	Files     Files
	BaseKills BaseKills
}

// HasFile reports whether the file at path may hold a selected mutant.
func (s Selection) HasFile(path string) bool {
	for _, kill := range s.BaseKills {
		if kill.Path == path {
			return true
		}
	}
	return s.Files.HasFile(path)
}

// HasMutant reports whether m is selected.
func (s Selection) HasMutant(path string, m *report.Mutant) bool {
	return s.BaseKills[m.ID].Path == path || s.Files.HasMutant(path, m)
}
