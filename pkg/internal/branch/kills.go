package branch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gate"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/testimpact"
	"github.com/thresh-go/thresh/pkg/report"
)

// AnalyzeTests finds the base tests that the change may have weakened, and reports whether it touches any test code or data.
func (c *Comparison) AnalyzeTests() (touchesTests bool, err error) {
	if c.head == nil {
		return false, nil
	}
	change := testimpact.Change{GoPaths: c.listGoPaths(), DataPaths: slices.Clone(c.changes.OtherPaths), Head: c.head.GetGraph()}
	for name, file := range c.changes.GoFiles {
		if hasSegment(name, "testdata") && file.BasePath == name {
			change.DataPaths = append(change.DataPaths, name)
		}
	}
	// With the same Go files in both versions, the base is exported only if a test turns out to be affected.
	base := c.head
	if slices.ContainsFunc(change.GoPaths, func(path string) bool { return !isOutsideRoot(path) }) {
		if base, err = c.loadBase(); errors.Is(err, errBaseUnusable) {
			c.Observer.Warn("lost kills were not looked for, because " + err.Error())
			return slices.ContainsFunc(change.GoPaths, isTestFile), nil
		} else if err != nil {
			return false, err
		}
	}
	if c.code != nil {
		change.Renames = c.code.GetRenames()
	}
	isMutable := map[string]bool{}
	for _, source := range base.Sources() {
		isMutable[source.Path] = true
	}
	change.Base, change.IsMutable = base.GetGraph(), func(path string) bool { return isMutable[path] }
	c.impact = testimpact.Analyze(change)
	c.impact.Suites = slices.DeleteFunc(c.impact.Suites, func(suite testimpact.Suite) bool { return !base.HasSuite(suite.Package.Rel) })
	return c.impact.TouchesTests, nil
}

// FindBaseKills returns the mutants of unchanged code that the tests found by AnalyzeTests killed in the base version.
func (c *Comparison) FindBaseKills(ctx context.Context) (gate.BaseKills, error) {
	if len(c.impact.Suites) == 0 {
		return nil, nil
	}
	base, err := c.loadBase()
	if err != nil {
		return nil, err
	}
	reports, err := c.evaluateSuites(ctx, base, c.impact.Suites)
	if err != nil {
		return nil, err
	}
	kills := gate.BaseKills{}
	for _, r := range reports {
		mapped, err := c.mapListedMutants(ctx, r, func(m *report.Mutant) bool { return m.Status.Detected() })
		if err != nil {
			return nil, err
		}
		for _, m := range r.All() {
			if head, isMapped := mapped[m.ID]; isMapped {
				kills[head.ID] = gate.BaseKill{Path: head.Path, Test: getKillingTest(m)}
			}
		}
	}
	return kills, nil
}

// getKillingTest falls back on a covering test for a timeout, and returns "" for a failure outside any test.
func getKillingTest(m *report.Mutant) string {
	return slices.Concat(m.KilledBy, m.CoveredBy, []string{""})[0]
}

// evaluateSuites evaluates the base mutants with only the affected tests. A test that fails in the base version
// killed nothing there, and the change may be its repair, so such a failure narrows the run instead of ending it.
func (c *Comparison) evaluateSuites(ctx context.Context, base project, suites []testimpact.Suite) ([]*report.Report, error) {
	var tests, allTests []string
	for _, suite := range suites {
		tests, allTests = append(tests, suite.Tests...), append(allTests, suite.AllTests...)
	}
	r, err := c.evaluateTests(ctx, base, suites, tests)
	if err != nil && len(suites) > 1 && len(c.Config.TestCommand) == 0 {
		var reports []*report.Report
		for suite := range slices.Chunk(suites, 1) {
			more, err := c.evaluateSuites(ctx, base, suite)
			if err != nil {
				return nil, err
			}
			reports = append(reports, more...)
		}
		return reports, nil
	}
	// The affected tests may depend on earlier ones.
	if err != nil && len(allTests) > len(tests) && c.canSelectTests() {
		r, err = c.evaluateTests(ctx, base, suites, allTests)
	}
	for err != nil && c.canSelectTests() {
		passing, failing := splitByMention(allTests, err.Error())
		if len(failing) == 0 || len(passing) == 0 {
			break
		}
		c.Observer.Warn(fmt.Sprintf("the kills of %s in %s do not count, because of a failure in the base version", strings.Join(failing, ", "), suites[0].Package.Rel))
		allTests = passing
		r, err = c.evaluateTests(ctx, base, suites, allTests)
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		if err := c.checkHeadRuns(ctx); err != nil {
			return nil, err
		}
		c.Observer.Warn(fmt.Sprintf("lost kills were not looked for in the tests of %s, which do not pass in the base version: %v", suites[0].Package.Rel, err))
		return nil, nil
	}
	return []*report.Report{r}, nil
}

// checkHeadRuns evaluates one mutant of the head version. It tells a broken base from a broken
// machine, such as a full disk or a service that is down, which must not pass the gate.
func (c *Comparison) checkHeadRuns(ctx context.Context) error {
	isTested := c.indexSources()
	listed, err := c.head.Scan(ctx, engine.Request{File: func(path string) bool { return isTested[path] }})
	if err != nil {
		return err
	}
	for path, control := range listed.All() {
		if control.Status == report.Pending {
			_, err := c.head.Evaluate(ctx, engine.Request{
				File:  func(other string) bool { return other == path },
				Keep:  func(_ string, m *report.Mutant) bool { return m.ID == control.ID },
				Fresh: true,
			})
			return err
		}
	}
	return nil
}

var identifier = regexp.MustCompile(`[\pL\pN_]+`)

func splitByMention(names []string, text string) (unmentioned, mentioned []string) {
	words := identifier.FindAllString(text, -1)
	for _, name := range names {
		if slices.Contains(words, name) {
			mentioned = append(mentioned, name)
		} else {
			unmentioned = append(unmentioned, name)
		}
	}
	return unmentioned, mentioned
}

// canSelectTests is false when the user's own command or -run pattern selects the tests.
func (c *Comparison) canSelectTests() bool {
	hasPattern := slices.ContainsFunc(c.head.GetGraph().Tool.Flags.Test, func(flag string) bool { return strings.HasPrefix(flag, "-test.run=") })
	return !hasPattern && len(c.Config.TestCommand) == 0
}

// maxPatternBytes keeps a command line within Windows' 32 KiB.
const maxPatternBytes = 16 << 10

func (c *Comparison) evaluateTests(ctx context.Context, base project, suites []testimpact.Suite, tests []string) (*report.Report, error) {
	dirs, isReachable := map[string]bool{}, map[string]bool{}
	for _, suite := range suites {
		dirs[suite.Package.Rel] = true
		for _, pkg := range listReachablePackages(base.GetGraph(), suite.Package) {
			for _, file := range pkg.Files {
				isReachable[file.Rel] = true
			}
		}
	}
	pattern := "^(" + strings.Join(tests, "|") + ")$"
	if !c.canSelectTests() || len(pattern) > maxPatternBytes {
		pattern = ""
	}
	return base.EvaluateSubset(ctx, slices.Sorted(maps.Keys(dirs)), pattern, engine.Request{File: func(path string) bool { return isReachable[path] }})
}

// listReachablePackages returns the packages in the test binary of suite, or all of them if a test may build and run a command.
func listReachablePackages(graph *load.Graph, suite *load.Package) []*load.Package {
	imports := slices.Concat(suite.TestImports, suite.XTestImports)
	for _, pkg := range suite.Linked {
		if pkg.Own {
			imports = append(imports, pkg.Imports...)
		}
	}
	if slices.Contains(imports, "os/exec") {
		return graph.Own
	}
	return suite.Linked
}
