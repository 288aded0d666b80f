package killmatrix

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/report"
)

// findMinimalSet returns sorted ids that include a test of every killer set, and of which none can be left out.
// The smallest such set is NP-hard to find, so this is the greedy approximation.
func findMinimalSet(tests []report.TestKills, killerSets [][]string) []string {
	// kills holds indexes into killerSets, and gains counts those that no selected test kills.
	kills, gains := map[string][]int{}, map[string]int{}
	for mutant, killers := range killerSets {
		for _, id := range killers {
			kills[id] = append(kills[id], mutant)
			gains[id]++
		}
	}
	var selected []report.TestKills
	selectedKillerCounts := make([]int, len(killerSets))
	selectTest := func(test report.TestKills) {
		selected = append(selected, test)
		for _, mutant := range kills[test.ID] {
			if selectedKillerCounts[mutant]++; selectedKillerCounts[mutant] == 1 {
				for _, id := range killerSets[mutant] {
					gains[id]--
				}
			}
		}
	}
	for _, test := range tests {
		if test.UniqueKills > 0 {
			selectTest(test)
		}
	}
	candidates := slices.Clone(tests)
	for {
		if candidates = slices.DeleteFunc(candidates, func(test report.TestKills) bool { return gains[test.ID] == 0 }); len(candidates) == 0 {
			break
		}
		selectTest(slices.MinFunc(candidates, func(a, b report.TestKills) int { return cmp.Or(gains[b.ID]-gains[a.ID], compareDurations(a, b)) }))
	}

	// Later choices can make an earlier one redundant. The slowest are dropped first.
	slices.SortStableFunc(selected, func(a, b report.TestKills) int { return compareDurations(b, a) })
	ids := []string{}
	for _, test := range selected {
		if slices.ContainsFunc(kills[test.ID], func(mutant int) bool { return selectedKillerCounts[mutant] == 1 }) {
			ids = append(ids, test.ID)
			continue
		}
		for _, mutant := range kills[test.ID] {
			selectedKillerCounts[mutant]--
		}
	}
	slices.Sort(ids)
	return ids
}

// compareDurations ignores fractions of a millisecond, which are noise that would change the set from run to run.
func compareDurations(a, b report.TestKills) int { return int(a.DurationMS) - int(b.DurationMS) }

// PackageRun selects some tests of one package.
type PackageRun struct {
	// Dir is slash-separated and relative to the project's root.
	Dir string
	// Pattern is the value of go test's -run flag.
	Pattern string
}

// ListPackageRuns returns the runs that select exactly the tests with the given sorted ids.
func ListPackageRuns(ids []string) []PackageRun {
	var runs []PackageRun
	names := map[string][]string{}
	for _, id := range ids {
		dir, name := findings.SplitTestID(id)
		if names[dir] == nil {
			runs = append(runs, PackageRun{Dir: dir})
		}
		names[dir] = append(names[dir], regexp.QuoteMeta(name))
	}
	for i, run := range runs {
		runs[i].Pattern = "^(" + strings.Join(names[run.Dir], "|") + ")$"
	}
	return runs
}
