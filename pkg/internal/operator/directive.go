package operator

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

const ignorePrefix = "//thresh:ignore"

// A directive is one //thresh:ignore comment.
type directive struct {
	place     string
	covers    mutant.Span
	operators []string
	reason    string
	used      bool
}

type directives []*directive

// firstWords finds what may be meant as a directive: "// thresh: ignore", "//thresh-ignore".
var firstWords = regexp.MustCompile(`^/[/*]\s*(\w+\s*[:-]\s*\w+)`)

func readDirectives(file *load.File, warn func(string)) directives {
	var all directives
	for _, group := range file.Syntax.Comments {
		for _, comment := range group.List {
			words := firstWords.FindStringSubmatch(comment.Text)
			if words == nil {
				continue
			}
			place := fmt.Sprintf("%s:%d", file.Rel, file.Token.PositionFor(comment.Pos(), false).Line)
			if words[0] != ignorePrefix {
				meant := strings.ToLower(strings.Join(strings.Fields(words[1]), ""))
				if strings.HasPrefix(comment.Text, "//thresh:") || levenshtein.ComputeDistance(meant, ignorePrefix[2:]) <= 2 {
					warn(fmt.Sprintf("%s: %q ignores nothing; write it as %s [operators] [-- reason]", place, words[0], ignorePrefix))
				}
				continue
			}
			names, reason, _ := strings.Cut(comment.Text[len(ignorePrefix):], "--")
			d := &directive{
				place: place, covers: findDirectiveSpan(file, comment), reason: strings.TrimSpace(reason),
				operators: strings.Fields(strings.ReplaceAll(names, ",", " ")),
			}
			for _, name := range d.operators {
				if !slices.ContainsFunc(All(), func(op Operator) bool { return op.Name == name }) {
					warn(fmt.Sprintf("%s: %s names %q, which is not an operator (a reason goes after --)", place, ignorePrefix, name))
					d.used = true // One warning is enough.
				}
			}
			all = append(all, d)
		}
	}
	return all
}

// findDirectiveSpan returns what a directive applies to: the file above the package clause, its line after code,
// and otherwise the whole declaration, statement or element that starts next.
func findDirectiveSpan(file *load.File, comment *ast.Comment) mutant.Span {
	if comment.Pos() < file.Syntax.Package {
		return mutant.Span{End: len(file.Source)}
	}
	at := file.Offset(comment.Pos())
	lineStart := bytes.LastIndexByte(file.Source[:at], '\n') + 1
	if len(bytes.TrimSpace(file.Source[lineStart:at])) > 0 {
		return mutant.Span{Start: lineStart, End: at}
	}
	around := ast.Node(file.Syntax)
	for n := range ast.Preorder(file.Syntax) {
		switch n.(type) {
		case *ast.CommentGroup, *ast.Comment:
			continue
		}
		switch {
		case n.Pos() >= around.End():
			return mutant.Span{}
		case n.Pos() > comment.Pos():
			return mutant.Span{Start: file.Offset(n.Pos()), End: file.Offset(n.End())}
		case n.End() > comment.Pos():
			around = n
		}
	}
	return mutant.Span{}
}

// findReason returns why m is ignored, or "".
func (all directives) findReason(m *mutant.Mutant) (reason string) {
	for _, d := range all {
		if d.covers.Start <= m.Start && m.Start < d.covers.End && (len(d.operators) == 0 || slices.Contains(d.operators, m.Operator)) {
			d.used = true
			reason = cmp.Or(d.reason, "ignored by a comment")
		}
	}
	return reason
}

func (all directives) warnOfUnused(warn func(string)) {
	for _, d := range all {
		if !d.used {
			warn(fmt.Sprintf("%s: %s covers no mutant; remove it, or put it on or above the code that it is for", d.place, ignorePrefix))
		}
	}
}
