package safetext

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestCollapseWhitespace(t *testing.T) {
	expect.Equal(t, CollapseWhitespace(" a\r\n\tb  c "), "a b c")
}

func TestFormatCountPluralizesAllButOne(t *testing.T) {
	for count, expected := range []string{"0 mutants", "1 mutant", "2 mutants"} {
		expect.Equal(t, FormatCount(count, "mutant"), expected)
	}
}

func TestFormatListCountsItemsAfterTheThird(t *testing.T) {
	expect.Equal(t, FormatList([]string{"a", "b", "c"}), "a, b, c")
	expect.Equal(t, FormatList([]string{"a", "b", "c", "d"}), "a, b, c and 1 more")
}

func TestWorkflowCommandIsOneLineOfLimitedLength(t *testing.T) {
	actual := FormatWorkflowCommand("notice", "file="+EscapeWorkflowProperty("a,b:c%"), "5%\n::error::x")
	expect.Equal(t, actual, "::notice file=a%2Cb%3Ac%25::5%25%0A\\::error::x\n")
	expect.Equal(t, strings.Count(FormatWorkflowCommand("notice", "", strings.Repeat("x", 5000)), "x"), 4095)
}
