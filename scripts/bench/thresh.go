//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// outcome is what one tool made of one subject.
type outcome struct {
	ran
	evaluated, survived int
}

// getTimePerMutant is wall time per evaluated mutant, in milliseconds.
func (o outcome) getTimePerMutant() float64 { return o.wall.Seconds() * 1000 / float64(o.evaluated) }

// threshRun adds what thresh's report says.
type threshRun struct {
	outcome
	// statuses maps a mutant's id to its status.
	statuses map[string]string
	reused   int
	timing   struct{ Load, Build, Trace, Kills, Survivors, Hangs int64 }
}

// getWorkersFlag gives thresh its default, with which runs that sleep overlap, unless -workers is not one for each core.
func (b *bench) getWorkersFlag() string {
	if b.workers == runtime.NumCPU() {
		return "--max-workers=0"
	}
	return "--max-workers=" + strconv.Itoa(b.workers)
}

func (b *bench) mutate(ctx context.Context, w *workspace, flags ...string) (run threshRun, err error) {
	if run.ran, err = w.run(ctx, append([]string{b.thresh, "mutate"}, flags...)...); err != nil {
		return run, err
	}
	text, err := os.ReadFile(filepath.Join(w.dir, "out", "reports", "mutation", "mutation-report.json"))
	if err != nil {
		return run, err
	}
	var report struct {
		Files  map[string]struct{ Mutants []struct{ ID, Status string } }
		Thresh struct {
			Reused int
			Timing json.RawMessage
		}
	}
	if err := errors.Join(json.Unmarshal(text, &report), json.Unmarshal(report.Thresh.Timing, &run.timing)); err != nil {
		return run, err
	}
	run.reused, run.statuses = report.Thresh.Reused, map[string]string{}
	for _, file := range report.Files {
		for _, m := range file.Mutants {
			run.statuses[m.ID] = m.Status
			run.count(m.Status == "Killed" || m.Status == "Timeout", m.Status == "Survived")
		}
	}
	return run, nil
}

func (o *outcome) count(detected, survived bool) {
	if detected || survived {
		o.evaluated++
	}
	if survived {
		o.survived++
	}
}

// coldRun is thresh's first run on a subject. Its workspace is kept, for later runs to be warm in.
type coldRun struct {
	threshRun
	workspace *workspace
	// plain is one build and one run of the suite.
	plain time.Duration
	// disk and memory are peaks: of what the run added to the workspace, and of thresh's own process.
	disk, memory int64
}

func (b *bench) runCold(ctx context.Context, name string) (*coldRun, error) {
	if run := b.coldRuns[name]; run != nil {
		return run, nil
	}
	plain, err := b.runOnce(ctx, name, nil, "go", "test", "-vet=off", "./...")
	if err != nil {
		return nil, err
	}
	w, err := b.newWorkspace(ctx, name)
	if err != nil {
		return nil, err
	}
	printProgress("thresh on %s", name)
	run := &coldRun{workspace: w, plain: plain.wall}
	if name == smallGenerated || name == largeGenerated {
		w.watch = run.newFootprintWatcher()
	}
	run.threshRun, err = b.mutate(ctx, w, b.getWorkersFlag())
	if w.watch = nil; err != nil {
		return nil, err
	}
	b.coldRuns[name] = run
	return run, nil
}

// runOnce runs one command in a new workspace, after change if that is set.
func (b *bench) runOnce(ctx context.Context, name string, change func(*workspace) error, words ...string) (ran, error) {
	w, err := b.newWorkspace(ctx, name)
	if err != nil {
		return ran{}, err
	}
	defer w.remove()
	if change != nil {
		if err := change(w); err != nil {
			return ran{}, err
		}
	}
	return w.run(ctx, words...)
}

// newFootprintWatcher samples disk and memory. A look at the disk is costly, so it takes fewer of those.
func (run *coldRun) newFootprintWatcher() func(int, <-chan struct{}) {
	before := run.workspace.measureDiskUse()
	return func(pid int, done <-chan struct{}) {
		for tick, ended := 0, false; !ended; tick++ {
			select {
			case <-done:
				ended = true
			case <-time.After(100 * time.Millisecond):
				run.memory = max(run.memory, readPeakMemory(pid))
			}
			if ended || tick%20 == 19 {
				run.disk = max(run.disk, run.workspace.measureDiskUse()-before)
			}
		}
	}
}

// readPeakMemory is 0 where there is no /proc.
func readPeakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, figure, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kilobytes int64
	_, _ = fmt.Sscan(string(figure), &kilobytes)
	return kilobytes << 10
}

func (b *bench) printTimings() {
	if len(b.coldRuns) == 0 {
		return
	}
	t := table{{"Subject", "Load", "Build", "Trace", "Kills", "Survivors", "Hangs", "Wall", "Limit", "Wall / limit"}}
	for _, name := range slices.Sorted(maps.Keys(b.coldRuns)) {
		run := b.coldRuns[name]
		cells := []string{name}
		for _, part := range []int64{run.timing.Load, run.timing.Build, run.timing.Trace, run.timing.Kills, run.timing.Survivors, run.timing.Hangs} {
			cells = append(cells, formatSeconds(time.Duration(part)*time.Millisecond))
		}
		limit := run.plain + b.processStart*time.Duration(run.evaluated)/time.Duration(runtime.NumCPU())
		t.add(append(cells, formatSeconds(run.wall), formatSeconds(limit), formatFactor(computeRatio(run.wall, limit)))...)
	}
	fmt.Fprintf(b.out, "## Where thresh's time went\n\nBuild and trace are summed over packages. Kills, survivors and hangs are CPU time. The limit is one build and one suite run "+
		"(a cold `go test -vet=off ./...`), plus one process start (%.1f ms) per evaluated mutant divided by the cores.\n\n%s", b.processStart.Seconds()*1000, t)
}
