//go:build unix

package main

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"strconv"
)

// measureSleep compares a run held to the number of workers with one that may choose its own.
func (b *bench) measureSleep(ctx context.Context, _ []string) error {
	free, err := b.runCold(ctx, sleepySubject)
	if err != nil {
		return err
	}
	w, err := b.newWorkspace(ctx, sleepySubject)
	if err != nil {
		return err
	}
	defer w.remove()
	held, err := b.mutate(ctx, w, "--max-workers="+strconv.Itoa(b.workers))
	if err != nil {
		return err
	}
	busy := func(run threshRun) float64 { return computeRatio(run.cpu, run.wall) / float64(runtime.NumCPU()) }
	t := table{{"Workers", "Evaluated", "Wall", "Share of the cores in use"}}
	t.add(strconv.Itoa(b.workers), strconv.Itoa(held.evaluated), formatSeconds(held.wall), formatFactor(busy(held)))
	t.add("thresh's choice", strconv.Itoa(free.evaluated), formatSeconds(free.wall), formatFactor(busy(free.threshRun)))
	b.print(&t)
	b.atLeast("sleep", "share of the cores in use", busy(free.threshRun), 0.75)
	b.holds("sleep", "statuses are unchanged", maps.Equal(held.statuses, free.statuses))
	return nil
}

func (b *bench) measureScale(ctx context.Context, subjects []string) error {
	const mebibyte = 1 << 20
	t := table{{"Subject", "Evaluated", "Wall", "ms per evaluated mutant", "Peak disk, MiB", "thresh's peak memory, MiB"}}
	defer b.print(&t)
	for _, subject := range subjects {
		run, err := b.runCold(ctx, subject)
		if err != nil {
			return err
		}
		run.workspace.remove()
		t.add(subject, strconv.Itoa(run.evaluated), formatSeconds(run.wall), fmt.Sprintf("%.1f", run.getTimePerMutant()), fmt.Sprint(run.disk/mebibyte), fmt.Sprint(run.memory/mebibyte))
		b.atMost("scale", subject+": thresh's peak memory over 1 GiB", computeRatio(run.memory, 1024*mebibyte), 1)
	}
	if small, large := b.coldRuns[smallGenerated], b.coldRuns[largeGenerated]; small != nil && large != nil {
		growth := computeRatio(large.evaluated, small.evaluated)
		b.holds("scale", "the large module has 50,000 mutants or more", large.evaluated >= 50_000)
		b.atMost("scale", "growth of time over growth of mutants", computeRatio(large.wall, small.wall)/growth, 1.05)
		b.atMost("scale", "growth of disk over growth of mutants", computeRatio(large.disk, small.disk)/growth, 1)
	}
	return nil
}
