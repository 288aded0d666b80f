// Package killmatrix rates a suite's tests from a report that names every test that covers or kills each mutant.
package killmatrix

import (
	"maps"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/report"
)

// Build returns a row for each top-level test of r, ordered by id, and a minimal set of them.
func Build(r *report.Report) *report.TestMatrix {
	rows := map[string]*report.TestKills{}
	getRow := func(id string) *report.TestKills {
		if rows[id] == nil {
			rows[id] = &report.TestKills{ID: id}
		}
		return rows[id]
	}
	for _, file := range r.TestFiles {
		for _, test := range file.Tests {
			if test.ID == findings.GetTopLevelID(test.ID) {
				getRow(test.ID).DurationMS = test.DurationMS
			}
		}
	}
	var killerSets [][]string
	for _, m := range r.All() {
		var killers []string
		if m.Status.Detected() {
			killers = listTopLevelIDs(m.KilledBy)
		}
		// A test can kill a mutant without running its code, as with a constant.
		for _, id := range listTopLevelIDs(slices.Concat(m.CoveredBy, killers)) {
			getRow(id).Covered++
		}
		for _, id := range killers {
			getRow(id).Killed++
		}
		if len(killers) == 1 {
			getRow(killers[0]).UniqueKills++
		}
		if len(killers) > 0 {
			killerSets = append(killerSets, killers)
		}
	}
	matrix := &report.TestMatrix{Tests: make([]report.TestKills, 0, len(rows))}
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		matrix.Tests = append(matrix.Tests, *rows[id])
	}
	matrix.MinimalSet = findMinimalSet(matrix.Tests, killerSets)
	return matrix
}

func listTopLevelIDs(ids []string) []string {
	topLevelIDs := make([]string, len(ids))
	for i, id := range ids {
		topLevelIDs[i] = findings.GetTopLevelID(id)
	}
	slices.Sort(topLevelIDs)
	return slices.Compact(topLevelIDs)
}

// CountUnattributedKills counts the detected mutants that no test is named for, such as one that panics in init.
func CountUnattributedKills(r *report.Report) int {
	count := 0
	for _, m := range r.All() {
		if m.Status.Detected() && len(m.KilledBy) == 0 {
			count++
		}
	}
	return count
}
