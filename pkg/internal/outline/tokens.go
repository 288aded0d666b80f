package outline

import (
	"cmp"
	"go/scanner"
	"go/token"
	"iter"
	"strings"
)

// Token is one word of Go source.
type Token struct {
	Kind token.Token
	Text string
	// Start takes no notice of //line directives.
	Start token.Position
}

// Tokens yields the tokens of source, with its comments and implied semicolons.
func Tokens(source string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		file := token.NewFileSet().AddFile("", -1, len(source))
		var words scanner.Scanner
		words.Init(file, []byte(source), nil, scanner.ScanComments)
		for {
			pos, kind, text := words.Scan()
			if kind == token.EOF || !yield(Token{kind, cmp.Or(text, kind.String()), file.PositionFor(pos, false)}) {
				return
			}
		}
	}
}

// CodeLines returns the lines that hold more than space and comments.
func CodeLines(source string) map[int]bool {
	lines := map[int]bool{}
	for word := range Tokens(source) {
		if word.Kind == token.COMMENT || word.Kind == token.SEMICOLON {
			continue
		}
		for i := range strings.Count(word.Text, "\n") + 1 {
			lines[word.Start.Line+i] = true
		}
	}
	return lines
}
