package thresh

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/export"
	"github.com/thresh-go/thresh/pkg/internal/terminal"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/coverage"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/manifest"
	"github.com/thresh-go/thresh/pkg/report"
)

// MutateOptions are the options of Mutate.
type MutateOptions struct {
	Options
	Selection
	// Functions keeps the mutants of these declarations, such as "Parse" or "Reader.Read".
	Functions []string
	// IDs evaluates only these mutants, without the cache.
	IDs []string
	// Since evaluates only the lines changed since the merge base with this git ref.
	Since string
	// SinceLastRun evaluates only the declarations changed since the manifest was written.
	SinceLastRun bool
	// MutateAll ignores the result cache.
	MutateAll bool
	// UpdateManifest rewrites the manifest and runs no tests, so there is no report.
	UpdateManifest bool
	// LCOV names an LCOV file or a Go cover profile. Mutants on lines that it gives a zero count are not run.
	LCOV string
	// TestCommand is a shell command to run instead of go test.
	TestCommand string
	// TimeoutFactor and MaxWorkers replace the config's values when they are not nil.
	TimeoutFactor *float64
	MaxWorkers    *int
	// Shard is "K/N", "auto" under GitLab, or "auto/N" in a Kubernetes Indexed Job.
	Shard string
	// MaxTime stops the run after this long, and reports the results so far. Zero is no limit.
	MaxTime time.Duration
	// Strict fails the run on an undetected mutant or a timeout that is not accepted.
	Strict bool
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// Mutate evaluates the mutants and writes the reports. A run that was stopped returns the results so far with its error.
func Mutate(ctx context.Context, o MutateOptions) (*Report, error) {
	if err := o.prepareOutput(); err != nil {
		return nil, err
	}
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	p, err := s.planRun(o)
	if err != nil {
		return nil, err
	}
	if o.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, o.MaxTime, fmt.Errorf("stopped at --max-time %s", o.MaxTime))
		defer cancel()
	}
	project, err := s.openFor(ctx, p)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	// Taken before the run, so that an edit made during it counts as a change since it.
	declarations, err := manifest.Take(s.cfg.Root, listSourcePaths(project))
	if err != nil {
		return nil, err
	}
	if o.UpdateManifest {
		return nil, s.updateManifest(declarations)
	}
	if err := s.refineSelection(ctx, project, p, o, declarations); err != nil {
		return nil, err
	}
	r, stopped := s.evaluateMutants(ctx, project, p.request)
	if r == nil {
		return nil, cmp.Or(context.Cause(ctx), stopped)
	}
	if err := checkFound(r, p.scope.IDs); err != nil {
		return nil, cmp.Or(stopped, err)
	}
	r.Run.Scope = p.scope
	s.warnOfSize(r, o.Selection)
	s.warnOfStale(project, r)
	if err := s.concludeRun(ctx, r, o.Strict); err != nil {
		return r, err
	}
	if stopped != nil {
		return r, fmt.Errorf("%w with %s; the report holds the results so far, %s", stopped, describePending(r), describeResumption(s.cfg, o))
	}
	if cleanPass(r) {
		return r, s.writeManifest(declarations)
	}
	return r, checkRun(r, o.Strict)
}

func describePending(r *report.Report) string {
	stats := r.Stats()
	text := fmt.Sprintf("%d of %d mutants not evaluated", stats.Interrupted, stats.Total)
	if shardCount := r.Run.Scope.Shard.Count; shardCount > 1 {
		return fmt.Sprintf("%s, counting those of all %d shards", text, shardCount)
	}
	return text
}

// describeResumption says what the run after a stopped one reuses.
func describeResumption(cfg *config.Config, o MutateOptions) string {
	switch {
	case len(cfg.TestCommand) > 0:
		return "but the next run starts over, because nothing is cached with test_command or --test-command; --shard splits a long run"
	case len(o.IDs) > 0:
		return "but the next run with --id starts over, because --id ignores the cache"
	case o.MutateAll:
		return "and the next run without --mutate-all reuses the cached results that are still valid"
	}
	return "and the next run reuses the cached results that are still valid"
}

// planRun checks the options, and applies them to the config and to a pick.
func (s *session) planRun(o MutateOptions) (*pick, error) {
	if err := o.overrideConfig(s.cfg); err != nil {
		return nil, err
	}
	p, err := s.choose(o.Selection)
	if err != nil {
		return nil, err
	}
	ids, err := parseIDs(o.IDs)
	if err != nil {
		return nil, err
	}
	if ids != nil {
		s.chooseIDs(p, ids)
	}
	p.request.Fresh = o.MutateAll || ids != nil
	p.scope.Shard, err = parseShard(o.Shard, s.Getenv)
	p.request.Shard = p.scope.Shard
	if o.UpdateManifest && (len(o.Paths) > 0 || p.scope.Narrowed() || o.Since != "" || o.SinceLastRun || o.Shard != "" || len(o.Functions) > 0 || o.JSON) {
		return nil, exitcode.NewUsageError("--update-manifest records the whole project and has no result, so it takes no paths, --lines, --func, --id, --since, --since-last-run, --shard or --json")
	}
	return p, err
}

// refineSelection applies the options that need the project's sources to a pick.
func (s *session) refineSelection(ctx context.Context, project *engine.Project, p *pick, o MutateOptions, declarations manifest.Manifest) error {
	if err := s.chooseFunctions(project, p, o.Functions); err != nil {
		return err
	}
	if o.LCOV != "" {
		profile, err := coverage.Read(s.cfg.Abs(o.LCOV), s.cfg.Root, listSourcePaths(project))
		if err != nil {
			return err
		}
		p.request.IsNotCovered = profile.IsUncovered
	}
	if o.Since != "" {
		if err := s.chooseSince(ctx, project, p, o.Since); err != nil {
			return err
		}
	}
	if o.SinceLastRun {
		return s.chooseSinceLastRun(p, declarations)
	}
	return nil
}

func (o MutateOptions) overrideConfig(cfg *config.Config) error {
	if o.MaxTime < 0 {
		return exitcode.NewUsageError("--max-time must be a positive duration such as 70m, not %s", o.MaxTime)
	}
	if o.TimeoutFactor != nil {
		if err := config.CheckTimeoutFactor(*o.TimeoutFactor); err != nil {
			return exitcode.NewUsageError("--timeout-factor %w", err)
		}
		cfg.TimeoutFactor = *o.TimeoutFactor
	}
	if o.MaxWorkers != nil {
		if err := config.CheckMaxWorkers(*o.MaxWorkers); err != nil {
			return exitcode.NewUsageError("--max-workers %w", err)
		}
		cfg.MaxWorkers = *o.MaxWorkers
	}
	if strings.TrimSpace(o.TestCommand) != "" {
		cfg.TestCommand = buildShellCommand(runtime.GOOS, o.TestCommand)
	}
	return nil
}

func buildShellCommand(goos, line string) []string {
	if goos == "windows" {
		return []string{"cmd", "/C", line}
	}
	return []string{"sh", "-c", line}
}

// concludeRun ends mutate and merge alike: it saves the report and prints its summary.
func (s *session) concludeRun(ctx context.Context, r *report.Report, strict bool) error {
	if err := s.save(ctx, r); err != nil {
		return err
	}
	outputDir := s.cfg.Display(getOutputDir(s.cfg, r.Run.Scope))
	options := terminal.SummaryOptions{
		Invocation: s.getInvocation(), PagePath: filepath.Join(outputDir, export.PageFile), ListTimeouts: strict,
		Progress: s.progress.GetCounts(),
	}
	if s.printsJSON {
		return s.printJSON(s.encodeRun(r, options))
	}
	s.out.WriteSummary(r, options)
	return s.out.Err()
}

// checkRun returns the error of a run that came to its end.
func checkRun(r *report.Report, strict bool) error {
	if err := r.Stats().CheckSuspicious(); err != nil || !strict {
		return err
	}
	var failing Stats
	for _, m := range r.All() {
		if m.Accepted == "" && (m.Status.Undetected() || m.Status == report.Timeout) {
			failing.Add(m)
		}
	}
	if failing.Total == 0 {
		return nil
	}
	return exitcode.NewGateError("--strict: %d survived, %d covered by no test and %d timed out; kill them, or record them with accept",
		failing.Survived, failing.NoTests, failing.Timeout+failing.Segfault)
}
