package htmlpage

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func renderPage(t *testing.T, r *report.Report, floor *float64) string {
	t.Helper()
	page, err := Render(Input{Analysis: findings.Analyze(r, floor)})
	expect.NoError(t, err)
	return string(page)
}

func TestSecurityPolicyAllowsOnlyThePageScript(t *testing.T) {
	page := renderPage(t, reporttest.NewSample(), nil)
	_, script, _ := strings.Cut(page, "<script>")
	script, _, _ = strings.Cut(script, "</script>")
	hash := sha256.Sum256([]byte(script))
	expect.Contains(t, page, "default-src 'none'", "script-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'")
	expect.Equal(t, strings.Count(page, "</script>"), 2)
}

func TestScoreHasTheFloorsPrecision(t *testing.T) {
	r, floor := reporttest.NewUniform(1, 3, report.Result{Status: report.Killed}), 66.67
	r.Files["p000/a.go"].Mutants[0].Status = report.Survived
	expect.Contains(t, renderPage(t, r, &floor), `"text":"66.66%"`)
}

func TestCoveringTestsAreStoredOnce(t *testing.T) {
	result := report.Result{Status: report.Survived}
	baseSize := len(renderPage(t, reporttest.NewUniform(10, 100, result), nil))
	for i := range 500 {
		result.CoveredBy = append(result.CoveredBy, fmt.Sprintf("p000:TestCase%03d", i))
	}
	page := renderPage(t, reporttest.NewUniform(10, 100, result), nil)
	expect.Equal(t, strings.Count(page, "TestCase499"), 1)
	if growth := len(page) - baseSize; growth > 50_000 {
		t.Errorf("500 tests that cover 1000 mutants added %d bytes, expected at most 50000", growth)
	}
}

func TestInternListKeepsOrderAndSharesEqualLists(t *testing.T) {
	table := newTestTable(findings.TestIndex{})
	indexes := []int{table.internList(), table.internList(".:TestA", ".:TestB"), table.internList(".:TestB", ".:TestA"), table.internList(".:TestA", ".:TestB")}
	expect.Equal(t, fmt.Sprint(indexes, table.Lists, table.Names), "[0 1 2 1] [[] [0 1] [1 0]] [TestA TestB]")
}

func TestPageEmbedsItsData(t *testing.T) {
	const source = "package p\n\nvar a, b, c, d = 1, 2, 3, 4\n"
	r, floor := report.New(), 60.0
	r.Thresholds = report.Thresholds{High: 80, Low: 30}
	r.TestFiles = map[string]*report.TestFile{"p/a_test.go": {Tests: []report.Test{{ID: "p:TestA"}}}}
	r.Files["p/a.go"] = &report.File{Source: source}
	values := &report.Values{Expression: "s", Original: `"revealed"`, Mutated: `""`}
	for i, result := range []report.Result{
		{Status: report.Killed, KilledBy: []string{"p:TestA"}},
		{Status: report.Survived, Cause: report.MissingAssertion, CoveredBy: []string{"p:TestB", "p:TestA"}, Extend: "p:TestB"},
		{Status: report.Survived, Cause: report.MissingAssertion, Values: values, StatusReason: findings.DescribeValues(values)},
		{Status: report.Ignored},
	} {
		m := reporttest.NewMutant(source, fmt.Sprint(i+1), "0")
		m.ID, m.Result = fmt.Sprint("id", i+1), result
		r.Files["p/a.go"].Mutants = append(r.Files["p/a.go"].Mutants, m)
	}
	page, err := Render(Input{
		Analysis: findings.Analyze(r, &floor), Project: "shop", Invocation: findings.Invocation{Launcher: findings.Mage},
		History: []history.Run{{Time: time.Unix(0, 0).UTC(), Stats: report.Stats{Killed: 1, Survived: 3}}},
		Matrix:  &report.TestMatrix{Tests: []report.TestKills{{ID: "p:TestA", Covered: 2, Killed: 1}, {ID: "p:TestB", Covered: 1}}, MinimalSet: []string{"p:TestA"}},
	})
	expect.NoError(t, err)
	_, data, _ := strings.Cut(string(page), `type="application/json">`)
	data, _, _ = strings.Cut(data, "</script>")
	golden.CheckJSON(t, "data.golden.json", data)
}

func TestPageHoldsEveryScript(t *testing.T) {
	page := renderPage(t, report.New(), nil)
	paths, err := filepath.Glob("assets/*.js")
	expect.NoError(t, err)
	var expected string
	for _, path := range paths {
		script, err := os.ReadFile(path)
		expect.NoError(t, err)
		expected += strings.ReplaceAll(string(script), "\r\n", "\n")
	}
	expect.Equal(t, strings.Contains(page, "<script>"+expected+"</script>"), true)
	expect.NotContains(t, page, `"matrix":`)
}

func TestDataThatJSONCannotHoldIsAnError(t *testing.T) {
	_, err := Render(Input{Analysis: findings.Analyze(report.New(), nil), Matrix: &report.TestMatrix{Tests: []report.TestKills{{DurationMS: math.NaN()}}}})
	expect.ErrorContains(t, err, "NaN")
}
