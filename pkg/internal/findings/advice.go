package findings

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/thresh-go/thresh/pkg/report"
)

// CauseText is the text that every output format uses for one cause.
type CauseText struct {
	// Label names what the tests lack, and Reason is the default for an empty StatusReason.
	Label  string `json:"label"`
	Reason string `json:"reason"`
	// Goal ends the advice: "extend TestParse" or "write a test", and then this.
	Goal string `json:"goal"`
}

// DescribeCause returns the text for cause.
func DescribeCause(cause report.Cause) CauseText {
	switch cause {
	case report.NotCovered:
		return CauseText{"missing test", "no test covers it", "to cover this code"}
	case report.MissingInput:
		return CauseText{"missing input", "tests cover it, but the value never differs", "with that input"}
	case report.MissingAssertion:
		return CauseText{"missing assertion", "the value differs, and nothing checks it", "to check the effect"}
	}
	return CauseText{"survived", "the tests pass with this change", "to fail with this change"}
}

// GetCause returns the cause of an undetected mutant.
func GetCause(m *report.Mutant) report.Cause {
	if m.Status == report.NoCoverage {
		return report.NotCovered
	}
	return m.Cause
}

// FormatReason says in one line what the tests lack, for an undetected mutant.
func FormatReason(m *report.Mutant) string {
	text := DescribeCause(GetCause(m))
	return text.Label + ": " + cmp.Or(safetext.CollapseWhitespace(m.StatusReason), text.Reason)
}

// TestIndex maps a test's id to its file.
type TestIndex map[string]string

// IndexTests indexes the tests that r refers to.
func IndexTests(r *report.Report) TestIndex {
	index := TestIndex{}
	for path, file := range r.TestFiles {
		for _, test := range file.Tests {
			index[test.ID] = path
		}
	}
	return index
}

// RuledOutAdvice is the advice for a mutant whose missing input cannot occur.
const RuledOutAdvice = "write no test: simplify the code, or accept the mutant"

// FormatAdvice names the test to extend, for an undetected mutant.
func (index TestIndex) FormatAdvice(m *report.Mutant) string {
	if m.IsRuledOut {
		return RuledOutAdvice
	}
	goal := DescribeCause(GetCause(m)).Goal
	if m.Extend == "" {
		return "write a test " + goal
	}
	return "extend " + index.FormatName(m.Extend) + " " + goal
}

// A directory and a subtest name may both contain a colon, so the separator is the one before the test function's prefix.
var testIDSeparator = regexp.MustCompile(`:(Test|Example|Fuzz)`)

// SplitTestID splits "pkg:TestParse/empty" into "pkg" and "TestParse/empty". dir is empty if id has no colon.
func SplitTestID(id string) (dir, name string) {
	colon := strings.LastIndexByte(id, ':')
	if match := testIDSeparator.FindStringIndex(id); match != nil {
		colon = match[0]
	}
	return id[:max(colon, 0)], id[colon+1:]
}

// GetTopLevelID returns "pkg:TestParse" for "pkg:TestParse/empty".
func GetTopLevelID(id string) string {
	_, name := SplitTestID(id)
	topLevelName, _, _ := strings.Cut(name, "/")
	return strings.TrimSuffix(id, name) + topLevelName
}

// FindFile returns the file of a test or subtest, or "" if it is unknown.
func (index TestIndex) FindFile(id string) string { return cmp.Or(index[id], index[GetTopLevelID(id)]) }

// FormatName returns a test as "TestParse (pkg/parse_test.go)", or with its directory when the file is unknown.
func (index TestIndex) FormatName(id string) string {
	dir, name := SplitTestID(id)
	if dir == "" {
		return id
	}
	location := cmp.Or(index.FindFile(id), dir)
	if location == "." {
		return name
	}
	return name + " (" + location + ")"
}

// FormatNames applies FormatName to each id.
func (index TestIndex) FormatNames(ids []string) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = index.FormatName(id)
	}
	return names
}

// FormatLocation returns file:line:column.
func FormatLocation(path string, m *report.Mutant) string {
	return fmt.Sprintf("%s:%d:%d", path, m.Location.Start.Line, m.Location.Start.Column)
}

// FormatEdit returns the operator and the description of m.
func FormatEdit(m *report.Mutant) string {
	if m.Description == "" {
		return m.Operator
	}
	return m.Operator + ": " + safetext.CollapseWhitespace(m.Description)
}

// FormatStatus returns the display name of status.
func FormatStatus(status report.Status) string {
	switch status {
	case report.NoCoverage:
		return "no tests"
	case report.RuntimeError:
		return "suspicious"
	case report.Ignored:
		return "skipped"
	case report.Pending:
		return "not evaluated"
	default:
		return strings.ToLower(string(status))
	}
}
