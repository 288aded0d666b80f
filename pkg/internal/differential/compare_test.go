package differential

import (
	"context"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/differential/generate"
	"github.com/thresh-go/thresh/pkg/report"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the first seed to check, with -seed-count")
	seedCount = flag.Uint64("seed-count", 0, "the number of consecutive seeds to check; 0 selects a few that cover every feature")
	repeatAll = flag.Bool("repeat-all", false, "run plain go test for every mutant")
)

func TestStatusesMatchGoTest(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles modules")
	}
	var seeds []uint64
	for offset := range *seedCount {
		seeds = append(seeds, *firstSeed+offset)
	}
	if len(seeds) == 0 {
		seeds = selectCoveringSeeds()
	}
	if len(seeds) > 100 {
		// Each seed adds megabytes of packages that no later build uses.
		t.Setenv("GOCACHE", t.TempDir())
	}
	comparison := Comparison{Modes: Modes, RepeatAll: *repeatAll}
	var finishedCount, failedCount, totalMutantCount atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, seed := range seeds {
		group.Go(func() error {
			mutantCount, err := comparison.CheckSeed(t.Context(), seed)
			if err != nil {
				failedCount.Add(1)
				t.Error(err)
			}
			totalMutantCount.Add(int64(mutantCount))
			if count := finishedCount.Add(1); count%25 == 0 || count == int64(len(seeds)) {
				t.Logf("checked %d of %d seeds with %d mutants; %d seeds failed", count, len(seeds), totalMutantCount.Load(), failedCount.Load())
			}
			return nil
		})
	}
	expect.NoError(t, group.Wait())
}

// selectCoveringSeeds returns a few seeds that together have every feature, by a greedy set cover.
func selectCoveringSeeds() (seeds []uint64) {
	features := make([][]string, 3000)
	covered := map[string]bool{}
	for seed := range features {
		features[seed] = generate.NewModule(uint64(seed)).Features
	}
	for {
		best, bestSeed := covered, 0
		for seed, names := range features {
			union := maps.Clone(covered)
			for _, name := range names {
				union[name] = true
			}
			if len(union) > len(best) {
				best, bestSeed = union, seed
			}
		}
		if len(best) == len(covered) {
			return seeds
		}
		covered, seeds = best, append(seeds, uint64(bestSeed))
	}
}

func TestWrongStatusIsReportedAndModuleIsKept(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles modules")
	}
	tempDir := t.TempDir()
	t.Setenv("TMPDIR", tempDir)
	t.Setenv("TMP", tempDir)
	// The first mutant changes nothing, and the second makes the package panic.
	newMode := func(name string, statuses ...report.Status) Mode {
		return Mode{name, func(context.Context, string) (*report.Report, error) {
			endOfFile := report.Location{Start: report.Position{Line: 1 << 20}}
			result := report.New()
			result.Files["core/helpers.go"] = &report.File{Mutants: []*report.Mutant{
				{ID: "falsekill", Location: endOfFile, Result: report.Result{Status: statuses[0]}},
				{ID: "falsesurvivor", Location: endOfFile, Replacement: "func init() { panic(1) }\n", Result: report.Result{Status: statuses[1]}},
				{ID: "correct", Location: endOfFile, Result: report.Result{Status: report.Survived}},
			}}
			return result, nil
		}}
	}
	modes := []Mode{newMode("first mode", report.Killed, report.Killed), newMode("second mode", report.Survived, report.Survived)}

	mutantCount, err := Comparison{Modes: modes}.CheckSeed(t.Context(), 3)

	expect.Equal(t, mutantCount, 3)
	if err == nil {
		t.Fatal("expected an error for two wrong statuses")
	}
	lines := strings.Split(err.Error(), "\n")
	if len(lines) != 3 {
		t.Fatalf("expected a heading and two disagreements:\n%v", err)
	}
	expect.Contains(t, lines[1], "mutant falsekill at core/helpers.go", "first mode, thresh reports Killed", "go test passes")
	expect.Contains(t, lines[2], "mutant falsesurvivor at core/helpers.go", "second mode, thresh reports Survived", "go test fails")
	kept, err := os.ReadDir(tempDir)
	if err != nil || len(kept) != 1 {
		t.Fatalf("expected one kept directory, actual %v (%v)", kept, err)
	}
	moduleDir := filepath.Join(tempDir, kept[0].Name())
	expect.Contains(t, lines[0], "seed 3 ", moduleDir)
	_, err = os.Stat(filepath.Join(moduleDir, "core", "logic.go"))
	expect.NoError(t, err)
}

func TestStatusWithoutResultIsNeverCorrect(t *testing.T) {
	for _, status := range []report.Status{report.RuntimeError, report.Ignored, report.Pending} {
		for _, result := range []testResult{passed, failed, timedOut} {
			if isCorrect(status, result) {
				t.Errorf("status %s counts as correct when go test %s", status, result)
			}
		}
	}
}
