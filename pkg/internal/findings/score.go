package findings

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

// Rating classifies a score against the report's thresholds. Output formats map it to a color.
type Rating string

// The ratings. A score of no mutants is Unrated.
const (
	Unrated Rating = ""
	Low     Rating = "low"
	Medium  Rating = "medium"
	High    Rating = "high"
)

// RateScore compares score with thresholds, which are inclusive lower bounds.
func RateScore(score report.Ratio, thresholds report.Thresholds) Rating {
	switch {
	case score.Whole == 0:
		return Unrated
	case score.Meets(float64(thresholds.High)):
		return High
	case score.Meets(float64(thresholds.Low)):
		return Medium
	}
	return Low
}

// FormatScoreCounts gives the counts that the score is computed from, and the coverage.
func FormatScoreCounts(s report.Stats) string {
	return fmt.Sprintf("%d killed, %d survived; tests cover %s of the mutants (%d of %d)",
		s.Killed, s.Survived, s.Coverage(), s.Coverage().Part, s.Coverage().Whole)
}

// Package is one directory's files and counts.
type Package struct {
	Path  string
	Files []string
	Stats report.Stats

	findingCount int
}

// ListPackages returns the packages that have mutants, in path order.
func ListPackages(r *report.Report) []*Package {
	byPath := map[string]*Package{}
	for file, m := range r.All() {
		dir := path.Dir(file)
		if byPath[dir] == nil {
			byPath[dir] = &Package{Path: dir}
		}
		p := byPath[dir]
		if len(p.Files) == 0 || p.Files[len(p.Files)-1] != file {
			p.Files = append(p.Files, file)
		}
		p.Stats.Add(m)
		if IsFinding(m) {
			p.findingCount++
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *Package) int { return strings.Compare(a.Path, b.Path) })
}

// TableCell is one cell of the package table. Only a score has a Rating.
type TableCell struct {
	Text   string
	Rating Rating
}

// BuildPackageTable returns a row per package, and a total row when there are several.
func BuildPackageTable(r *report.Report) (header []string, rows [][]TableCell) {
	buildRow := func(name string, s report.Stats) []TableCell {
		cells := []TableCell{{Text: name}, {s.Score().String(), RateScore(s.Score(), r.Thresholds)}, {Text: s.Coverage().String()}}
		for _, count := range []int{s.Killed, s.Survived, s.NoTests, s.Timeout + s.Segfault, s.Total} {
			cells = append(cells, TableCell{Text: strconv.Itoa(count)})
		}
		return cells
	}
	for _, p := range ListPackages(r) {
		rows = append(rows, buildRow(p.Path, p.Stats))
	}
	if len(rows) > 1 {
		rows = append(rows, buildRow("all", r.Stats()))
	}
	return []string{"Package", "Score", "Covered", "Killed", "Survived", "No tests", "Timeout", "Mutants"}, rows
}
