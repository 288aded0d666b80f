package mutant_test

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

func TestEditsApplyInAnyOrderAndLeaveTheSourceUnchanged(t *testing.T) {
	first, second := &load.File{Source: []byte("a + b - c")}, &load.File{Source: []byte("x++")}
	mutants := []*mutant.Mutant{
		{File: first, Span: mutant.Span{Start: 6, End: 7}, Replacement: "&^"},
		{File: second, Span: mutant.Span{End: 3}},
		{File: first, Span: mutant.Span{Start: 2, End: 3}, Replacement: "*"},
	}
	texts := mutant.ApplyAll(mutants)
	expect.Equal(t, len(texts), 2)
	expect.Elements(t, []string{string(texts[first]), string(texts[second]), string(mutants[0].Apply()), string(first.Source)}, "a * b &^ c", "", "a + b &^ c", "a + b - c")
}

func TestSpansOverlapIfTheyShareAByteOrAnEnd(t *testing.T) {
	for other, expected := range map[mutant.Span]bool{{Start: 0, End: 3}: false, {Start: 0, End: 4}: true, {Start: 5, End: 6}: true, {Start: 8, End: 9}: true, {Start: 9, End: 9}: false} {
		expect.Equal(t, mutant.Span{Start: 4, End: 8}.Overlaps(other), expected)
	}
}
