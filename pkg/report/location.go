package report

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Location is a range of source text; its end is exclusive.
type Location struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Position counts lines, and UTF-16 units within the line, from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Text converts between byte offsets and positions in one source file.
type Text struct {
	source     string
	lineStarts []int
}

// NewText indexes source.
func NewText(source string) *Text {
	t := &Text{source, []int{0}}
	for i := range len(source) {
		if source[i] == '\n' {
			t.lineStarts = append(t.lineStarts, i+1)
		}
	}
	return t
}

// Position returns the position of a byte offset.
func (t *Text) Position(offset int) Position {
	line := sort.SearchInts(t.lineStarts, offset+1)
	column := 1
	for _, r := range t.source[t.lineStarts[line-1]:offset] {
		column += utf16.RuneLen(r)
	}
	return Position{line, column}
}

// Offset returns the byte offset of p, clamped to the text.
func (t *Text) Offset(p Position) int {
	if p.Line > len(t.lineStarts) {
		return len(t.source)
	}
	offset := t.lineStarts[max(p.Line, 1)-1]
	for column := 1; column < p.Column && offset < len(t.source); {
		r, size := utf8.DecodeRuneInString(t.source[offset:])
		column += utf16.RuneLen(r)
		offset += size
	}
	return offset
}

// Original returns the text that m replaces.
func (t *Text) Original(m *Mutant) string {
	start, end := t.getSpan(m)
	return t.source[start:end]
}

// Apply returns the whole file with m in place.
func (t *Text) Apply(m *Mutant) string {
	start, end := t.getSpan(m)
	return t.source[:start] + m.Replacement + t.source[end:]
}

func (t *Text) getSpan(m *Mutant) (start, end int) {
	start = t.Offset(m.Location.Start)
	return start, max(start, t.Offset(m.Location.End))
}

// Around returns the text before m on its first line, and after m on its last.
func (t *Text) Around(m *Mutant) (before, after string) {
	start, end := t.getSpan(m)
	after, _, _ = strings.Cut(t.source[end:], "\n")
	return t.source[strings.LastIndexByte(t.source[:start], '\n')+1 : start], after
}
