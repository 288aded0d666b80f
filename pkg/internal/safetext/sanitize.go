// Package safetext formats untrusted text so that a terminal or a CI runner only displays it.
package safetext

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// GitHub's runner trims any Unicode space before it looks for "::", and finds "##[" anywhere in a line.
var leadingColons = regexp.MustCompile(`(?m)^([\t\pZ]*)::`)

// Sanitize returns text that a terminal and a CI runner can only display. Control characters become Go
// escapes, and a backslash escapes anything that would parse as a workflow command. Tabs and newlines are kept.
func Sanitize(text string) string {
	text = EscapeControls(text)
	if strings.Contains(text, "::") {
		text = leadingColons.ReplaceAllString(text, `$1\::`)
	}
	return strings.ReplaceAll(text, "##[", `##\[`)
}

// SanitizeJSON returns JSON of the same value that holds no workflow command. No line of JSON can
// begin with "::", so only "##[" needs escaping.
func SanitizeJSON(data []byte) []byte {
	return bytes.ReplaceAll(data, []byte("##["), []byte(`##\u005b`))
}

// EscapeControls replaces control characters, bidirectional controls and invalid UTF-8 with Go escapes.
func EscapeControls(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if isControl(r) || r == utf8.RuneError {
			quoted := strconv.Quote(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// MarshalJSON returns one line of JSON that is safe in a CI log and, since "<" is escaped, inside a script element.
func MarshalJSON(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	return append(SanitizeJSON(data), '\n'), err
}
