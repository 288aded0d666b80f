// Package label formats shelf labels.
package label

import (
	"strings"

	"example.com/inventory/audit"
)

// Format has a mutant after text that is longer in UTF-8 than in UTF-16.
func Format(name string, isFragile bool) string {
	audit.Record(name)
	switch {
	case !isFragile:
		name = strings.TrimPrefix(name, "new ")
		name = strings.ToLower(name)
	default:
		name = strings.Repeat("🥚é", len(name)%2) + name
	}
	return name
}

// Invert is a function literal in a variable.
var Invert = func(flags int) (int, bool) { return -flags & 0xF, true }

// GetWidth has ignored mutants.
func GetWidth(name string) int {
	return len(name) * 2 //thresh:ignore arithmetic -- any margin will do
}
