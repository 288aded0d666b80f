package thresh

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/internal/terminal"
	"github.com/thresh-go/thresh/pkg/report"
)

// selectOutput discards the command's text when asJSON is set, so that Stdout gets only the value of finishOutput.
func (s *session) selectOutput(asJSON bool) {
	if s.printsJSON = asJSON; asJSON {
		s.out = terminal.New(io.Discard, s.Getenv)
	}
}

// finishOutput prints document under --json, and returns the first error in writing to Stdout.
func (s *session) finishOutput(document any) error {
	if s.printsJSON {
		return s.printJSON(document)
	}
	return s.out.Err()
}

// printJSON writes a value to Stdout.
func (s *session) printJSON(value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // code is full of <, > and &
	err := encoder.Encode(value)
	if err == nil {
		_, err = s.Stdout.Write(safetext.SanitizeJSON(text.Bytes()))
	}
	return err
}

// ensureArray makes a nil slice encode as [] instead of null.
func ensureArray[T any](items []T) []T { return append([]T{}, items...) }

// getPercent returns nil for a ratio of no mutants, which has no value.
func getPercent(ratio report.Ratio) *float64 {
	if ratio.Whole == 0 {
		return nil
	}
	percent := ratio.Percent()
	return &percent
}

// The jsonschema tags of the JSON types are the descriptions in docs/schemas.
type mutantJSON struct {
	ID          string         `json:"id"`
	File        string         `json:"file" jsonschema:"Relative to the project's root."`
	Line        int            `json:"line"`
	Column      int            `json:"column" jsonschema:"In UTF-16 code units, from 1."`
	Subject     string         `json:"subject" jsonschema:"The enclosing declaration, as --func takes it."`
	Operator    string         `json:"operator"`
	Original    string         `json:"original"`
	Replacement string         `json:"replacement"`
	Diff        string         `json:"diff" jsonschema:"The changed lines, truncated when long."`
	Status      Status         `json:"status"`
	Cause       report.Cause   `json:"cause,omitempty" jsonschema:"What the tests lack."`
	Reason      string         `json:"reason,omitempty" jsonschema:"Why the mutant is undetected, the killing test's failure, or why there is no result."`
	Advice      string         `json:"advice,omitempty" jsonschema:"The test to extend or to write."`
	Extend      string         `json:"extend,omitempty" jsonschema:"The test or subtest to extend, as directory:name."`
	ExtendFile  string         `json:"extend_file,omitempty" jsonschema:"The file of that test."`
	Values      *report.Values `json:"values,omitempty" jsonschema:"The original and the mutated value at the first infection, or the closest operands seen. Strings are quoted, and may be secrets."`
	IsRuledOut  bool           `json:"ruled_out,omitempty" jsonschema:"The types or an earlier guard exclude the missing input, so the mutant is probably equivalent."`
	KilledBy    []string       `json:"killed_by,omitempty"`
	CoveredBy   []string       `json:"covered_by,omitempty" jsonschema:"The first few tests that cover an undetected mutant."`
	Accepted    string         `json:"accepted,omitempty" jsonschema:"The reason in mutation-accepted.toml."`
	Recheck     string         `json:"recheck" jsonschema:"The shell command that evaluates this mutant again."`
}

// mutantEncoder converts the mutants of one report.
type mutantEncoder struct {
	report     *report.Report
	invocation findings.Invocation
	tests      findings.TestIndex
	texts      map[string]*report.Text
}

func (s *session) newMutantEncoder(r *report.Report) *mutantEncoder {
	return &mutantEncoder{r, s.getInvocation(), findings.IndexTests(r), map[string]*report.Text{}}
}

func (e *mutantEncoder) encodeMutant(path string, m *Mutant) mutantJSON {
	if e.texts[path] == nil {
		e.texts[path] = report.NewText(e.report.Files[path].Source)
	}
	encoded := mutantJSON{
		ID: m.ID, File: path, Line: m.Location.Start.Line, Column: m.Location.Start.Column, Subject: m.Subject, Operator: m.Operator,
		Original: e.texts[path].Original(m), Replacement: m.Replacement, Diff: findings.FormatDiff(e.texts[path], m),
		Status: m.Status, Reason: m.StatusReason, KilledBy: m.KilledBy, CoveredBy: m.CoveredBy, Accepted: m.Accepted,
		Recheck: e.invocation.FormatRecheck(m.ID),
	}
	if m.Status.Undetected() {
		encoded.Cause, encoded.Reason, encoded.Advice = findings.GetCause(m), findings.FormatReason(findings.RevealStrings(m)), e.tests.FormatAdvice(m)
		encoded.Extend, encoded.ExtendFile = m.Extend, e.tests.FindFile(m.Extend)
		encoded.Values, encoded.IsRuledOut = m.Values, m.IsRuledOut
	}
	return encoded
}

// runJSON is the output of mutate and merge.
type runJSON struct {
	Stats    Stats         `json:"stats" jsonschema:"The same as mutation-stats.json."`
	Score    *float64      `json:"score" jsonschema:"100 × killed / (killed + survived); null when both are 0."`
	Caveat   string        `json:"caveat,omitempty" jsonschema:"Why this is not the project's score: the run was narrowed, unfinished or untrustworthy."`
	Notes    []string      `json:"notes" jsonschema:"Skipped and flaky tests, and whatever else the score leaves out."`
	Findings []findingJSON `json:"findings" jsonschema:"Every undetected mutant that is not accepted, the most useful first."`
	Results  []mutantJSON  `json:"results" jsonschema:"Other mutants of note: those named by --id, suspicious ones and, under --strict, timeouts."`
	Page     string        `json:"page" jsonschema:"The path of the HTML report."`
}

type findingJSON struct {
	mutantJSON
	Group string `json:"group" jsonschema:"The id of the first finding that the same new test is likely to kill."`
}

func (s *session) encodeRun(r *report.Report, options terminal.SummaryOptions) runJSON {
	stats, encoder := r.Stats(), s.newMutantEncoder(r)
	run := runJSON{
		Stats: stats, Score: getPercent(stats.Score()), Caveat: findings.FormatCaveat(r), Notes: ensureArray(findings.ListNotes(r)),
		Findings: []findingJSON{}, Results: []mutantJSON{}, Page: options.PagePath,
	}
	for _, function := range findings.RankFunctions(r) {
		for _, group := range function.Groups {
			for _, m := range group {
				run.Findings = append(run.Findings, findingJSON{encoder.encodeMutant(function.Path, m), group[0].ID})
			}
		}
	}
	for path, m := range r.All() {
		if findings.IsNotable(r, m, options.ListTimeouts) {
			run.Results = append(run.Results, encoder.encodeMutant(path, m))
		}
	}
	return run
}
