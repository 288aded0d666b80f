// Package expect holds the assertions that tests share.
package expect

import (
	"strings"
	"testing"
)

// NoError stops the test if err is not nil.
func NoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Equal fails the test unless actual equals expected.
func Equal[T comparable](tb testing.TB, actual, expected T) {
	tb.Helper()
	if actual != expected {
		tb.Errorf("\nactual   %#v\nexpected %#v", actual, expected)
	}
}

// Contains fails the test unless text contains every substring.
func Contains(tb testing.TB, text string, substrings ...string) {
	tb.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			tb.Errorf("expected %q in:\n%s", substring, text)
		}
	}
}

// NotContains fails the test if text contains substring.
func NotContains(tb testing.TB, text, substring string) {
	tb.Helper()
	if strings.Contains(text, substring) {
		tb.Errorf("unexpected %q in:\n%s", substring, text)
	}
}
