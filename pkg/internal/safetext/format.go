package safetext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// CollapseWhitespace joins the words of text with single spaces.
func CollapseWhitespace(text string) string { return strings.Join(strings.Fields(text), " ") }

// Truncate shortens text to at most maxRunes runes, the last of which is then an ellipsis.
func Truncate(text string, maxRunes int) string {
	if utf8.RuneCountInString(text) <= maxRunes {
		return text
	}
	return string([]rune(text)[:maxRunes-1]) + "…"
}

// FormatCount returns "1 mutant" or "2 mutants".
func FormatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// FormatList joins the first 3 items with commas, and counts the rest.
func FormatList(items []string) string {
	const maxItems = 3
	if len(items) <= maxItems {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxItems], ", "), len(items)-maxItems)
}
