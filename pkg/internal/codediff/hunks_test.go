package codediff

import (
	"go/format"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/internal/expect"
)

// formatFunction returns a formatted file whose function has body, in which "|" separates lines.
func formatFunction(t *testing.T, body string) string {
	t.Helper()
	return formatSource(t, "package p\n\nfunc F(n int) {\n"+strings.ReplaceAll(body, "|", "\n")+"\n}\n")
}

func formatSource(t *testing.T, source string) string {
	t.Helper()
	formatted, err := format.Source([]byte(source))
	expect.NoError(t, err)
	return string(formatted)
}

// expectReverts checks the body that each hunk gives, unless it is auxiliary.
func expectReverts(t *testing.T, baseBody, headBody string, expectedBodies ...string) {
	t.Helper()
	headSource := formatFunction(t, headBody)
	diff, _ := compareArchives(t, "-- a.go --\n"+formatFunction(t, baseBody), "-- a.go --\n"+headSource)
	var actual, expected []string
	for _, hunk := range slices.DeleteFunc(diff.ListHunks(), func(hunk Hunk) bool { return hunk.IsAuxiliary }) {
		reverted, err := udiff.Apply(headSource, hunk.Edits)
		expect.NoError(t, err)
		actual = append(actual, formatSource(t, reverted))
	}
	for _, body := range expectedBodies {
		expected = append(expected, formatFunction(t, body))
	}
	expect.Elements(t, actual, expected...)
}

func TestNestingChangeIsOneHunk(t *testing.T) {
	for name, bodies := range map[string][2]string{
		"statement":      {"if n > 1 {|print(1)|}|print(2)", "if n > 1 {|print(1)|print(2)|}"},
		"block":          {"if n > 1 {|print(1)|}|for range n {|print(2)|}", "if n > 1 {|print(1)|for range n {|print(2)|}|}"},
		"blank lines":    {"for range n {|print(1)|}||print(2)||print(3)", "for range n {|print(1)||print(2)||print(3)|}"},
		"else":           {"if n > 1 {|print(1)|} else {|print(2)|}||print(3)||print(4)", "if n > 1 {|print(1)|} else {|print(2)||print(3)||print(4)|}"},
		"case":           {"switch n {|case 1:|print(1)|}||print(2)||print(3)", "switch n {|case 1:|print(1)||print(2)||print(3)|}"},
		"bare block":     {"{|n := 1|print(n)|}||print(n)||print(3)", "{|n := 1|print(n)||print(n)||print(3)|}"},
		"inner block":    {"for range n {|if n > 1 {|print(1)|}|print(2)|}", "for range n {|if n > 1 {|print(1)|}|}|print(2)"},
		"closure":        {"defer func() {|print(1)|}()|print(2)", "defer func() {|print(1)|print(2)|}()"},
		"single line":    {"f := func() { print(1) }|print(2)|f()", "f := func() { print(1); print(2) }|f()"},
		"with a comment": {"if n > 1 {|print(1)|}|print(2)", "if n > 1 {|print(1)|// Only for n > 1.|print(2)|}"},
	} {
		t.Run(name, func(t *testing.T) {
			expectReverts(t, bodies[0], bodies[1], bodies[0])
			expectReverts(t, bodies[1], bodies[0], bodies[1])
		})
	}
}

func TestNestingChangeIsSeparateFromOtherChanges(t *testing.T) {
	const before, after = "print(1)|}||print(2)||print(3)", "print(1)||print(2)||print(3)|}"
	expectReverts(t, "if n > 1 {|"+before, "if n > 2 {|"+after, "if n > 1 {|"+after, "if n > 2 {|"+before)

	const first, second = "if n > 1 {|", "|n++|n--|for range n {|"
	expectReverts(t, first+before+second+before, first+after+second+after, first+before+second+after, first+after+second+before)
}

func TestRemovedElseAfterAReturnIsNoNestingChange(t *testing.T) {
	const withoutElse = "|n++|if n > 1 {|return|}||for range n {|print(2)|}"
	expectReverts(t, "print(0)|n++|if n > 1 {|return|} else {||for range n {|print(2)|}|}", "print(1)"+withoutElse, "print(0)"+withoutElse)
}
