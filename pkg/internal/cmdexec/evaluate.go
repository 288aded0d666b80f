package cmdexec

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/baseline"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/timeout"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
	"github.com/thresh-go/thresh/pkg/report"
)

// evaluator decides which commands an edit needs, and the status that their results give.
type evaluator struct {
	runCommand    func(ctx context.Context, run commandRun) (sandbox.Result, error)
	repeatSetup   func(ctx context.Context, worker int) error
	pool          *workerpool.Pool
	timeoutFactor float64
	// packages is keyed by import path.
	packages map[string]*load.Package
}

func (e evaluator) evaluateEdit(ctx context.Context, edit Edit, worker int, base *commandBaseline) (Result, error) {
	run := commandRun{words: edit.Command, edit: &edit, demand: workerpool.Demand{Worker: worker}}
	run.MemoryCap = e.pool.GetMemoryCap(base.peakMemory, true)
	runWithinLimit := func() (sandbox.Result, error) {
		base.mu.Lock()
		limit := timeout.Scale(e.timeoutFactor, base.wall)
		base.mu.Unlock()
		run.Limit = func() (int, time.Duration) { return 0, limit }
		return e.runCommand(ctx, run)
	}
	result, err := runWithinLimit()
	if err == nil && result.Hung {
		err = e.timeUncached(ctx, edit, worker, base)
	}
	run.demand.IsExclusive = result.ExitCode != 0 && baseline.IsCollisionOutput(string(result.Output))
	if err == nil && (result.Hung || run.demand.IsExclusive || result.HostFailure != "") {
		result, err = runWithinLimit()
	}
	exit := testrun.Failed
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case err != nil:
		return Result{}, err
	case result.HostFailure != "":
		return Result{Result: report.Result{Status: report.RuntimeError, StatusReason: "the host failed: " + result.HostFailure}}, nil
	case result.OverMemory:
		exit = testrun.OverMemory
	case result.Hung:
		exit = testrun.TimedOut
	case result.ExitCode == 0:
		return Result{Result: report.Result{Status: report.Survived}}, nil
	case buildFailureLine.Match(result.Output):
		build, err := e.runCommand(ctx, commandRun{words: edit.BuildCommand, edit: &edit, demand: run.demand})
		if err != nil || build.ExitCode != 0 && buildFailureLine.Match(build.Output) {
			return Result{BuildError: testrun.Truncate(string(build.Output), testrun.BaselineOutputLimit)}, err
		}
	}
	return e.confirmFailure(ctx, edit, worker, exit, string(result.Output))
}

var buildFailureLine = regexp.MustCompile(`(?m)^FAIL\s+\S+ \[(build|setup) failed\]`)

// timeUncached times the command, once, after an edit that changes only a comment. The baseline may have found its
// build, or its whole result, in a cache.
func (e evaluator) timeUncached(ctx context.Context, edit Edit, worker int, base *commandBaseline) error {
	base.mu.Lock()
	defer base.mu.Unlock()
	original, err := os.ReadFile(edit.Path)
	if base.isUncached || err != nil || filepath.Ext(edit.Path) != ".go" {
		return nil // The edit may create the file, and then the baseline stands.
	}
	edit.GetText = func() []byte { return fmt.Appendf(original, "\n// %d\n", time.Now().UnixNano()) }
	result, err := e.runCommand(ctx, commandRun{words: base.command, edit: &edit, demand: workerpool.Demand{Worker: worker}, isUncached: true})
	base.wall, base.isUncached = max(base.wall, result.Wall), true
	return err
}

// confirmFailure runs the command without the edit. What the command uses cannot be observed, so any edit may have broken it.
func (e evaluator) confirmFailure(ctx context.Context, edit Edit, worker int, exit testrun.ExitReason, output string) (Result, error) {
	control, err := e.runCommand(ctx, commandRun{words: edit.Command, demand: workerpool.Demand{Worker: worker}, isUncached: true})
	if err == nil && control.ExitCode != 0 {
		err = e.repeatSetup(ctx, worker)
	}
	if err != nil {
		return Result{}, err
	}
	if control.ExitCode != 0 {
		reason := "the command also fails without the edit:\n" + testrun.Truncate(string(control.Output), testrun.MutantOutputLimit)
		return Result{Result: report.Result{Status: report.RuntimeError, StatusReason: reason}}, nil
	}
	result := testrun.NewDetection(exit, output, "").ToResult()
	result.KilledBy = e.listFailedTests(output)
	return Result{Result: result}, nil
}

var failureLine = regexp.MustCompile(`(?m)^(?:--- FAIL: ([^\s/]+)|FAIL\t(\S+))`)

// listFailedTests reads test ids from the output of go test, which names a package after its failures.
func (e evaluator) listFailedTests(output string) (ids []string) {
	var names []string
	for _, match := range failureLine.FindAllStringSubmatch(output, -1) {
		if match[1] != "" {
			names = append(names, match[1])
			continue
		}
		if pkg := e.packages[match[2]]; pkg != nil {
			for _, name := range slices.Compact(names) {
				ids = append(ids, pkg.Rel+":"+name)
			}
		}
		names = nil
	}
	return ids
}
