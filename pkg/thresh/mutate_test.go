package thresh

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestBadOptionsFailBeforeAnyTestRuns(t *testing.T) {
	w := newWorkbench(t, "shop/shop.go", shopSource)
	for _, test := range []struct {
		expected string
		options  MutateOptions
		narrowed bool
	}{
		{"--max-time", MutateOptions{MaxTime: -1}, false},
		{"--timeout-factor must be", MutateOptions{TimeoutFactor: pointerTo(0.0)}, false},
		{"--max-workers must be", MutateOptions{MaxWorkers: pointerTo(-1)}, false},
		{"--shard", MutateOptions{Shard: "0/2"}, false},
		{"--mutation-warning", MutateOptions{Selection: Selection{MutationWarning: pointerTo(-1)}}, false},
		{"matches no Go file", MutateOptions{Selection: Selection{Paths: []string{"nowhere"}}}, true},
		{`--lines: "9-8"`, MutateOptions{Selection: Selection{Lines: "1,9-8"}}, true},
		{`--lines: "0"`, MutateOptions{Selection: Selection{Lines: "0"}}, true},
		{`--lines: "3-"`, MutateOptions{Selection: Selection{Lines: "3-"}}, true},
		{"12 hex digits", MutateOptions{IDs: []string{"abc"}}, true},
	} {
		w.writeReport(filepath.Dir(wholeStats), report.Run{}, Killed)
		test.options.Options = w.options()
		_, err := Mutate(t.Context(), test.options)
		w.expectExit(err, 2, test.expected)
		w.expectEqual(w.readFile(wholeStats) != "", test.narrowed)
	}
}

func TestABadConfigLeavesNoEarlierStats(t *testing.T) {
	w := newWorkbench(t, "mutation.toml", "typo = 1")
	w.writeReport(filepath.Dir(wholeStats), report.Run{}, Killed)
	_, err := Mutate(t.Context(), MutateOptions{Options: w.options()})
	w.expectExit(err, 2, "typo")
	w.expectEqual(w.readFile(wholeStats), "")
}

func TestFlagsBeatTheConfig(t *testing.T) {
	w, cfg := newWorkbench(t), &config.Config{TimeoutFactor: 5, MaxWorkers: 8, TestCommand: []string{"make"}}
	w.expectExit(MutateOptions{}.overrideConfig(cfg), 0)
	w.expectEqual([]any{cfg.TimeoutFactor, cfg.MaxWorkers, cfg.TestCommand}, "[5 8 [make]]")
	w.expectExit(MutateOptions{TimeoutFactor: pointerTo(2.5), MaxWorkers: pointerTo(0), TestCommand: "a && b"}.overrideConfig(cfg), 0)
	w.expectEqual([]any{cfg.TimeoutFactor, cfg.MaxWorkers, cfg.TestCommand[2]}, "[2.5 0 a && b]")
	w.expectEqual(buildShellCommand("linux", "x"), "[sh -c x]")
	w.expectEqual(buildShellCommand("windows", "x"), "[cmd /C x]")
}

func TestStrictFailsOnWhatIsNeitherKilledNorAccepted(t *testing.T) {
	w, r := newWorkbench(t), report.New()
	file := &report.File{}
	r.Files["a.go"] = file
	add := func(results ...report.Result) {
		for _, result := range results {
			file.Mutants = append(file.Mutants, &Mutant{Result: result})
		}
	}
	add(report.Result{Status: Killed}, report.Result{Status: Ignored}, report.Result{Status: Survived, Accepted: "known"})
	w.expectExit(checkRun(r, true), 0)
	add(report.Result{Status: Survived}, report.Result{Status: NoCoverage})
	add(report.Result{Status: Timeout}, report.Result{Status: Timeout, IsOverMemory: true})
	w.expectExit(checkRun(r, false), 0)
	w.expectExit(checkRun(r, true), 1, "1 survived, 1 covered by no test and 2 timed out")
	add(report.Result{Status: RuntimeError})
	w.expectExit(checkRun(r, true), 3, "suspicious")
}

func TestMutateReportsWholeAndNarrowedRunsApart(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	w := newWorkbench(t, "shop/shop.go", shopSource, "shop/shop_test.go", shopTest, "other/other.go", shopSource,
		"mutation.toml", "paths_to_mutate = ['shop']\nthresholds = {high = 95, low = 90}")
	mutate := func(o MutateOptions, code int, words ...string) *Report {
		t.Helper()
		o.Options = w.options()
		r, err := Mutate(t.Context(), o)
		w.expectExit(err, code, words...)
		return r
	}
	r := mutate(MutateOptions{Strict: true, MaxTime: time.Hour, Selection: Selection{MutationWarning: pointerTo(3)}}, 1, "1 survived")
	w.expectEqual(r.Stats(), Stats{Killed: 3, Survived: 1, Total: 4})
	w.expectEqual(r.Thresholds, "{High:95 Low:90}")
	w.expectEqual(r.Run.Fingerprints["shop/shop_test.go"] != "", true)
	w.expectContains(w.stdout.String(), "shop/shop.go:4:15", "75.0%")
	w.expectContains(w.stderr.String(), "shop/shop.go has 4 mutants")

	r = mutate(MutateOptions{IDs: []string{r.Files["shop/shop.go"].Mutants[0].ID}}, 0)
	w.expectEqual([]int{r.Stats().Total, r.Run.Reused}, "[1 0]")

	// A path replaces paths_to_mutate, and the ids that it yields can be rechecked.
	r = mutate(MutateOptions{Selection: Selection{Paths: []string{"other"}}}, 0)
	w.expectEqual(r.Run.Scope.Paths, "[other]")
	for _, m := range r.Files["other/other.go"].Mutants[:2] {
		w.expectEqual(mutate(MutateOptions{IDs: []string{m.ID}}, 0).Stats(), Stats{NoTests: 1, Total: 1})
	}
	w.expectContains(w.readFile("out/reports/mutation/partial/mutation-stats.json"), `"total": 1`)
	w.expectContains(w.readFile(wholeStats), `"total": 4`)

	mutate(MutateOptions{IDs: []string{"000000000000"}}, 2, "no mutant has the id")
	r = mutate(MutateOptions{Shard: "2/2"}, 0)
	w.expectEqual([]any{r.Run.Scope.Shard.Index, r.Stats().Interrupted > 0}, "[2 true]")
	mutate(MutateOptions{MaxTime: time.Nanosecond}, 3, "stopped at --max-time")
	w.expectEqual(w.readFile(wholeStats), "")
}
