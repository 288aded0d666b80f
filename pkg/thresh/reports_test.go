package thresh

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestPathsAreComparedWithTheConfiguredScope(t *testing.T) {
	w := newWorkbench(t, "shop/a.go", shopSource, "shop/b.go", shopSource, "shop/mock.go", shopSource, "tools/a.go", shopSource,
		"mutation.toml", "paths_to_mutate = ['shop']\ndo_not_mutate = ['**/mock.go']")
	for _, c := range []struct {
		patterns config.Patterns
		expected scopeRelation
	}{
		{config.Patterns{"./shop/..."}, sameScope},
		{config.Patterns{"shop/a.go", "shop/b.go"}, sameScope},
		{config.Patterns{"./..."}, widerScope},
		{config.Patterns{"shop/a.go", "tools"}, narrowerScope},
	} {
		if actual := compareToScope(w.newSession().cfg, c.patterns); actual != c.expected {
			t.Errorf("%q: actual %d, expected %d", c.patterns, actual, c.expected)
		}
	}
}

func TestFloorFollowsARunWhosePathsCoverTheScope(t *testing.T) {
	loadtest.SkipIfShort(t)
	w := newWorkbench(t, "shop/shop.go", shopSource, "shop/shop_test.go", shopTest, "shop/testdata/cases", "1", "tools/shop.go", shopSource,
		"shop/embed.go", "package shop\n\nimport _ \"embed\"\n\n//go:embed *.txt\nvar terms string\n", "shop/terms.txt", "1",
		"mutation.toml", "paths_to_mutate = ['shop']")
	partialStats := filepath.Join(filepath.Dir(wholeStats), "partial", report.StatsFile)
	mutateAndCheckFloor := func(path string) {
		t.Helper()
		_, err := Mutate(t.Context(), MutateOptions{Options: w.options(), Selection: Selection{Paths: []string{path}}})
		w.expectExit(err, 0)
		result, err := Floor(t.Context(), FloorOptions{Options: w.options()})
		w.expectExit(err, 0)
		w.expectEqual(result.Stats, Stats{Killed: 3, Survived: 1, Total: 4})
		w.expectAbsent(w.stderr.String(), "narrowed")
	}
	mutateAndCheckFloor("./shop/...")
	w.expectEqual(w.readFile(partialStats), "")

	w.writeFile("shop/testdata/cases", "2")
	w.writeFile("shop/terms.txt", "2")
	w.writeFile("go.mod", "module example.com/m\n\ngo 1.23\n")
	_, err := Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 3, "stale: go.mod, shop/terms.txt, shop/testdata/cases changed")
	mutateAndCheckFloor("./...")
	w.expectContains(w.readFile(partialStats), `"total": 8`)

	_, err = Mutate(t.Context(), MutateOptions{Options: w.options(), Selection: Selection{Paths: []string{"./..."}}, Shard: "0/0"})
	w.expectExit(err, 2)
	w.expectEqual(w.readFile(wholeStats), "")
}

func TestFloorNoticesWhatTheTestsReadInAColdAndInACachedRun(t *testing.T) {
	loadtest.SkipIfShort(t)
	const readingTest = "package shop\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestRead(*testing.T) {\n" +
		"\tos.ReadFile(\"../data/rates.csv\")\n\tos.Stat(\"optional.json\")\n\tos.Getenv(\"SHOP_MODE\")\n}\n"
	w := newWorkbench(t, "shop/shop.go", shopSource, "shop/shop_test.go", shopTest, "shop/read_test.go", readingTest, "data/rates.csv", "1")
	var reports []*Report
	for range 2 {
		r, err := Mutate(t.Context(), MutateOptions{Options: w.options()})
		w.expectExit(err, 0)
		reports = append(reports, r)
	}
	w.expectEqual(reports[1].Run.Reused, 4)
	w.expectEqual(reports[1].Run.Fingerprints, reports[0].Run.Fingerprints)
	w.writeFile("data/unread.csv", "1")
	w.writeFile("cover.out", "1")
	_, err := Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 0)

	w.writeFile("data/rates.csv", "2")
	w.writeFile("shop/optional.json", "{}")
	t.Setenv("SHOP_MODE", "strict")
	_, err = Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 3, "stale: $SHOP_MODE, data/rates.csv, shop/optional.json changed")
}

func TestNoCommandReplacesAUsersFileInTheReportDirectory(t *testing.T) {
	for _, name := range []string{"index.html", report.StatsFile} {
		w := newWorkbench(t, "shop/shop.go", shopSource, "docs/"+name, "mine", "docs/partial/"+name, "mine")
		w.writeReport("shard", report.Run{Scope: report.Scope{Shard: report.Shard{Index: 1, Count: 1}}}, Killed)
		options := w.options()
		options.Out = "docs"
		_, wholeErr := Mutate(t.Context(), MutateOptions{Options: options})
		_, narrowedErr := Mutate(t.Context(), MutateOptions{Options: options, Selection: Selection{Lines: "4"}})
		_, gateErr := Survivors(t.Context(), SurvivorsOptions{Options: options})
		_, mergeErr := Merge(t.Context(), MergeOptions{Options: options, Dirs: []string{"shard"}})
		_, failedMergeErr := Merge(t.Context(), MergeOptions{Options: options, Dirs: []string{"missing"}})
		for _, err := range []error{wholeErr, narrowedErr, gateErr, mergeErr, failedMergeErr} {
			w.expectExit(err, 2, name+", which thresh did not write")
		}
		w.expectEqual(w.readFile("docs/"+name)+w.readFile("docs/partial/"+name)+w.readFile("docs/"+report.ReportFile), "minemine")
	}
}

func TestLastReportsAreReadOnDemandAndOnce(t *testing.T) {
	w := newWorkbench(t)
	wholeDir := filepath.Dir(wholeStats)
	partialDir := filepath.Join(wholeDir, "partial")
	w.writeReport(wholeDir, report.Run{}, Killed)
	w.writeReport(partialDir, report.Run{}, Survived)
	w.expectExit(os.Chtimes(filepath.Join(w.root, wholeDir, report.ReportFile), time.Time{}, time.Now().Add(-time.Hour)), 0)
	s := w.newSession()
	s.chooseIDs(&pick{}, []string{"00000000000a"})

	w.writeReport(wholeDir, report.Run{}, Timeout)
	w.writeReport(partialDir, report.Run{}, Timeout)
	var total Stats
	for _, r := range s.loadLastReports() {
		total.Add(r.Files["shop/shop.go"].Mutants[0])
	}
	// Only the partial report was read before the files were replaced.
	w.expectEqual(total, Stats{Survived: 1, Timeout: 1, Total: 2})
}
