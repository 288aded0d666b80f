package export

import (
	"cmp"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/report"
)

// maxGroupsPerFile is few enough for a reviewer to read them all.
const maxGroupsPerFile = 7

// selectForReview keeps the most useful groups: at most one per line, maxGroupsPerFile per file and maxGroups in all.
// Functions and their groups are returned most useful first. omittedCount counts the findings in the other groups.
func selectForReview(functions []*findings.Function, maxGroups int) (listed []*findings.Function, omittedCount int) {
	type candidate struct {
		function *findings.Function
		group    findings.Group
		// index is the group's rank within its function. Sorting on it spreads the selection over functions.
		index int
	}
	var candidates []candidate
	for _, f := range functions {
		groups := slices.Clone(f.Groups)
		slices.SortStableFunc(groups, compareUsefulness)
		for i, group := range groups {
			candidates = append(candidates, candidate{f, group, i})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(compareUsefulness(a.group, b.group), cmp.Compare(a.index, b.index))
	})

	selectedLines := map[string][]int{}
	copies := map[*findings.Function]*findings.Function{}
	for _, c := range candidates {
		lines, line := selectedLines[c.function.Path], c.group[0].Location.Start.Line
		if maxGroups == 0 || len(lines) == maxGroupsPerFile || slices.Contains(lines, line) {
			omittedCount += len(c.group)
			continue
		}
		maxGroups, selectedLines[c.function.Path] = maxGroups-1, append(lines, line)
		if copies[c.function] == nil {
			limited := *c.function
			limited.Groups = nil
			copies[c.function], listed = &limited, append(listed, &limited)
		}
		copies[c.function].Groups = append(copies[c.function].Groups, c.group)
	}
	return listed, omittedCount
}

func compareUsefulness(a, b findings.Group) int {
	return cmp.Compare(rankUsefulness(a[0]), rankUsefulness(b[0]))
}

// rankUsefulness is lowest for a defect that tests run and do not notice, which coverage tools cannot show.
func rankUsefulness(m *report.Mutant) int {
	switch {
	case m.ErrorGuard:
		return 4
	case m.Operator == report.RevertOperator:
		return 0
	case findings.GetCause(m) == report.MissingAssertion:
		return 1
	case m.Status == report.Survived:
		return 2
	}
	return 3
}
