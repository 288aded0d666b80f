// Package cmdexec evaluates edits with no shortcut: it writes each into a worker's copy, and runs a command there.
package cmdexec

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/baseline"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
	"github.com/thresh-go/thresh/pkg/report"
)

// Edit is a file's new text, and the command that tests it.
type Edit struct {
	// Path is absolute.
	Path    string
	GetText func() []byte
	Command []string
	// BuildCommand is a go test that runs no test. It tells a real build failure from a test that prints one.
	BuildCommand []string
}

// Result is the outcome of an Edit. Its zero value is an edit that was not evaluated.
type Result struct {
	report.Result
	// BuildError holds the compiler's output, and there is no status then.
	BuildError string
}

// Runner runs commands in the sandbox.
type Runner struct {
	Graph   *load.Graph
	Sandbox *sandbox.Sandbox
	Pool    *workerpool.Pool
	// IsSerial runs one command at a time.
	IsSerial      bool
	TimeoutFactor float64
	Phase         func(string)
	Progress      func(done, total int)
}

// Run evaluates the edits. If ctx ends, it returns the results so far with the error.
func (r *Runner) Run(ctx context.Context, edits []Edit) ([]Result, error) {
	results := make([]Result, len(edits))
	baselines := map[string]*commandBaseline{}
	getKey := func(edit Edit) string { return fmt.Sprintf("%q", edit.Command) }
	for _, edit := range edits {
		if baselines[getKey(edit)] == nil {
			r.Phase("running " + strings.Join(edit.Command[:min(2, len(edit.Command))], " ") + " without a mutant")
			result, err := r.RunBaseline(ctx, edit.Command, nil)
			if err != nil {
				return results, err
			}
			baselines[getKey(edit)] = &commandBaseline{command: edit.Command, wall: result.Wall, peakMemory: result.PeakMemory}
		}
	}
	// Each edit has a fixed worker, whose path is part of its key in the build cache.
	workers := make([]int, min(r.Pool.CoreCount, len(edits)))
	if r.IsSerial {
		workers = workers[:min(1, len(workers))]
	}
	for i := range workers {
		workers[i] = i + 1
	}
	e := evaluator{r.runCommand, r.repeatSetup, r.Pool, r.TimeoutFactor, r.Graph.Packages}
	var mu sync.Mutex
	doneCount := 0
	return results, workerpool.ForEach(ctx, max(1, len(workers)), workers, func(ctx context.Context, worker int) error {
		for i := worker - 1; i < len(edits); i += len(workers) {
			result, err := e.evaluateEdit(ctx, edits[i], worker, baselines[getKey(edits[i])])
			if err != nil {
				return err
			}
			mu.Lock()
			results[i], doneCount = result, doneCount+1
			r.Progress(doneCount, len(edits))
			mu.Unlock()
		}
		return nil
	})
}

// A commandBaseline is what a command takes without an edit.
type commandBaseline struct {
	command    []string
	peakMemory int64

	mu   sync.Mutex
	wall time.Duration
	// isUncached is set once wall is from a run that no cache can have answered.
	isUncached bool
}

// RunBaseline runs a command without an edit, and fails unless it passes. onPass, if set, can read what it wrote.
func (r *Runner) RunBaseline(ctx context.Context, words []string, onPass func(*sandbox.Worker) error) (sandbox.Result, error) {
	run := commandRun{words: words, demand: workerpool.Demand{Worker: 1}, onPass: onPass, isUncached: true}
	result, err := r.runCommand(ctx, run)
	if err == nil && result.ExitCode != 0 && r.Sandbox.CopyEverything() {
		result, err = r.runCommand(ctx, run)
	}
	if err != nil || result.ExitCode == 0 {
		return result, err
	}
	return result, baseline.ExplainFailure("`"+strings.Join(words, " ")+"` fails without any mutant", string(result.Output), r.Sandbox.Enforced(), func() (bool, error) {
		run.Unconfined = true
		result, err := r.runCommand(ctx, run)
		return result.ExitCode == 0, err
	})
}

type commandRun struct {
	sandbox.Command
	words  []string
	demand workerpool.Demand
	// edit is nil for none.
	edit *Edit
	// isUncached keeps any go test in the command from answering out of its cache.
	isUncached bool
	onPass     func(*sandbox.Worker) error
}

func (r *Runner) runCommand(ctx context.Context, run commandRun) (result sandbox.Result, err error) {
	command := run.Command
	command.Path, command.Args, command.Dir, command.Spawns = run.words[0], run.words[1:], r.Graph.Root, true
	// A mutant that only vet rejects is not killed.
	goFlags := r.Graph.Tool.Env["GOFLAGS"] + " -vet=off"
	if run.isUncached {
		goFlags += " -count=1"
	}
	command.Env, run.demand.Memory = []string{"GOFLAGS=" + strings.TrimSpace(goFlags)}, command.MemoryCap
	lease := r.Pool.Acquire(run.demand)
	defer lease.Release()
	worker, err := r.Sandbox.Worker(ctx, lease.Worker)
	if err == nil {
		err = worker.Restore()
	}
	if err == nil && run.edit != nil {
		err = worker.Write(run.edit.Path, run.edit.GetText())
	}
	if err == nil {
		result, err = worker.Run(ctx, command)
	}
	if err != nil {
		return result, err
	}
	result.Output = []byte(worker.CleanOutput(result.Output))
	if run.onPass != nil && result.ExitCode == 0 {
		err = run.onPass(worker)
	}
	return result, err
}

func (r *Runner) repeatSetup(ctx context.Context, number int) error {
	worker, err := r.Sandbox.Worker(ctx, number)
	if err != nil {
		return err
	}
	return worker.RepeatSetup(ctx)
}
