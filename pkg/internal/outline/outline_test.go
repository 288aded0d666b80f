package outline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestDeclarationsAreNamedAsMutantsNameThem(t *testing.T) {
	const source = `package p
import "fmt"
//line other.go:100
func Plain() {
	var local int
}
func (l *List[K, V]) Push() {}
func (Value) String() string
type List[K, V any] struct{}
const (
	a, b = 1, 2
	c    = 3
)
var handler = func() { type local int }
`
	found, err := Declarations("p.go", source)
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, d := range found {
		actual = append(actual, fmt.Sprintf("%s %d-%d", d.Name, d.Start.Line, d.End.Line))
	}
	expected := []string{"Plain 4-6", "List.Push 7-7", "Value.String 8-8", "List 9-9", "a 11-11", "c 12-12", "handler 14-14"}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestSyntaxErrorNamesItsPlace(t *testing.T) {
	if _, err := Declarations("p.go", "package p\nfunc {"); err == nil || !strings.HasPrefix(err.Error(), "p.go:2:") {
		t.Errorf("error = %v", err)
	}
}

func TestCodeLinesLeaveOutCommentsButNotRawStrings(t *testing.T) {
	const source = "package p\r\n\r\n//line x.go:50\r\nvar s = `\r\n// text\r\n` /* a\r\nb */\r\nvar (\r\n) // end"
	if actual, expected := slices.Sorted(maps.Keys(CodeLines(source))), []int{1, 4, 5, 6, 8, 9}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestTokensSpellOutOperatorsAndStopOnRequest(t *testing.T) {
	var actual []string
	for word := range Tokens("a <= 1 // note\nb + c") {
		if word.Text == "b" {
			break
		}
		actual = append(actual, word.Text)
	}
	if expected := []string{"a", "<=", "1", "// note", "\n"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}
