// Package testruntest simulates a package's tests behind the interfaces of testrun. A simulated test is a Go
// function that asks its Process which mutants are active, so a run takes microseconds and starts no process.
package testruntest

import (
	"fmt"
	"go/token"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// SourceFile holds every mutant of a Project, one on each line.
const SourceFile = "m.go"

const (
	lineLength   = 10
	maxLineCount = 1000
	// firstCell keeps a mutant's cell apart from its slot, so that code which confuses the two fails.
	firstCell = 2000
)

// Project is the code under test.
type Project struct {
	Mutants []*mutant.Mutant
	// Code holds the text of functions and tests, by name. Setting an item simulates an edit.
	Code map[string]string
}

// NewProject returns a project with a mutant for each id. Ids of the form "function/variant" share a function.
func NewProject(ids ...string) *Project {
	size := lineLength * maxLineCount
	file := &load.File{Package: &load.Package{}, Rel: SourceFile, Token: token.NewFileSet().AddFile(SourceFile, -1, size)}
	p := &Project{Code: map[string]string{}}
	for index, id := range ids {
		start := index * lineLength
		file.Token.AddLine(start)
		p.Mutants = append(p.Mutants, &mutant.Mutant{ID: id, Description: "edit of " + id, File: file, Span: mutant.Span{Start: start, End: start + 1}, InFunction: true})
	}
	return p
}

// ListIDs returns count ids that start with prefix, each in a function of its own.
func ListIDs(prefix string, count int) (ids []string) {
	for index := range count {
		ids = append(ids, fmt.Sprint(prefix, index))
	}
	return ids
}

// GetMutant panics if the project has no mutant with the id.
func (p *Project) GetMutant(id string) *mutant.Mutant { return p.Mutants[p.findIndex(id)] }

func (p *Project) findIndex(id string) int {
	index := slices.IndexFunc(p.Mutants, func(m *mutant.Mutant) bool { return m.ID == id })
	if index < 0 {
		panic("the project has no mutant " + id)
	}
	return index
}

// Locate returns a mutant as a switched binary contains it. One with Rebuild set has no switch.
func (p *Project) Locate(id string) *testrun.Mutant {
	index := p.findIndex(id)
	located := &testrun.Mutant{Mutant: p.Mutants[index], Functions: []uint16{GetFunctionKey(id)}, IsLinked: true}
	if !located.Rebuild {
		located.Key, located.Cell = uint32(index+1), uint32(firstCell+index)
	}
	return located
}

// GetFunctionKey returns the key of a function or a test, or of the function that holds a mutant.
func GetFunctionKey(name string) uint16 {
	function, _, _ := strings.Cut(name, "/")
	return uint16(crc32.ChecksumIEEE([]byte(function)))
}
