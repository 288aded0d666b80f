package manifest

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// hashFunctions digests each declaration's tokens, so that comments and layout do not count.
// Declarations that share a name, as init functions do, share a hash.
func hashFunctions(path, source string) (map[string]string, error) {
	declarations, err := outline.Declarations(path, source)
	if err != nil {
		return nil, err
	}
	words := map[string][]string{}
	// An ignore directive between declarations may cover any of them.
	var outside []string
	for word := range outline.Tokens(source) {
		for len(declarations) > 0 && word.Start.Offset >= declarations[0].End.Offset {
			declarations = declarations[1:]
		}
		directive := word.Kind == token.COMMENT && strings.Contains(word.Text, "thresh:ignore")
		if len(declarations) == 0 || word.Start.Offset < declarations[0].Start.Offset {
			if directive {
				outside = append(outside, word.Text)
			}
		} else if directive || word.Kind != token.COMMENT {
			name := declarations[0].Name
			words[name] = appendWord(words[name], word)
		}
	}
	sums := map[string]string{}
	for name, text := range words {
		sums[name] = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q%q", outside, text)))
	}
	return sums, nil
}

// appendWord evens out the separators that come and go when a line is wrapped.
func appendWord(words []string, word outline.Token) []string {
	switch word.Kind {
	case token.SEMICOLON:
		return append(words, ";")
	case token.RPAREN, token.RBRACE, token.RBRACK:
		if last := words[len(words)-1]; last == "," || last == ";" {
			words = words[:len(words)-1]
		}
	}
	return append(words, word.Text)
}
