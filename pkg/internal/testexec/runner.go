package testexec

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/testbuild"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/timeout"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// Options are shared by the runners of all suites.
type Options struct {
	Workers *Workers
	Graph   *load.Graph
	// Writable holds the paths outside the sandbox that tests may write to.
	Writable      []string
	TimeoutFactor float64

	hasFullCopy atomic.Bool
	// readsEnvironment holds a function for each package.
	readsEnvironment sync.Map
}

// Runner runs one package's tests.
type Runner struct {
	*Options
	pkg     *load.Package
	builder *testbuild.Suite
	// needsDeadline reports whether the tests could tell that they run without go test's time limit.
	needsDeadline func() bool
	// maySeeCollector reports whether the user or the tests configure or observe the garbage collector.
	maySeeCollector func() bool
}

// NewRunner returns the runner of a package.
func (o *Options) NewRunner(pkg *load.Package, builder *testbuild.Suite) *Runner {
	return &Runner{
		Options: o, pkg: pkg, builder: builder,
		needsDeadline: sync.OnceValue(func() bool { return containsAny(pkg, ".Deadline(", "test.timeout") }),
		maySeeCollector: sync.OnceValue(func() bool {
			return os.Getenv("GOGC") != "" || containsAny(pkg, "MemStats", "GCStats", "SetGCPercent", `"runtime/metrics"`, "SetFinalizer", "AddCleanup", `"weak"`)
		}),
	}
}

// containsAny reports whether a project file in the package's test binary contains one of the texts.
func containsAny(pkg *load.Package, texts ...string) bool {
	return slices.ContainsFunc(pkg.BinaryFiles(), func(file *load.File) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(file.Source, []byte(text)) })
	})
}

// CopyEverything implements testrun.Runner.
func (r *Runner) CopyEverything() bool {
	if r.Workers.Sandbox.CopyEverything() {
		r.hasFullCopy.Store(true)
	}
	return r.hasFullCopy.Load()
}

// IsConfined implements testrun.Runner.
func (r *Runner) IsConfined() bool { return r.Workers.Sandbox.Enforced() }

// Run implements testrun.Runner. It runs the request again if the host, or a worker's share of its memory, was the limit.
func (r *Runner) Run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	result, hadFullMemory, err := r.runOnAnyWorker(ctx, request, false)
	switch {
	case err != nil:
	case result.Exit == testrun.HostFailed:
		request.Mode = testrun.Exclusive
		result, _, err = r.runOnAnyWorker(ctx, request, true)
	case result.Exit == testrun.OverMemory && request.Script == nil && !hadFullMemory:
		result, _, err = r.runOnAnyWorker(ctx, request, true)
	}
	return result, err
}

func (r *Runner) getMemoryCap(request testrun.Request, isFull bool) int64 {
	if request.Profile == nil {
		return r.Workers.Pool.MemoryBudget
	}
	return r.Workers.Pool.GetMemoryCap(request.Profile.PeakMemory, isFull)
}

func newDemand(mode testrun.ConcurrencyMode) workerpool.Demand {
	return workerpool.Demand{IsSerial: mode == testrun.Serial, IsExclusive: mode == testrun.Exclusive}
}

// estimateIdleShare is for suites that mostly sleep. A short sleep ends before the sandbox sees it.
func estimateIdleShare(request testrun.Request) float64 {
	const minWall, minWallPerCPU = 20 * time.Millisecond, 8
	p, wall := request.Profile, request.Profile.Wall
	if request.Tests != nil {
		wall = p.GetCost(request.Tests)
	}
	if request.Binary != testrun.Switched || wall <= minWall || minWallPerCPU*p.CPU >= p.Wall {
		return 0
	}
	// A selection pays for starting its process, and for its part of the rest.
	return 1 - float64(p.CPU)/float64(p.Wall) - min(float64(p.CPU)/float64(wall), 1.0/minWallPerCPU)
}

func (r *Runner) runOnAnyWorker(ctx context.Context, request testrun.Request, hasFullMemory bool) (_ *testrun.Result, hadFullMemory bool, _ error) {
	demand := newDemand(request.Mode)
	if p := request.Profile; p != nil {
		demand.Memory, demand.IdleShare = r.getMemoryCap(request, hasFullMemory), estimateIdleShare(request)
	}
	w := &reservedWorker{r, r.Workers.Pool.Acquire(demand), hasFullMemory}
	defer w.lease.Release()
	result, err := w.Run(ctx, request)
	return result, w.getMemoryCap(request, w.hasFullMemory) == w.getMemoryCap(request, true), err
}

// Reserve implements testrun.Runner.
func (r *Runner) Reserve(_ context.Context, mode testrun.ConcurrencyMode, use func(testrun.Worker) error) error {
	w := &reservedWorker{r, r.Workers.Pool.Acquire(newDemand(mode)), true}
	defer w.lease.Release()
	return use(w)
}

type reservedWorker struct {
	*Runner
	lease         *workerpool.Lease
	hasFullMemory bool
}

func (w *reservedWorker) RepeatSetup(ctx context.Context) error {
	s, err := w.Workers.openSlot(ctx, w.lease.Worker)
	if err != nil {
		return err
	}
	return s.worker.RepeatSetup(ctx)
}

func (w *reservedWorker) Run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	s, err := w.Workers.openSlot(ctx, w.lease.Worker)
	if err != nil {
		return nil, err
	}
	binary, remove, err := w.builder.GetBinary(ctx, request)
	defer remove()
	var result *testrun.Result
	switch {
	case errors.Is(err, testbuild.ErrNotCompiled):
		return &testrun.Result{Exit: testrun.NotCompiled}, nil
	case err != nil && (request.Binary != testrun.Plain || len(request.Mutants) == 0):
		return nil, err
	case err == nil:
		result, err = w.execute(ctx, s, binary, request)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return &testrun.Result{Exit: testrun.HostFailed, Output: "the host failed: " + err.Error()}, nil
	}
	return result, nil
}

// poison stops any program that is built from a file with it.
const poison = "\nfunc init() { panic(0) }\n"

func (w *reservedWorker) prepareCopy(s *slot, request testrun.Request) error {
	if err := s.worker.Restore(); err != nil {
		return err
	}
	texts := map[*load.File][]byte{}
	if request.PoisonsSources {
		for _, m := range request.SourceEdits {
			texts[m.File] = slices.Concat(m.File.Source, []byte(poison))
		}
	} else {
		texts = testrun.ApplyEdits(request.SourceEdits)
	}
	for file, text := range texts {
		if err := s.worker.Write(file.Path, text); err != nil {
			return err
		}
	}
	return nil
}

func (w *reservedWorker) execute(ctx context.Context, s *slot, binary string, request testrun.Request) (*testrun.Result, error) {
	installed, err := s.install(binary)
	if err := errors.Join(err, w.prepareCopy(s, request)); err != nil {
		return nil, err
	}
	w.writeControl(s.shared, request)
	words := slices.Concat(w.Graph.Tool.Flags.Exec, []string{installed}, w.buildArguments(request))
	command := sandbox.Command{
		Path: words[0], Args: words[1:], Dir: w.pkg.Dir, Env: []string{probe.ControlVariable + "=" + s.worker.ControlFile()},
		MemoryCap: w.getMemoryCap(request, w.hasFullMemory), Unconfined: request.IsUnconfined,
		Spawns: request.Profile == nil || request.Profile.IsPlain || request.Profile.GetEffects(nil)&trace.StartsProcess != 0,
	}
	if pool := w.Workers.Pool; pool.WorkerCount > pool.CoreCount {
		command.Idle = w.lease.SetIdle
	}
	var failures failureOutputs
	if request.Script != nil {
		command.Output = &failures
	} else {
		command.WaitDelay = w.getWaitDelay()
		command.RaiseMemoryCap = func() int64 {
			w.hasFullMemory = w.hasFullMemory || request.Profile == nil || w.lease.GrowMemory(w.getMemoryCap(request, true))
			return w.getMemoryCap(request, w.hasFullMemory)
		}
	}
	var lastAction timeout.Action
	w.setLimits(&command, s.shared, request, &lastAction)
	ended, files, err := s.worker.RunObserved(ctx, command, request.IsBaseline)
	log := trace.Decode(s.shared.Seal())
	var recording trace.Recording
	if request.IsTraced && request.IsBaseline {
		recording.Records, recording.Text = s.shared.TakeRecords()
		recording.SubtestSteps = s.shared.TakeSubtestSteps()
	}
	switch {
	case err != nil:
		return nil, err
	case ended.HostFailure != "":
		return nil, errors.New(ended.HostFailure)
	// In a baseline, a test that cuts its child off from the probe is one more that passes only without switches.
	case ended.ExitCode != 0 && bytes.Contains(ended.Output, []byte(probe.Detached)) && (!request.IsBaseline || s.shared.ProcessCount == 0):
		return nil, errors.New(probe.Detached)
	}
	reader := resultReader{w.Runner, s, request, ended, files, recording, lastAction == timeout.Rebuild}
	return reader.read(log, failures.outputs), nil
}
