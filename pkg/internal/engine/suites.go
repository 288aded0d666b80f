package engine

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/cache"
	"github.com/thresh-go/thresh/pkg/internal/evaluate"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testexec"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/report"
)

type switchOptions struct {
	request  Request
	results  *cache.Cache
	settings testrun.Digest
}

// evaluateBySwitches connects package evaluate to the builder, the sandbox and the cache.
func (s *session) evaluateBySwitches(ctx context.Context, l *listing, open []*mutant.Mutant, options switchOptions) error {
	packages, detectors := s.findDetectors(open)
	if err := s.builder.Instrument(ctx, open, packages); err != nil {
		return err
	}
	workers := testexec.NewWorkers(s.box, s.pool)
	defer func() { s.warnOfCleanup(workers.Close()) }()
	runners := &testexec.Options{Workers: workers, Graph: s.graph, Writable: s.cfg.Writable, TimeoutFactor: s.cfg.TimeoutFactor}
	suites := map[*load.Package]*testrun.Suite{}
	evaluation := evaluate.Options{
		CoreCount: s.pool.CoreCount, WorkerCount: s.pool.WorkerCount, AllKills: options.request.AllKills, AlwaysScripts: options.request.AlwaysScripts,
		Phase: s.observer.Phase, Warn: s.observer.Warn, Progress: s.observer.Progress,
		FindSuites: func(m *mutant.Mutant) (own *testrun.Suite, others []*testrun.Suite) {
			for _, pkg := range detectors[m.File.Package] {
				if pkg != m.File.Package {
					others = append(others, suites[pkg])
				}
			}
			return suites[m.File.Package], others
		},
	}
	for _, pkg := range packages {
		builder, err := s.builder.NewSuite(pkg, options.settings)
		if err != nil {
			return err
		}
		suites[pkg] = &testrun.Suite{
			Name: pkg.ImportPath, Tests: builder.Tests, IsSerial: s.isSerial(pkg), HasWorkerSetup: len(s.cfg.WorkerSetup) > 0,
			CanCompareState: !s.graph.Tool.Flags.Race() && !slices.ContainsFunc(pkg.Linked, func(linked *load.Package) bool { return len(linked.CgoFiles) > 0 }),
			Builder:         builder, Runner: runners.NewRunner(pkg, builder), Cache: options.results.OpenSuite(pkg.ImportPath, builder),
		}
		evaluation.Suites = append(evaluation.Suites, suites[pkg])
	}
	defer options.results.KeepSaving()()
	evaluated, err := evaluate.Run(ctx, evaluation, open)
	for m, result := range evaluated.Results {
		l.entries[m].Result = result
	}
	s.describeTests(l.report, evaluation.Suites, evaluated, options)
	return err
}

// findDetectors returns the suites that could detect a mutant, smallest first, and which of them could for each package.
func (p *Project) findDetectors(mutants []*mutant.Mutant) (all []*load.Package, byPackage map[*load.Package][]*load.Package) {
	byPackage = map[*load.Package][]*load.Package{}
	for _, m := range mutants {
		byPackage[m.File.Package] = nil
	}
	for _, suite := range slices.SortedStableFunc(slices.Values(p.suites), func(a, b *load.Package) int { return cmp.Compare(len(a.Linked), len(b.Linked)) }) {
		isDetector, readsFiles := false, p.mayReadFiles(suite)
		for pkg := range byPackage {
			if suite == pkg || !p.cfg.OwnTestsOnly && (readsFiles || suite.Links(pkg)) {
				isDetector, byPackage[pkg] = true, append(byPackage[pkg], suite)
			}
		}
		if isDetector {
			all = append(all, suite)
		}
	}
	return all, byPackage
}

// filelessPackage matches the standard packages through which a program can neither open a file by name nor start a process.
var filelessPackage = regexp.MustCompile(`^(bufio|bytes|cmp|context|embed|errors|flag|fmt|io|iter|log|log/slog|maps|net/netip|net/url|path|` +
	`reflect|runtime|slices|sort|strconv|strings|testing|testing/(iotest|quick|synctest)|text/tabwriter|time|unique|unsafe|` +
	`(compress|container|crypto|encoding|hash|math|regexp|sync|unicode)(/.*)?)$`)

// mayReadFiles is false for a suite that cannot see a mutant without linking it. Only a trace shows whether the others do.
func (p *Project) mayReadFiles(suite *load.Package) bool {
	imports := slices.Concat(suite.TestImports, suite.XTestImports)
	for _, linked := range suite.Linked {
		imports = append(imports, linked.Imports...)
	}
	return slices.ContainsFunc(imports, func(importPath string) bool {
		imported := p.graph.Packages[importPath]
		return (imported == nil || imported.Standard) && !filelessPackage.MatchString(importPath)
	})
}

// describeTests adds what the run learned of the tests to the report.
func (p *Project) describeTests(r *report.Report, suites []*testrun.Suite, evaluated *evaluate.Report, options switchOptions) {
	isNamed := map[string]bool{}
	for result := range maps.Values(evaluated.Results) {
		for _, id := range slices.Concat(result.KilledBy, result.CoveredBy, []string{result.Extend}) {
			isNamed[findings.GetTopLevelID(id)] = true
		}
	}
	r.TestFiles, r.Run.Reused, r.Run.Timing = map[string]*report.TestFile{}, evaluated.ReusedCount, evaluated.Timing
	for _, suite := range suites {
		profile := evaluated.Profiles[suite]
		if profile == nil {
			continue
		}
		for index, test := range suite.Tests {
			listed := report.Test{ID: test.ID, Name: test.Name}
			isInMatrix := options.request.AllKills && slices.Contains(profile.Order, index)
			if isInMatrix {
				listed.DurationMS = float64(profile.Tests[index].UntracedTime) / float64(time.Millisecond)
			}
			if isInMatrix || isNamed[test.ID] {
				r.TestFiles[test.File] = cmp.Or(r.TestFiles[test.File], &report.TestFile{})
				r.TestFiles[test.File].Tests = append(r.TestFiles[test.File].Tests, listed)
			}
			if profile.Tests[index].IsSkipped {
				r.Run.SkippedTests = append(r.Run.SkippedTests, test.ID)
			}
		}
		r.Run.FlakyTests = append(r.Run.FlakyTests, suite.ListTestIDs(profile.Flaky)...)
		p.inputs.Add(profile.Inputs)
		if options.results.HasChangedInput(profile.Inputs) { // Workers may have copied different contents.
			suite.Cache.Clear()
		}
	}
}
