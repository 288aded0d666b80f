// Package targets holds thresh's Mage targets. A magefile gets them all with one import:
//
//	import (
//		//mage:import
//		_ "github.com/thresh-go/thresh/pkg/targets"
//	)
//
// Mage names a flag after its parameter, ignoring case, so -func is spelled Func here.
// Mage makes a target of every exported function here, so the library is in package thresh.
package targets

import (
	"context"
	"os"
	"time"

	"github.com/magefile/mage/mg"

	"github.com/thresh-go/thresh/pkg/thresh"
	"github.com/thresh-go/thresh/scripts/mage/mutation"
)

// Mutation keeps the other targets clear of a magefile's own names.
type Mutation mg.Namespace

// Mutate runs the tests on every mutant and writes the reports.
//
//nolint:gocritic // The flag -func is a keyword in lower case.
func Mutate(ctx context.Context,
	paths *string, // directories, files or globs, separated by commas
	lines *string, // only mutants that start on these lines, such as 12,40-48
	Func *string, // only mutants of these functions, separated by commas
	id *string, // only these mutants, separated by commas, without the result cache
	since *string, // only lines changed since the merge base with this ref
	sinceLastRun *bool, // only declarations changed since the manifest was written
	mutateAll *bool, // ignore the result cache
	updateManifest *bool, // rewrite the manifest without running tests
	lcov *string, // skip the lines that this LCOV or Go cover file says no test covers
	testCommand *string, // run this shell command instead of go test
	timeoutFactor *float64, // a test times out after this many times its baseline, plus 2 s
	maxWorkers *int, // run at most this many test processes at once
	mutationWarning *int, // warn of files with more mutants than this
	shard *string, // evaluate only shard K/N; or auto (GitLab), or auto/N (Kubernetes)
	maxTime *time.Duration, // stop after this long, and report the results so far
	strict *bool, // exit 1 on an undetected mutant or a timeout that is not accepted
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	if err := mutation.CheckOperands(os.Args, "mutate", "paths"); err != nil {
		return err
	}
	return runTarget(ctx, thresh.Mutate, thresh.MutateOptions{
		Options:        buildOptions(cwd, config, out),
		Selection:      thresh.Selection{Paths: mutation.SplitList(paths), Lines: getValue(lines), MutationWarning: mutationWarning},
		Functions:      mutation.SplitList(Func),
		IDs:            mutation.SplitList(id),
		Since:          getValue(since),
		SinceLastRun:   getValue(sinceLastRun),
		MutateAll:      getValue(mutateAll),
		UpdateManifest: getValue(updateManifest),
		LCOV:           getValue(lcov),
		TestCommand:    getValue(testCommand),
		TimeoutFactor:  timeoutFactor,
		MaxWorkers:     maxWorkers,
		Shard:          getValue(shard),
		MaxTime:        getValue(maxTime),
		Strict:         getValue(strict),
		JSON:           getValue(json),
	})
}

// Floor holds the mutation score to MUTATION_FLOOR.
func Floor(ctx context.Context,
	stats *string, // read this file: stats of thresh or mutmut, or a Stryker report
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Floor, thresh.FloorOptions{Options: buildOptions(cwd, config, out), Stats: getValue(stats), JSON: getValue(json)})
}

// Scan lists mutants without running tests.
//
//nolint:gocritic // The flag -func is a keyword in lower case.
func (Mutation) Scan(ctx context.Context,
	paths *string, // directories, files or globs, separated by commas
	lines *string, // only mutants that start on these lines, such as 12,40-48
	Func *string, // only mutants of these functions, separated by commas
	mutationWarning *int, // warn of files with more mutants than this
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	if err := mutation.CheckOperands(os.Args, "mutation:scan", "paths"); err != nil {
		return err
	}
	selection := thresh.Selection{Paths: mutation.SplitList(paths), Lines: getValue(lines), MutationWarning: mutationWarning}
	return runTarget(ctx, thresh.Scan, thresh.ScanOptions{Options: buildOptions(cwd, config, out), Selection: selection, Functions: mutation.SplitList(Func), JSON: getValue(json)})
}

// Show prints the status, reason and patch of a mutant, by id or FILE:LINE.
func (Mutation) Show(ctx context.Context, mutant string,
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Show, thresh.ShowOptions{Options: buildOptions(cwd, config, out), ID: mutant, JSON: getValue(json)})
}

// Try checks whether the tests detect one edit.
//
//nolint:gocritic // The flag -func is a keyword in lower case.
func (Mutation) Try(ctx context.Context,
	file *string, // the file to edit
	find *string, // the literal text to replace, which must occur once
	replace *string, // the text that replaces it; empty deletes it
	Func *string, // search only this function
	patch *string, // apply the unified diff in this file instead; - reads standard input
	run *string, // run only the tests that match this go test pattern
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	if err := mutation.CheckOperands(os.Args, "mutation:try", "file"); err != nil {
		return err
	}
	return runTarget(ctx, thresh.Try, thresh.TryOptions{
		Options: buildOptions(cwd, config, out), File: getValue(file), Find: getValue(find), Replace: replace,
		Function: getValue(Func), Patch: getValue(patch), Run: getValue(run), JSON: getValue(json),
	})
}

// Tests rates each test by the mutants that it kills.
func (Mutation) Tests(ctx context.Context,
	paths *string, // directories, files or globs to mutate, separated by commas
	maxWorkers *int, // run at most this many test processes at once
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	if err := mutation.CheckOperands(os.Args, "mutation:tests", "paths"); err != nil {
		return err
	}
	return runTarget(ctx, thresh.Tests, thresh.TestsOptions{Options: buildOptions(cwd, config, out), Paths: mutation.SplitList(paths), MaxWorkers: maxWorkers, JSON: getValue(json)})
}

// Merge joins the reports of shards, whose directories are separated by commas, into that of one whole run.
func (Mutation) Merge(ctx context.Context, dirs string,
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Merge, thresh.MergeOptions{Options: buildOptions(cwd, config, out), Dirs: mutation.SplitList(&dirs), JSON: getValue(json)})
}

// Init writes a starter config and, on request, a magefile, the Make include and a CI job.
//
//nolint:revive // Mage names a flag after its parameter, and this one is -make.
func (Mutation) Init(ctx context.Context,
	mage *bool, // write Mage targets that run thresh and leave go.mod unchanged
	make *bool, // write thresh.mk, and a Makefile if there is none
	ci *string, // write the CI jobs for github or gitlab
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Init, thresh.InitOptions{Options: buildOptions(cwd, config, out), Mage: getValue(mage), Make: getValue(make), CI: getValue(ci)})
}

// Seams checks that the tests detect every find/replace mutant in the config.
func (Mutation) Seams(ctx context.Context,
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Seams, thresh.SeamsOptions{Options: buildOptions(cwd, config, out), JSON: getValue(json)})
}

// Audit rechecks results with a plain edit, rebuild and full go test.
func (Mutation) Audit(ctx context.Context,
	sample *int, // recheck this many results
	seed *int, // pick the sample of an earlier audit
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Audit, thresh.AuditOptions{Options: buildOptions(cwd, config, out), Sample: sample, Seed: seed, JSON: getValue(json)})
}

// Hotspots ranks functions by risk, and prints the next command to run.
func (Mutation) Hotspots(ctx context.Context,
	top *int, // print this many functions
	json *bool, // print the result as one JSON value
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Hotspots, thresh.HotspotsOptions{Options: buildOptions(cwd, config, out), Top: top, JSON: getValue(json)})
}
