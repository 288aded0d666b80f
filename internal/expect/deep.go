package expect

import (
	"reflect"
	"slices"
	"testing"
)

// Elements fails the test unless actual holds exactly the expected elements, in order. A nil slice equals an empty one.
func Elements[T comparable](tb testing.TB, actual []T, expected ...T) {
	tb.Helper()
	if !slices.Equal(actual, expected) {
		tb.Errorf("\nactual   %+v\nexpected %+v", actual, expected)
	}
}

// DeepEqual fails the test unless actual and expected are deeply equal.
func DeepEqual[T any](tb testing.TB, actual, expected T) {
	tb.Helper()
	if !reflect.DeepEqual(actual, expected) {
		tb.Errorf("\nactual   %+v\nexpected %+v", actual, expected)
	}
}

// ErrorContains stops the test if err is nil, and fails it unless the message contains every substring.
func ErrorContains(tb testing.TB, err error, substrings ...string) {
	tb.Helper()
	if err == nil {
		tb.Fatalf("expected an error with %q", substrings)
	}
	Contains(tb, err.Error(), substrings...)
}
