package instrument

import (
	"cmp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// An edit inserts text at an offset, and drops the source from there to skipTo.
type edit struct {
	at, skipTo int
	text       string
	// order sorts edits at one offset so that wrappers nest: closers from the inside out, then openers from the outside in.
	order [4]int
}

type edits []edit

// The ranks of wrappers that go outside, or inside, any switch on the same text.
const (
	outermost = -1
	innermost = 1 << 10
)

func (all *edits) wrap(span mutant.Span, rank int, open, closing string) {
	n := len(*all)
	*all = append(*all,
		edit{span.Start, span.Start, open, [4]int{1, -span.End, rank, n}},
		edit{span.End, span.End, closing, [4]int{0, -span.Start, -rank, -n}})
}

// lead inserts text before everything else that starts at an offset.
func (all *edits) lead(at int, text string) {
	*all = append(*all, edit{at, at, text, [4]int{1, -1 << 31, 0, len(*all)}})
}

func (all *edits) replace(span mutant.Span, text string) {
	*all = append(*all, edit{span.Start, span.End, text, [4]int{2}})
}

// apply returns a span of source with the edits, which all lie within it.
func (all edits) apply(source []byte, span mutant.Span) string {
	slices.SortFunc(all, func(a, b edit) int { return cmp.Or(cmp.Compare(a.at, b.at), slices.Compare(a.order[:], b.order[:])) })
	var out strings.Builder
	at := span.Start
	for _, e := range all {
		out.Write(source[at:e.at])
		out.WriteString(e.text)
		at = e.skipTo
	}
	out.Write(source[at:span.End])
	return out.String()
}
