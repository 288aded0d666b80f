package htmlpage

import (
	"time"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/report"
)

// The script receives the headline, the finding groups and the shared wording from Go, so that they match
// the other output formats. It computes only the counts that depend on the filters.
type (
	pageData struct {
		Project    string                              `json:"project"`
		Caveat     string                              `json:"caveat"`
		Notes      []string                            `json:"notes,omitempty"`
		Score      ratedText                           `json:"score"`
		Counts     string                              `json:"counts"`
		Floor      *ratedText                          `json:"floor,omitempty"`
		Thresholds report.Thresholds                   `json:"thresholds"`
		History    []historyPoint                      `json:"history,omitempty"`
		Packages   []packageData                       `json:"packages,omitempty"`
		Groups     [][]string                          `json:"groups,omitempty"`
		Matrix     *matrixData                         `json:"matrix,omitempty"`
		Causes     map[report.Cause]findings.CauseText `json:"causes"`
		// StatusNames has the display name of every status in the report.
		StatusNames     map[report.Status]string `json:"statusNames"`
		MemoryCapReason string                   `json:"memoryCapReason"`
		RuledOutAdvice  string                   `json:"ruledOutAdvice"`
		// RecheckCommand has IDPlaceholder in place of a mutant id.
		RecheckCommand string `json:"recheckCommand"`
		IDPlaceholder  string `json:"idPlaceholder"`
		*testTable
	}
	// ratedText is a percentage with the text and the color to display for it.
	ratedText struct {
		Percent float64         `json:"percent"`
		Text    string          `json:"text"`
		Rating  findings.Rating `json:"rating"`
	}
	historyPoint struct {
		Time    time.Time `json:"time"`
		Percent float64   `json:"percent"`
		Text    string    `json:"text"`
	}
	packageData struct {
		Path  string     `json:"path"`
		Files []fileData `json:"files"`
	}
	fileData struct {
		Path    string       `json:"path"`
		Source  string       `json:"source"`
		Mutants []mutantData `json:"mutants"`
	}
	// mutantData shadows the mutant's test ids with indexes into testTable.Lists.
	mutantData struct {
		*report.Mutant
		KilledBy  int `json:"killedBy,omitempty"`
		CoveredBy int `json:"coveredBy,omitempty"`
		Extend    int `json:"extend,omitempty"`
	}
	matrixData struct {
		Rows []matrixRow `json:"rows"`
	}
	matrixRow struct {
		report.TestKills
		Name         string `json:"name"`
		InMinimalSet bool   `json:"in_minimal_set"`
	}
)

func buildPageData(input Input) pageData {
	const idPlaceholder = "MUTANT_ID"
	analysis := input.Analysis
	r, score := analysis.Report, analysis.Stats.Score()
	data := pageData{
		Project:         input.Project,
		Caveat:          analysis.Caveat,
		Notes:           findings.ListNotes(r),
		Score:           ratedText{score.Percent(), analysis.FormatScore(), findings.RateScore(score, r.Thresholds)},
		Counts:          findings.FormatScoreCounts(analysis.Stats),
		Thresholds:      r.Thresholds,
		Groups:          listGroupIDs(analysis.Functions),
		Matrix:          buildMatrixData(input.Matrix, analysis.Tests),
		Causes:          map[report.Cause]findings.CauseText{},
		StatusNames:     map[report.Status]string{},
		MemoryCapReason: report.MemoryCapReason, RuledOutAdvice: findings.RuledOutAdvice,
		RecheckCommand: input.Invocation.FormatRecheck(idPlaceholder),
		IDPlaceholder:  idPlaceholder,
		testTable:      newTestTable(analysis.Tests),
	}
	data.Packages = buildPackageData(r, data.testTable)
	if analysis.Floor != nil {
		message, rating := analysis.CompareToFloor()
		data.Floor = &ratedText{*analysis.Floor, message, rating}
	}
	for _, run := range input.History {
		data.History = append(data.History, historyPoint{run.Time, run.Stats.Score().Percent(), run.Stats.Score().String()})
	}
	for _, status := range []report.Status{report.Killed, report.Survived, report.NoCoverage, report.Timeout} {
		data.StatusNames[status] = findings.FormatStatus(status)
	}
	for _, m := range r.All() {
		cause := findings.GetCause(m)
		data.StatusNames[m.Status], data.Causes[cause] = findings.FormatStatus(m.Status), findings.DescribeCause(cause)
	}
	return data
}

func buildPackageData(r *report.Report, tests *testTable) []packageData {
	var packages []packageData
	for _, p := range findings.ListPackages(r) {
		var files []fileData
		for _, path := range p.Files {
			file := fileData{Path: path, Source: r.Files[path].Source}
			for _, m := range r.Files[path].Mutants {
				mutant := mutantData{Mutant: findings.RevealStrings(m), KilledBy: tests.internList(m.KilledBy...), CoveredBy: tests.internList(m.CoveredBy...)}
				if m.Extend != "" {
					mutant.Extend = tests.internList(m.Extend)
				}
				file.Mutants = append(file.Mutants, mutant)
			}
			files = append(files, file)
		}
		packages = append(packages, packageData{p.Path, files})
	}
	return packages
}

func listGroupIDs(functions []*findings.Function) [][]string {
	var groups [][]string
	for _, f := range functions {
		for _, group := range f.Groups {
			ids := make([]string, len(group))
			for i, m := range group {
				ids[i] = m.ID
			}
			groups = append(groups, ids)
		}
	}
	return groups
}

func buildMatrixData(matrix *report.TestMatrix, index findings.TestIndex) *matrixData {
	if matrix == nil {
		return nil
	}
	inMinimalSet := map[string]bool{}
	for _, id := range matrix.MinimalSet {
		inMinimalSet[id] = true
	}
	rows := make([]matrixRow, len(matrix.Tests))
	for i, test := range matrix.Tests {
		rows[i] = matrixRow{test, index.FormatName(test.ID), inMinimalSet[test.ID]}
	}
	return &matrixData{rows}
}
