package codediff

import (
	"sort"

	"github.com/thresh-go/thresh/pkg/report"
)

// mutantKey identifies a mutant in both versions, by the base tokens that it spans.
type mutantKey struct {
	first, last *token
	operator    string
	// ordinal tells apart the mutants that one operator makes of the same tokens.
	ordinal int
}

// MatchMutants maps the id of each mutant in head to the same mutant in base. Mutants of changed code, and of
// files that were not compared, have no entry. Each report must hold all the mutants of its files.
func (d *Diff) MatchMutants(base, head *report.Report) map[string]*report.Mutant {
	baseMutants := d.base.indexMutants(base)
	matches := map[string]*report.Mutant{}
	for key, m := range d.head.indexMutants(head) {
		if original := baseMutants[key]; original != nil {
			matches[m.ID] = original
		}
	}
	return matches
}

func (v *version) indexMutants(r *report.Report) map[mutantKey]*report.Mutant {
	index := map[mutantKey]*report.Mutant{}
	for path, reported := range r.Files {
		f := v.files[path]
		if f == nil {
			continue
		}
		text := report.NewText(reported.Source)
		for _, m := range reported.Mutants {
			first, last := f.findSpan(text.Offset(m.Location.Start), text.Offset(m.Location.End))
			if !v.isBase {
				first, last = first.origin, last.origin
			}
			if first == nil || last == nil {
				continue
			}
			key := mutantKey{first: first, last: last, operator: m.Operator}
			for index[key] != nil {
				key.ordinal++
			}
			index[key] = m
		}
	}
	return index
}

// findSpan returns the first and last token between two offsets of f, which must have tokens.
func (f *file) findSpan(start, end int) (first, last *token) {
	findIndex := func(offset int) int {
		return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].offset >= offset })
	}
	firstIndex := min(findIndex(start), len(f.tokens)-1)
	lastIndex := max(firstIndex, findIndex(end)-1)
	// The end of an enclosing expression may share the last offset, and is not part of the mutant.
	for lastIndex > firstIndex && f.tokens[lastIndex].label == ")" {
		lastIndex--
	}
	return f.tokens[firstIndex], f.tokens[lastIndex]
}
