//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/thresh-go/thresh/internal/postgres"
)

// bench is one run of the benchmark.
type bench struct {
	settings
	out io.Writer
	// temp is removed at the end. kept lasts between runs: it holds the subjects, and a build cache of their dependencies.
	temp, kept string
	// env is added to the environment of every command.
	env    []string
	server *postgres.Server

	thresh       string
	processStart time.Duration
	prepared     map[string]bool
	// coldRuns holds thresh's first run on each subject, which several rows build on.
	coldRuns map[string]*coldRun
	targets  table
}

func newBench(s settings, out io.Writer) (*bench, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "bench")
	return &bench{
		settings: s, out: out, temp: temp, kept: filepath.Join(cache, "thresh-bench"),
		prepared: map[string]bool{}, coldRuns: map[string]*coldRun{},
		targets: table{{"Row", "Measure", "Target", "Measured", "Met"}},
	}, err
}

func (b *bench) close() {
	if b.server != nil {
		_ = b.server.Stop()
	}
	_ = os.RemoveAll(b.temp)
	_ = os.RemoveAll(b.getClonesDir())
}

// measure prints each row as it ends. A row that fails does not cost the others their figures.
func (b *bench) measure(ctx context.Context) error {
	if err := b.begin(ctx); err != nil {
		return err
	}
	var failures error
	for _, r := range listRows() {
		names := slices.DeleteFunc(r.subjects, func(name string) bool { return !isSelected(b.subjects, name) })
		if !isSelected(b.rows, r.name) || len(names) == 0 || ctx.Err() != nil {
			continue
		}
		fmt.Fprintf(b.out, "## %s: %s\n\n", r.name, r.title)
		if err := r.measure(b, ctx, names); err != nil {
			fmt.Fprint(b.out, "This row could not be finished.\n\n")
			printProgress("%s: %v", r.name, err)
			failures = errors.Join(failures, fmt.Errorf("row %s failed", r.name))
		}
	}
	b.printTimings()
	fmt.Fprintf(b.out, "## Targets\n\n%s", b.targets)
	return errors.Join(failures, ctx.Err())
}

func (b *bench) begin(ctx context.Context) error {
	b.thresh = filepath.Join(b.temp, "thresh")
	if _, err := (&workspace{dir: "."}).run(ctx, "go", "build", "-o", b.thresh, "./cmd/thresh"); err != nil {
		return fmt.Errorf("building thresh (run the benchmark in the repository's root): %w", err)
	}
	fmt.Fprintf(b.out, "# Benchmark\n\n%s on %s/%s, %d cores, %d workers for every tool. Each tool starts in a new directory, with no cached results "+
		"and a build cache that holds only dependencies. An evaluated mutant is one that was killed, survived or timed out. A peer is capped at %v a subject.\n\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.workers, b.peerCap)
	for _, p := range listPeers() {
		if !b.hasPeer(p.name) {
			fmt.Fprintf(b.out, "%s is not run: it is not on PATH, or was left out.\n\n", p.name)
		}
	}
	return b.timeProcessStart(ctx)
}

func (b *bench) hasPeer(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil && isSelected(b.peers, name)
}

// timeProcessStart times a test binary that has nothing to do.
func (b *bench) timeProcessStart(ctx context.Context) error {
	w := &workspace{dir: filepath.Join(b.temp, "empty")}
	if err := writeFiles(w.dir, map[string]string{"go.mod": "module empty\n", "empty_test.go": "package empty\n"}); err != nil {
		return err
	}
	if _, err := w.run(ctx, "go", "test", "-c"); err != nil {
		return err
	}
	var times []time.Duration
	for range 51 {
		started := time.Now()
		if err := exec.CommandContext(ctx, filepath.Join(w.dir, "empty.test")).Run(); err != nil {
			return err
		}
		times = append(times, time.Since(started))
	}
	b.processStart = computeMedian(times)
	return nil
}

func printProgress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "bench: "+format+"\n", args...)
}
