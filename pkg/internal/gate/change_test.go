package gate

import (
	"testing"

	"github.com/thresh-go/thresh/pkg/report"
)

func TestMutantIsInTheChangeWhenItOverlapsAChangedLine(t *testing.T) {
	files := Files{"a.go": {Lines: []int{5, 8}}, "whole.go": {Retested: true}}
	for location, expected := range map[report.Location]bool{
		newSpan(5, 1, 5, 1): true, newSpan(8, 3, 9, 1): true, newSpan(2, 1, 12, 2): true, newSpan(4, 1, 5, 2): true,
		newSpan(4, 1, 5, 1): false, newSpan(6, 1, 7, 9): false, newSpan(9, 1, 9, 2): false,
	} {
		m := &report.Mutant{Location: location}
		if files.HasMutant("a.go", m) != expected || !files.HasMutant("whole.go", m) || files.HasMutant("other.go", m) {
			t.Errorf("%v: expected %v", location, expected)
		}
	}
}
