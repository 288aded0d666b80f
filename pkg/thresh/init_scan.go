package thresh

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/report"
)

const (
	// A module is large from this many packages or mutants: its first report would be too long to act on.
	largePackages = 20
	largeMutants  = 2000
	// proposedPackages is few enough for one team to work through.
	proposedPackages = 5
	// sampledMutants takes seconds to evaluate, and evens out the odd slow one.
	sampledMutants = 40
)

// moduleScan is what init finds out about a module.
type moduleScan struct {
	mocks config.Patterns
	// mutants counts them by package directory.
	mutants map[string]int
	// proposed holds the riskiest packages of a large module.
	proposed []string
	// setupTime and timePerMutant are measured on a sample of the proposed packages; both are 0 without one.
	setupTime, timePerMutant time.Duration
}

func (s *session) scanModule(ctx context.Context) (*moduleScan, error) {
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	scan := &moduleScan{mocks: listMockPatterns(project.Sources()), mutants: map[string]int{}}
	listed, err := project.Scan(ctx, engine.Request{File: func(file string) bool { return !scan.mocks.Match(file) }})
	if err != nil {
		return nil, err
	}
	for file := range listed.All() {
		scan.mutants[path.Dir(file)]++
	}
	if !scan.isLarge() {
		return scan, nil
	}
	if err := s.proposePackages(ctx, project, listed, scan); err != nil {
		if ctx.Err() != nil {
			return nil, err
		}
		s.progress.Warn("the packages with the most mutants are proposed, with no estimate, as the tests could not be measured: " + err.Error())
		scan.proposed = selectTopPackages(scan.mutants)
	}
	return scan, nil
}

// listMockPatterns returns the usual names of mocks, and the rarer ones that the module uses.
func listMockPatterns(sources []engine.Source) config.Patterns {
	patterns := config.Patterns{"**/*_mock.go", "**/mock_*.go", "**/mocks"}
	for _, rare := range []string{"**/*_mocks.go", "**/mock.go", "**/mocks.go", "**/mock", "**/*_fake.go", "**/fake_*.go", "**/fakes"} {
		if slices.ContainsFunc(sources, func(source engine.Source) bool { return config.Patterns{rare}.Match(source.Path) }) {
			patterns = append(patterns, rare)
		}
	}
	return patterns
}

func (scan *moduleScan) isLarge() bool {
	return len(scan.mutants) >= largePackages || len(scan.mutants) > 1 && scan.countMutants(nil) >= largeMutants
}

// countMutants adds up the mutants of some packages, or of all when there are none.
func (scan *moduleScan) countMutants(packages []string) (sum int) {
	for dir, count := range scan.mutants {
		if packages == nil || slices.Contains(packages, dir) {
			sum += count
		}
	}
	return sum
}

// proposePackages ranks packages by the summed CRAP of their functions, and times a sample of the top ones' mutants.
func (s *session) proposePackages(ctx context.Context, project *engine.Project, listed *report.Report, scan *moduleScan) error {
	functions, err := s.rankFunctions(ctx, project)
	if err != nil {
		return err
	}
	risk := map[string]float64{}
	for _, function := range functions {
		if dir := path.Dir(function.File); scan.mutants[dir] > 0 && !scan.mocks.Match(function.File) {
			risk[dir] += function.CRAP()
		}
	}
	scan.proposed = selectTopPackages(risk)

	sample := scan.sampleMutants(listed)
	started := time.Now()
	timed, err := s.evaluateMutants(ctx, project, engine.Request{
		File:  func(file string) bool { return slices.Contains(scan.proposed, path.Dir(file)) },
		Keep:  func(_ string, m *report.Mutant) bool { return slices.Contains(sample, m.ID) },
		Fresh: true,
	})
	if err == nil {
		scan.recordTiming(timed.Run.Timing, time.Since(started), len(sample), runtime.GOMAXPROCS(0))
	}
	return err
}

func selectTopPackages[Weight cmp.Ordered](weights map[string]Weight) []string {
	dirs := slices.Sorted(maps.Keys(weights))
	slices.SortStableFunc(dirs, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	return dirs[:min(len(dirs), proposedPackages)]
}

// sampleMutants picks mutants of the proposed packages. Ids are hashes, so the lowest are a fair draw.
func (scan *moduleScan) sampleMutants(listed *report.Report) []string {
	var ids []string
	for file, m := range listed.All() {
		if slices.Contains(scan.proposed, path.Dir(file)) {
			ids = append(ids, m.ID)
		}
	}
	slices.Sort(ids)
	return ids[:min(len(ids), sampledMutants)]
}

// recordTiming splits a sample's wall time into the part that grows with the mutants and the part that does not.
func (scan *moduleScan) recordTiming(timing report.Timing, wall time.Duration, sampled, workers int) {
	evaluationTime := min(wall, time.Duration(timing.Kills+timing.Survivors+timing.Hangs)*time.Millisecond/time.Duration(workers))
	scan.setupTime, scan.timePerMutant = wall-evaluationTime, evaluationTime/time.Duration(max(sampled, 1))
}

// describeSize describes some packages, or all when there are none.
func (scan *moduleScan) describeSize(packages []string) string {
	dirs, mutants := cmp.Or(len(packages), len(scan.mutants)), scan.countMutants(packages)
	text := fmt.Sprintf("%d mutant(s) in %d package(s)", mutants, dirs)
	if scan.setupTime+scan.timePerMutant == 0 {
		return text
	}
	estimate := scan.setupTime*time.Duration(dirs)/time.Duration(len(scan.proposed)) + scan.timePerMutant*time.Duration(mutants)
	if estimate < 2*time.Minute {
		return fmt.Sprintf("%s, an estimated %.0f s for a first run", text, max(estimate.Seconds(), 1))
	}
	return fmt.Sprintf("%s, an estimated %.0f min for a first run", text, estimate.Minutes())
}

func (scan *moduleScan) formatAdvice() string {
	if scan.proposed == nil {
		return "the module has " + scan.describeSize(nil)
	}
	return fmt.Sprintf("the module has %s\nstart with the riskiest (%s): %s", scan.describeSize(nil), strings.Join(scan.proposed, ", "), scan.describeSize(scan.proposed))
}

// formatConfig keeps the whole module in scope, whatever its size: the pull-request gate checks only what is in scope.
func (scan *moduleScan) formatConfig() string {
	return fmt.Sprintf(`# Mutation testing with thresh. Every key is optional.

# Directories, files, globs or ./... patterns. The pull-request gate checks only these.
paths_to_mutate = ["./..."]

# Generated files get no mutants in any case.
do_not_mutate = %s

# Anything that go test takes.
# test_args = ["-short"]

[thresholds]
high  = 80 # high and low colour the reports
low   = 60
break = 60 # floor fails below this, unless MUTATION_FLOOR is set; raise it as the score rises
# reach = 70 # the least share of mutants that tests must cover

# Floors of their own, on top of the overall one.
# [floors]
# "pkg/billing" = 90
`, formatTOMLList(scan.mocks))
}

// listProposedPatterns names the proposed packages without those below them.
func (scan *moduleScan) listProposedPatterns() []string {
	patterns := slices.Clone(scan.proposed)
	for i, dir := range scan.proposed {
		for other := range scan.mutants {
			if other != dir && (config.Patterns{dir}).Match(other) {
				patterns[i] = path.Join(dir, "*.go")
			}
		}
	}
	return patterns
}

func formatTOMLList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
