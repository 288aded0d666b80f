//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/report"
)

func TestTargetsSayWhatWasMetMissedAndNotMeasured(t *testing.T) {
	b := &bench{targets: table{{"Row", "Measure", "Target", "Measured", "Met"}}}
	r := newComparison()
	own := outcome{ran: ran{wall: time.Second}, evaluated: 1000}
	r.addResult("a", "peer", outcome{ran: ran{wall: time.Second}, evaluated: 500}, own, nil)
	r.addResult("b", "peer", outcome{ran: ran{wall: 2 * time.Second}, evaluated: 250}, own, nil)
	r.addResult("c", "peer", outcome{}, own, unfinished("capped"))
	b.atLeast("x", "mean", computeGeometricMean(r.leads["peer"]), 5)
	b.atLeast("x", "absent", computeGeometricMean(r.leads["other"]), 5)
	b.atMost("y", "median", computeMedian([]float64{9, 1, 2}), 2)
	expected := `| Row | Measure | Target | Measured | Met |
|---|---|---|---|---|
| x | mean | at least 5 | 4.00 | **no** |
| x | absent | at least 5 | not measured |  |
| y | median | at most 2 | 2.00 | yes |

`
	if actual := b.targets.String(); actual != expected {
		t.Errorf("actual\n%swant\n%s", actual, expected)
	}
}

func TestSubjectPassesOnceItsFailingTestsAreLeftOut(t *testing.T) {
	w := &workspace{dir: t.TempDir()}
	broken := filepath.Join(getGeneratedName(0), "broken_test.go")
	if err := generateModule(3, 0)(t.Context(), w.dir); err != nil {
		t.Fatal(err)
	}
	if err := writeFiles(w.dir, map[string]string{broken: "package p000\nimport \"testing\"\nfunc TestBroken(t *testing.T) { t.Fail() }\n"}); err != nil {
		t.Fatal(err)
	}
	if err := excludeFailingTests(t.Context(), w); err != nil {
		t.Fatal(err)
	}
	all, err := listFunctions(t.Context(), w)
	names := strings.Join(listNames(all, func(f function) string { return f.name }), " ")
	if err != nil || strings.Contains(names, "TestBroken") || strings.Count(names, "Test") != 3*(functionsPerPackage+1) {
		t.Errorf("left with %s, %v", names, err)
	}
}

func TestChangeIsExactlyTheLinesAskedFor(t *testing.T) {
	const source = "package p\nfunc f() {\na()\nb()\nc()\n}\n"
	file := filepath.Join(t.TempDir(), "p.go")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	found, err := parseFunctions("p", file)
	if err != nil {
		t.Fatal(err)
	}
	var base []byte
	err = found[0].withoutLines(2, func() (err error) {
		base, err = os.ReadFile(file)
		return err
	})
	if after, _ := os.ReadFile(file); err != nil || string(base) != "package p\nfunc f() {\nc()\n}\n" || string(after) != source {
		t.Errorf("base %q, then %q, %v", base, after, err)
	}
}

func TestBuiltReportHasTheRangeOfEachSite(t *testing.T) {
	const source = "package p\n\nfunc F() {\n\tif \"é\" < g() {\n\t}\n}\n"
	dir := t.TempDir()
	if err := writeFiles(dir, map[string]string{"p/p.go": source}); err != nil {
		t.Fatal(err)
	}
	sites := []site{
		{File: "p/p.go", Subject: "F", Line: 4, Column: 2, Original: "if \"é\" < g() {\n\t}"},
		{File: "p/p.go", Subject: "F", Line: 4, Column: 9, Original: "<"},
	}
	r, err := buildReport(dir, sites)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range sites {
		if actual := report.NewText(source).Original(r.Files[s.File].Mutants[i]); actual != s.Original {
			t.Errorf("mutant %d replaces %q, expected %q", i, actual, s.Original)
		}
	}
	if tests := r.TestFiles["p/p_test.go"].Tests; len(tests) != 1 || tests[0].ID != "p:TestF" {
		t.Errorf("actual tests %v, expected only p:TestF", tests)
	}
}
