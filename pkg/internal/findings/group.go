package findings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

// Function is a top-level declaration with its findings.
type Function struct {
	Path, Subject string
	// Text is the source of the file at Path.
	Text *report.Text
	// FindingCount counts the mutants in Groups, and MutantCount all of the declaration's mutants.
	FindingCount, MutantCount int
	Groups                    []Group
	// survivorCount counts the findings that tests cover.
	survivorCount int
}

// Group holds findings that one new test case or assertion is likely to kill together. The first represents the group.
type Group []*report.Mutant

// IsFinding reports whether m is undetected and not accepted.
func IsFinding(m *report.Mutant) bool { return m.Status.Undetected() && m.Accepted == "" }

// RankFunctions returns the functions that have findings. Those with the most survivors come first, since a survivor
// is a defect in code that passes for tested. Those in a package without coverage come last.
func RankFunctions(r *report.Report) []*Function {
	covered, uncovered := splitByCoverage(ListPackages(r))
	return append(rankPackageFunctions(r, covered), rankPackageFunctions(r, uncovered)...)
}

// RankForSummary is RankFunctions, except that a package without coverage is returned whole instead of by function.
// A narrowed run that selects single mutants, or only uncovered code, keeps all of its functions.
func RankForSummary(r *report.Report) (functions []*Function, uncovered []*Package) {
	covered, uncovered := splitByCoverage(ListPackages(r))
	if scope := r.Run.Scope; len(scope.IDs) > 0 || scope.Narrowed() && len(covered) == 0 {
		return RankFunctions(r), nil
	}
	return rankPackageFunctions(r, covered), slices.DeleteFunc(uncovered, func(p *Package) bool { return p.findingCount == 0 })
}

func splitByCoverage(packages []*Package) (covered, uncovered []*Package) {
	for _, p := range packages {
		// A shard, or a run that was stopped, has not evaluated all that tests might cover.
		if p.Stats.Coverage().Part == 0 && p.Stats.Interrupted+p.Stats.Suspicious == 0 {
			uncovered = append(uncovered, p)
		} else {
			covered = append(covered, p)
		}
	}
	return covered, uncovered
}

func rankPackageFunctions(r *report.Report, packages []*Package) []*Function {
	var functions []*Function
	for _, p := range packages {
		for _, path := range p.Files {
			functions = append(functions, groupByFunction(path, r.Files[path])...)
		}
	}
	slices.SortStableFunc(functions, func(a, b *Function) int {
		return cmp.Or(cmp.Compare(b.survivorCount, a.survivorCount), cmp.Compare(b.FindingCount, a.FindingCount), cmp.Compare(a.MutantCount, b.MutantCount))
	})
	return functions
}

// IsNotable reports whether a summary lists m although it is no finding: it was requested by id, is
// suspicious or, if listTimeouts is set, timed out without being accepted.
func IsNotable(r *report.Report, m *report.Mutant, listTimeouts bool) bool {
	isRequested := len(r.Run.Scope.IDs) > 0 && !IsFinding(m)
	return isRequested || m.Status == report.RuntimeError || listTimeouts && m.Status == report.Timeout && m.Accepted == ""
}

func groupByFunction(path string, file *report.File) []*Function {
	var functions []*Function
	bySubject := map[string]*Function{}
	text := report.NewText(file.Source)
	// inCoverageGap is set while the last evaluated mutant is not covered.
	inCoverageGap := false
	for _, m := range file.Mutants {
		f := bySubject[m.Subject]
		if f == nil {
			f = &Function{Path: path, Subject: m.Subject, Text: text}
			bySubject[m.Subject] = f
			functions = append(functions, f)
		}
		f.MutantCount++
		if IsFinding(m) {
			f.addFinding(m, inCoverageGap)
		}
		if m.Status != report.Ignored && m.Status != report.Pending {
			inCoverageGap = m.Status == report.NoCoverage
		}
	}
	return slices.DeleteFunc(functions, func(f *Function) bool { return f.FindingCount == 0 })
}

// maxGroupLookback bounds the search for a matching group, so a generated line with thousands of mutants takes linear time.
const maxGroupLookback = 8

func (f *Function) addFinding(m *report.Mutant, inCoverageGap bool) {
	f.FindingCount++
	if m.Status == report.Survived {
		f.survivorCount++
	}
	for i := len(f.Groups) - 1; i >= max(len(f.Groups)-maxGroupLookback, 0); i-- {
		if sharesCause(f.Groups[i][0], m, inCoverageGap && i == len(f.Groups)-1) {
			f.Groups[i] = append(f.Groups[i], m)
			return
		}
	}
	f.Groups = append(f.Groups, Group{m})
}

func sharesCause(first, m *report.Mutant, inSameCoverageGap bool) bool {
	switch {
	case GetCause(first) != GetCause(m):
		return false
	case m.Status == report.NoCoverage:
		return inSameCoverageGap
	case m.Cause == report.MissingInput && first.StatusReason != m.StatusReason:
		return false
	}
	return m.Location.Start.Line <= first.Location.End.Line
}

// LimitGroups keeps at most maxGroups groups, and counts the findings that it omits. When not all
// groups fit, it also limits each function, so that the result names several functions.
func LimitGroups(functions []*Function, maxGroups int) (listed []*Function, omittedCount int) {
	const minGroupsPerFunction = 3
	groupsPerFunction, groupCount := maxGroups, 0
	for _, f := range functions {
		groupCount += len(f.Groups)
	}
	if groupCount > maxGroups {
		groupsPerFunction = max(minGroupsPerFunction, maxGroups/len(functions))
	}
	for _, f := range functions {
		limited := *f
		limited.Groups = f.Groups[:min(len(f.Groups), groupsPerFunction, maxGroups)]
		maxGroups -= len(limited.Groups)
		if len(limited.Groups) > 0 {
			listed = append(listed, &limited)
		}
		for _, omitted := range f.Groups[len(limited.Groups):] {
			omittedCount += len(omitted)
		}
	}
	return listed, omittedCount
}

// FormatHeading returns the function's name, and its counts as "2 of 9 mutants undetected".
func (f *Function) FormatHeading() (name, counts string) {
	return cmp.Or(f.Subject, f.Path), fmt.Sprintf("%d of %s undetected", f.FindingCount, safetext.FormatCount(f.MutantCount, "mutant"))
}

// DescribeRest gives the count and lines of the findings after the first. It is empty for a group of one.
func (g Group) DescribeRest() string {
	if len(g) == 1 {
		return ""
	}
	firstLine, lastLine := g[1].Location.Start.Line, g[len(g)-1].Location.Start.Line
	if firstLine == lastLine {
		return fmt.Sprintf("%d more with this cause on line %d", len(g)-1, firstLine)
	}
	return fmt.Sprintf("%d more with this cause on lines %d-%d", len(g)-1, firstLine, lastLine)
}
