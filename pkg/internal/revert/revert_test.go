package revert

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/load"
)

func TestHunksAreJoinedOnlyWhereTheyMustBe(t *testing.T) {
	const source = "package p\n\nvar a, b, c, d, e, f = newA, newB, newC, newD, newE, newF\n"
	file := &load.File{Rel: "p.go", Source: []byte(source)}
	builder := Builder{GetPackageName: path.Base, CheckCompiles: func(texts map[*load.File]string) (bool, error) {
		isReverted := func(name string) bool { return strings.Contains(texts[file], "old"+name) }
		// B and E need each other, and C needs the auxiliary D.
		return isReverted("B") == isReverted("E") && (!isReverted("C") || isReverted("D")), nil
	}}
	for _, name := range strings.Fields("A B C D E F") {
		start := strings.Index(source, "new"+name)
		edit := udiff.Edit{Start: start, End: start + len("new"), New: "old"}
		builder.Hunks = append(builder.Hunks, codediff.Hunk{File: file, Subject: name, Edits: []udiff.Edit{edit}, IsAuxiliary: name == "D"})
	}
	mutants, err := builder.Build(func(string) bool { return true })
	expect.NoError(t, err)
	var actual []string
	for _, m := range mutants {
		_, values, _ := strings.Cut(m.Texts[file], "= ")
		actual = append(actual, values)
	}
	expect.Equal(t, strings.Join(actual, ""), `oldA, newB, newC, newD, newE, newF
newA, oldB, newC, newD, oldE, newF
newA, newB, oldC, oldD, newE, newF
newA, newB, newC, newD, newE, oldF
`)
	expect.Equal(t, mutants[1].Description, "the change is undone, with the changes to E")

	builder.CheckCompiles = func(map[*load.File]string) (bool, error) { return false, nil }
	mutants, err = builder.Build(func(string) bool { return true })
	expect.NoError(t, err)
	expect.Equal(t, len(mutants) == 5 && mutants[0].Texts == nil, true)
}

func selectAll(string) bool { return true }

func newFile(rel, source string) *load.File { return &load.File{Rel: rel, Source: []byte(source)} }

// newHunk replaces the first occurrence of find in file.
func newHunk(file *load.File, subject, find, replacement string) codediff.Hunk {
	start := strings.Index(string(file.Source), find)
	return codediff.Hunk{File: file, Subject: subject, Edits: []udiff.Edit{{Start: start, End: start + len(find), New: replacement}}}
}

const functionSource = "package p\n\nfunc F() {\n\t\ta()\n\t\tb()\n\t\ta()\n}\n"

func TestLocationOmitsCommonIndentationAndTheFinalNewline(t *testing.T) {
	for _, c := range []struct {
		edit     udiff.Edit
		expected string
	}{
		{udiff.Edit{Start: 22, End: 28, New: "\t\tc()\n"}, `{{4 3} {4 6}} "c()"`},
		{udiff.Edit{Start: 22, End: 28, New: "\tc()\n"}, `{{4 2} {4 6}} "c()"`},
		{udiff.Edit{Start: 22, End: 27, New: "\t\t\tc()\n"}, `{{4 3} {4 6}} "\tc()\n"`},
		{udiff.Edit{Start: 22, End: 28}, `{{4 1} {5 1}} ""`},
		{udiff.Edit{Start: 22, End: 22, New: "\t\tc()\n"}, `{{4 1} {4 1}} "\t\tc()\n"`},
	} {
		builder := Builder{Hunks: []codediff.Hunk{{File: newFile("p.go", functionSource), Edits: []udiff.Edit{c.edit}}}}
		m := builder.describeGroup([]int{0}, map[string]int{})
		expect.Equal(t, fmt.Sprintf("%v %q", m.Location, m.Replacement), c.expected)
	}
}

func TestMutantSpansTheEditsOfItsDeclarationAndNamesTheOthers(t *testing.T) {
	file, other := newFile("p.go", functionSource), newFile("q.go", functionSource)
	builder := Builder{Hunks: []codediff.Hunk{
		newHunk(file, "F", "b()", "d()"), newHunk(file, "F", "a()", "c()"), newHunk(other, "F", "a", ""), newHunk(other, "G", "b", ""), newHunk(other, "G", "F", ""),
	}}
	m := builder.describeGroup([]int{0, 1, 2, 3, 4}, map[string]int{})
	expect.Equal(t, fmt.Sprintf("%v %q", m.Location, m.Replacement), `{{4 3} {5 6}} "c()\n\t\td()"`)
	expect.Equal(t, m.Description, "the change is undone, with the changes to F, G")
	expect.Equal(t, builder.describeGroup([]int{0}, map[string]int{}).Description, "the change is undone")
}

// Users store these ids in mutation-accepted.toml.
func TestIDsAreStableAndDistinguishEqualEdits(t *testing.T) {
	file := newFile("p.go", functionSource)
	builder := Builder{
		Hunks:         []codediff.Hunk{newHunk(file, "F", "a()\n\t\t", ""), newHunk(file, "F", "a()\n", ""), newHunk(newFile("q.go", functionSource), "F", "a()", "")},
		CheckCompiles: func(map[*load.File]string) (bool, error) { return true, nil },
	}
	mutants, err := builder.Build(func(path string) bool { return path == "p.go" })
	expect.NoError(t, err)
	var actual []string
	for _, m := range mutants {
		actual = append(actual, fmt.Sprintf("%s %s %s %s", m.ID, m.Operator, m.Subject, m.Status))
	}
	expect.Elements(t, actual, "6a7f87b77e61 revert F Pending", "97d292f39554 revert F Pending")
}
