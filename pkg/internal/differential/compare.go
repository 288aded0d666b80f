// Package differential compares thresh's status of every mutant of a generated module with plain go test.
//
// The reference shares nothing with the engine: it writes each mutant into the source, and runs every test in a
// new process. For speed, the mutants of a module are linked into one binary. Plain go test then repeats
// every result that differs from thresh's, and one more as a check of that binary.
package differential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/differential/generate"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/report"
	"github.com/thresh-go/thresh/pkg/thresh"
)

// Mode is one way for thresh to evaluate the module in a directory. An error that comes with a report
// is about suspicious mutants, and each of those is a disagreement.
type Mode struct {
	Name     string
	Evaluate func(ctx context.Context, moduleDir string) (*report.Report, error)
}

// Modes are the default settings, under which a small module gets one process per mutant, and the scripts that a large module gets.
var Modes = []Mode{{"by default", evaluateByDefault}, {"with scripts", evaluateWithScripts}}

func evaluateByDefault(ctx context.Context, moduleDir string) (*report.Report, error) {
	options := thresh.Options{Cwd: moduleDir, Stdout: io.Discard, Stderr: io.Discard, Getenv: func(string) string { return "" }}
	return thresh.Mutate(ctx, thresh.MutateOptions{Options: options})
}

func evaluateWithScripts(ctx context.Context, moduleDir string) (*report.Report, error) {
	cfg, err := config.Load(config.Flags{Cwd: moduleDir})
	if err != nil {
		return nil, err
	}
	project, err := engine.Open(ctx, cfg, silentObserver{})
	if err != nil {
		return nil, err
	}
	return project.Evaluate(ctx, engine.Request{AlwaysScripts: true, Fresh: true})
}

type silentObserver struct{}

func (silentObserver) Phase(string)      {}
func (silentObserver) Progress(_, _ int) {}
func (silentObserver) Warn(string)       {}

// Comparison compares the statuses for generated modules.
type Comparison struct {
	// Modes share one run of the reference.
	Modes []Mode
	// RepeatAll runs plain go test for every mutant.
	RepeatAll bool
}

// CheckSeed returns the number of mutants in the module of seed. If a status is wrong or a run fails,
// the error names the directory in which the module is kept, with thresh's reports.
func (c Comparison) CheckSeed(ctx context.Context, seed uint64) (mutantCount int, err error) {
	module := generate.NewModule(seed)
	original, err := module.RenderFiles()
	if err != nil {
		return 0, fmt.Errorf("seed %d: %w", seed, err)
	}
	moduleDir, err := os.MkdirTemp("", fmt.Sprintf("differential-seed-%d-", seed))
	if err != nil {
		return 0, err
	}
	if mutantCount, err = c.checkModule(ctx, moduleDir, original, seed); err != nil {
		return mutantCount, fmt.Errorf("seed %d (%s), kept in %s:\n%w", seed, strings.Join(module.Features, "; "), moduleDir, err)
	}
	return mutantCount, os.RemoveAll(moduleDir)
}

func (c Comparison) checkModule(ctx context.Context, moduleDir string, original files, seed uint64) (int, error) {
	if err := original.writeTo(moduleDir); err != nil {
		return 0, err
	}
	var reports []*report.Report
	var modeErrors []error
	for _, mode := range c.Modes {
		result, err := mode.Evaluate(ctx, moduleDir)
		if result == nil {
			return 0, fmt.Errorf("%s, thresh returned no report: %w", mode.Name, err)
		}
		reports, modeErrors = append(reports, result), append(modeErrors, err)
	}
	mutants := listMutants(reports, original)
	if len(mutants) == 0 {
		return 0, errors.New("thresh found no mutants")
	}
	return len(mutants), cmp.Or(c.compareStatuses(ctx, original, mutants, int(seed%uint64(len(mutants)))), errors.Join(modeErrors...))
}

// mutant is a mutant of the reports, with the module that results from it.
type mutant struct {
	*report.Mutant
	path   string
	module files
	// results has an item for each mode. Its status is empty if that mode's report lacks the mutant.
	results []report.Result
}

func listMutants(reports []*report.Report, original files) (mutants []mutant) {
	indexByID := map[string]int{}
	for modeIndex, result := range reports {
		for path, m := range result.All() {
			if _, isListed := indexByID[m.ID]; !isListed {
				module := maps.Clone(original)
				module[path] = report.NewText(original[path]).Apply(m)
				indexByID[m.ID], mutants = len(mutants), append(mutants, mutant{m, path, module, make([]report.Result, len(reports))})
			}
			mutants[indexByID[m.ID]].results[modeIndex] = m.Result
		}
	}
	return mutants
}

func (m mutant) String() string {
	return fmt.Sprintf("mutant %s at %s:%d:%d (%s)", m.ID, m.path, m.Location.Start.Line, m.Location.Start.Column, m.Description)
}

// isCorrect is false for a status that is neither detected nor undetected, such as suspicious.
func isCorrect(status report.Status, result testResult) bool {
	if result == passed {
		return status.Undetected()
	}
	return status.Detected()
}

// listDisagreements returns an error for each mode whose status contradicts expected.
func (c Comparison) listDisagreements(m mutant, expected testResult) (disagreements []error) {
	for modeIndex, actual := range m.results {
		if !isCorrect(actual.Status, expected) {
			disagreements = append(disagreements,
				fmt.Errorf("%s: %s, thresh reports %s (%q), but go test %s", m, c.Modes[modeIndex].Name, actual.Status, actual.StatusReason, expected))
		}
	}
	return disagreements
}

// compareStatuses returns an error with one line for each wrong status. Plain go test always runs for mutants[sampleIndex].
func (c Comparison) compareStatuses(ctx context.Context, original files, mutants []mutant, sampleIndex int) error {
	scratchDir, err := os.MkdirTemp("", "differential-reference-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratchDir)
	var variants []files
	for _, m := range mutants {
		variants = append(variants, m.module)
	}
	b, err := buildBatch(ctx, scratchDir, append(variants, original))
	if err != nil {
		return err
	}
	if control, err := b.runVariant(ctx, len(mutants)); err != nil || control == failed {
		return cmp.Or(err, errors.New("the tests fail without a mutant in the batch binary"))
	}
	var disagreements []error
	for index, m := range mutants {
		batchResult, err := b.runVariant(ctx, index)
		if err != nil {
			return fmt.Errorf("%s: %w", m, err)
		}
		if len(c.listDisagreements(m, batchResult)) == 0 && index != sampleIndex && !c.RepeatAll {
			continue
		}
		result, err := runGoTest(ctx, scratchDir, m.module)
		if err != nil {
			return fmt.Errorf("%s: %w", m, err)
		}
		disagreements = append(disagreements, c.listDisagreements(m, result)...)
		// The batch's short timeout can expire on a busy machine.
		if batchResult != timedOut && (batchResult == passed) != (result == passed) {
			disagreements = append(disagreements, fmt.Errorf("%s: the reference is inconsistent: the batch binary %s, but go test %s", m, batchResult, result))
		}
	}
	return errors.Join(disagreements...)
}
