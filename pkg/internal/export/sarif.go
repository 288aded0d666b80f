package export

import (
	"net/url"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/thresh-go/thresh/pkg/report"
)

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID              string           `json:"ruleId"`
		Level               string           `json:"level"`
		Message             sarifText        `json:"message"`
		Locations           [1]sarifLocation `json:"locations"`
		PartialFingerprints struct {
			// GitHub computes primaryLocationLineHash itself, from the source.
			MutantID string `json:"threshMutantId/v1"`
		} `json:"partialFingerprints"`
	}
	sarifLocation struct {
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

// renderSARIF returns a SARIF 2.1.0 log with a rule per operator and a result per survivor.
func (e *Exporter) renderSARIF() ([]byte, error) {
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	rules := []sarifRule{}
	for path, m := range e.listResults() {
		if !slices.ContainsFunc(rules, func(rule sarifRule) bool { return rule.ID == m.Operator }) {
			rules = append(rules, buildSARIFRule(m.Operator))
		}
		run.Results = append(run.Results, buildSARIFResult(path, m, e.formatResultMessage(m)))
	}
	run.Tool.Driver.Name, run.Tool.Driver.Rules = "thresh", rules
	return safetext.MarshalJSON(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func buildSARIFRule(operator string) sarifRule {
	return sarifRule{
		ID:               operator,
		ShortDescription: sarifText{"Surviving mutant: " + operator},
		FullDescription:  sarifText{"The tests still pass after the " + operator + " operator breaks this code."},
		Help:             sarifText{"Add the input or assertion that the message names. If the change cannot matter, mark the line with //thresh:ignore or run thresh accept."},
	}
}

// In a SARIF message, brackets make links and braces make placeholders.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func buildSARIFResult(path string, m *report.Mutant, message string) sarifResult {
	result := sarifResult{RuleID: m.Operator, Level: "warning", Message: sarifText{sarifEscaper.Replace(message)}}
	if m.ErrorGuard {
		result.Level = "note"
	}
	// The id is stable when lines move and distinguishes two mutants of one line, which a hash of the line would not.
	result.PartialFingerprints.MutantID = m.ID
	location := &result.Locations[0].PhysicalLocation
	location.ArtifactLocation.URI = (&url.URL{Path: path}).String()
	location.Region = sarifRegion{m.Location.Start.Line, m.Location.Start.Column, m.Location.End.Line, m.Location.End.Column}
	return result
}
