package revert

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/load"
)

// A hunkSpec describes a hunk of one line. headName and baseName are identifiers in the two versions of that line.
type hunkSpec struct{ path, subject, headName, baseName string }

// newJoinBuilder returns a Builder whose CheckCompiles passes the indexes of the reverted hunks to compiles.
func newJoinBuilder(specs []hunkSpec, compiles func(reverted []int) (bool, error)) Builder {
	formatLine := func(version string, index int, name string) string {
		return fmt.Sprintf("var %s%02d = f(%s)\n", version, index, name)
	}
	files := map[string]*load.File{}
	builder := Builder{GetPackageName: path.Base}
	for i, spec := range specs {
		if files[spec.path] == nil {
			files[spec.path] = newFile(spec.path, "package p\n")
		}
		file, headLine := files[spec.path], formatLine("head", i, spec.headName)
		file.Source = append(file.Source, headLine...)
		builder.Hunks = append(builder.Hunks, newHunk(file, spec.subject, headLine, formatLine("base", i, spec.baseName)))
	}
	builder.CheckCompiles = func(texts map[*load.File]string) (bool, error) {
		var reverted []int
		for i, spec := range specs {
			if strings.Contains(texts[files[spec.path]], formatLine("base", i, spec.baseName)) {
				reverted = append(reverted, i)
			}
		}
		return compiles(reverted)
	}
	return builder
}

func listUnrelatedHunks(count int) (specs []hunkSpec) {
	for i := range count {
		specs = append(specs, hunkSpec{subject: fmt.Sprint("F", i)})
	}
	return specs
}

func TestSiblingsAreJoinedFirstThenRelatedHunksThenAll(t *testing.T) {
	var attempts []string
	builder := newJoinBuilder([]hunkSpec{
		{subject: "T.Seed", headName: "Callee"},
		{subject: "Unrelated", headName: `"Seed"`},
		{subject: "T.Seed"},
		{subject: "T.Seed", path: "other.go"},
		{subject: "U.Callee"},
		{subject: "Caller", baseName: "Seed"},
		{subject: "Indirect", headName: "Caller"},
		{subject: "Indirect"},
		{subject: "Caller"},
	}, func(reverted []int) (bool, error) {
		attempts = append(attempts, fmt.Sprint(reverted))
		return false, nil
	})
	group, compiles, err := builder.joinHunks(0)
	expect.NoError(t, err)
	expect.Equal(t, compiles, false)
	expect.Elements(t, group, 0)
	expect.Elements(t, attempts, "[0 2]", "[0 2 4 5]", "[0 2 3 4 5 6 8]", "[0 2 3 4 5 6 7 8]", "[0 1 2 3 4 5 6 7 8]")
}

func TestUnneededHunksAreRemovedInRuns(t *testing.T) {
	var attempts []string
	builder := newJoinBuilder(listUnrelatedHunks(8), func(reverted []int) (bool, error) {
		attempts = append(attempts, fmt.Sprint(reverted))
		return slices.Contains(reverted, 6), nil
	})
	group, _, err := builder.joinHunks(0)
	expect.NoError(t, err)
	expect.Elements(t, group, 0, 6)
	expect.Elements(t, attempts, "[0 1 2 3 4 5 6 7]", "[0 5 6 7]", "[0 7]", "[0 5 6]", "[0 6]")
}

func TestInterdependentPairsAreRemovedFromAtMostEightHunks(t *testing.T) {
	for hunkCount, expected := range map[int][]int{8: {0, 2, 4, 7}, 9: {0, 1, 2, 3, 4, 5, 6, 7, 8}} {
		builder := newJoinBuilder(listUnrelatedHunks(hunkCount), func(reverted []int) (bool, error) {
			has := func(index int) bool { return slices.Contains(reverted, index) }
			return has(2) && has(4) && has(7) && has(8) == (hunkCount > 8) && has(1) == has(6) && has(3) == has(5), nil
		})
		group, _, err := builder.joinHunks(0)
		expect.NoError(t, err)
		expect.Elements(t, group, expected...)
	}
}

func TestCompilerErrorEndsTheBuildAtAnyStep(t *testing.T) {
	errCompiler := errors.New("the compiler crashed")
	for failingCall := 1; failingCall <= 4; failingCall++ {
		callCount := 0
		builder := newJoinBuilder(listUnrelatedHunks(3), func(reverted []int) (bool, error) {
			if callCount++; callCount == failingCall {
				return false, errCompiler
			}
			return len(reverted) == 3, nil
		})
		_, err := builder.Build(selectAll)
		expect.Equal(t, err, errCompiler)
		expect.Equal(t, callCount, failingCall)
	}
}

func TestJoinedHunkIsStillCheckedAlone(t *testing.T) {
	for _, expectedErr := range []error{nil, errors.New("the compiler crashed")} {
		mutants, err := newJoinBuilder(listUnrelatedHunks(2), func(reverted []int) (bool, error) {
			if slices.Equal(reverted, []int{1}) {
				return expectedErr == nil, expectedErr
			}
			return len(reverted) == 2, nil
		}).Build(selectAll)
		expect.Equal(t, err, expectedErr)
		expect.Equal(t, len(mutants) == 2, expectedErr == nil)
	}
}

func TestEditsThatOverlapOrDoNotParseAreNotCompiled(t *testing.T) {
	file := newFile("p.go", "package p\n\nvar a = 1\n")
	builder := Builder{Hunks: []codediff.Hunk{newHunk(file, "a", "1", "("), newHunk(file, "a", "= 1", "=")}}
	mutants, err := builder.Build(selectAll)
	expect.NoError(t, err)
	expect.Equal(t, len(mutants), 2)
	expect.Equal(t, mutants[0].Texts == nil && mutants[1].Texts == nil, true)
}
