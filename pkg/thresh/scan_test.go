package thresh

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/report"
)

func TestScanListsTheSelectedLines(t *testing.T) {
	t.Parallel()
	w := newWorkbench(t, "a.go", `package a

func Add(a, b int) int { return a + b }

func Double(n *int) { *n *= 2 } //thresh:ignore

func Less(a, b int) bool { return a < b }
`)
	sites, err := Scan(t.Context(), ScanOptions{Options: w.options(), Selection: Selection{Lines: "1, 3-5"}})
	w.expectExit(err, 0)
	w.expectEqual(sites[1], Site{2, sites[1].ID, "a.go", 3, 35, "arithmetic", "+", "-", "Add", false})
	last := sites[len(sites)-1]
	w.expectEqual([]any{last.Subject, last.Ignored}, "[Double true]")
	w.expectContains(strings.Join(strings.Fields(w.stdout.String()), " "), "2 "+sites[1].ID+" a.go:3:35 arithmetic + - Add", "(ignored)")
	w.expectEqual(w.stderr.String(), "")

	sites, err = Scan(t.Context(), ScanOptions{Options: w.options(), JSON: true})
	w.expectExit(err, 0)
	var printed []Site
	w.expectExit(json.Unmarshal(w.stdout.Bytes(), &printed), 0)
	w.expectEqual(printed, sites)

	for asJSON, expected := range map[bool]string{true: "[]\n", false: ""} {
		_, err = Scan(t.Context(), ScanOptions{Options: w.options(), Selection: Selection{Lines: "1"}, JSON: asJSON})
		w.expectExit(err, 0)
		w.expectEqual(w.stdout.String(), expected)
		w.expectContains(w.stderr.String(), "no mutants in scope")
	}
}

func TestNamedFilesAreWarnedOfAboveFiftyMutants(t *testing.T) {
	w := newWorkbench(t)
	for _, test := range []struct {
		mutants   int
		selection Selection
		warned    bool
	}{
		{50, Selection{Paths: []string{"a.go"}}, false},
		{51, Selection{Paths: []string{"a.go"}}, true},
		{51, Selection{Paths: []string{"./..."}}, false},
		{51, Selection{Paths: []string{"a.go"}, MutationWarning: pointerTo(0)}, false},
		{2, Selection{MutationWarning: pointerTo(1)}, true},
	} {
		r := report.New()
		r.Files["a.go"] = &report.File{}
		for range test.mutants {
			r.Files["a.go"].Mutants = append(r.Files["a.go"].Mutants, &Mutant{})
		}
		s, err := beginSession(w.options())
		w.expectExit(err, 0)
		s.warnOfSize(r, test.selection)
		w.expectEqual(w.stderr.Len() > 0, test.warned)
	}
}

func TestLongCodeIsFittedToTheTable(t *testing.T) {
	w := newWorkbench(t)
	w.expectEqual(formatExcerpt("{\n\ta()\n}"), "{ a() }")
	w.expectEqual(formatExcerpt(strings.Repeat("é", 32)), strings.Repeat("é", 32))
	w.expectEqual(formatExcerpt(strings.Repeat("é", 33)), strings.Repeat("é", 31)+"…")
}
