package safetext

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"

	"pgregory.net/rapid"
)

func TestSanitizeEscapesOnlyControlsAndWorkflowCommands(t *testing.T) {
	for text, expected := range map[string]string{
		"plain é𝄞\ttext\n":        "plain é𝄞\ttext\n",
		"a::b ## [c] \ufffd":      "a::b ## [c] \ufffd",
		"one\r\ntwo\rthree":       "one\ntwo\\rthree",
		"\x1b[2J\a\x7f\u0080\xff": `\x1b[2J\a\x7f\u0080\xff`,
		"a\u202eb\u2028\u2029":    `a\u202eb\u2028\u2029`,
		"::error::x\n \t\u00a0::": "\\::error::x\n \t\u00a0\\::",
		"see ###[error]x":         `see ###\[error]x`,
	} {
		expect.Equal(t, Sanitize(text), expected)
	}
}

func TestSanitizedTextHasNoControlOrWorkflowCommand(t *testing.T) {
	pieces := rapid.SampledFrom([]string{":", "::", "#", "##[", "[", " ", "\t", "\n", "\r", "\v", "\u0085", "\u3000", "\x1b", "\xc2", "\x9b", "a"})
	rapid.Check(t, func(t *rapid.T) {
		actual := Sanitize(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
		control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if reporttest.HasWorkflowCommand(actual) || strings.ContainsFunc(actual, control) || !utf8.ValidString(actual) || Sanitize(actual) != actual {
			t.Fatalf("not sanitized, or Sanitize is not idempotent: %q", actual)
		}
	})
}

func TestSanitizeJSONPreservesTheValue(t *testing.T) {
	data := SanitizeJSON([]byte(`["##[error]x"]`))
	var value []string
	expect.NoError(t, json.Unmarshal(data, &value))
	expect.Equal(t, value[0], "##[error]x")
	expect.Equal(t, reporttest.HasWorkflowCommand(string(data)), false)
}

func TestTruncateCountsRunes(t *testing.T) {
	expect.Equal(t, Truncate("ééé", 3), "ééé")
	expect.Equal(t, Truncate("éééé", 3), "éé…")
}
