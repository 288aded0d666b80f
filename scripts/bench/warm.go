//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// repeats is how often a command of about a second is timed. The median counts.
const repeats = 3

func measureMedian(measure func() (ran, error)) (time.Duration, error) {
	var walls []time.Duration
	for range repeats {
		result, err := measure()
		if err != nil {
			return 0, err
		}
		walls = append(walls, result.wall)
	}
	return computeMedian(walls), nil
}

func (b *bench) measureRerun(ctx context.Context, subjects []string) error {
	t := table{{"Subject", "Evaluated", "Reused", "thresh mutate", "Cached go test ./..."}}
	defer b.print(&t)
	for _, subject := range subjects {
		cold, err := b.runCold(ctx, subject)
		if err != nil {
			return err
		}
		goTest := func() (ran, error) { return cold.workspace.run(ctx, "go", "test", "./...") }
		if _, err := goTest(); err != nil {
			return err
		}
		cached, err := measureMedian(goTest)
		if err != nil {
			return err
		}
		var last threshRun
		warm, err := measureMedian(func() (_ ran, err error) {
			last, err = b.mutate(ctx, cold.workspace, b.getWorkersFlag())
			return last.ran, err
		})
		if err != nil {
			return err
		}
		t.add(subject, strconv.Itoa(last.evaluated), strconv.Itoa(last.reused), formatSeconds(warm), formatSeconds(cached))
		b.atMost("rerun", subject+": time over a cached go test", computeRatio(warm, cached), 2)
		busy := last.timing.Kills + last.timing.Survivors + last.timing.Hangs
		b.holds("rerun", subject+": no mutant runs, and statuses stay", busy == 0 && last.reused >= last.evaluated && maps.Equal(last.statuses, cold.statuses))
	}
	return nil
}

// edit makes a seeded choice of functions and tests, by turns, and edits one after another.
func (b *bench) edit(ctx context.Context, subjects []string) error {
	t := table{{"Subject", "Edited", "Reused", "Wall", "Share of the cold run"}}
	defer b.print(&t)
	for _, subject := range subjects {
		cold, err := b.runCold(ctx, subject)
		if err != nil {
			return err
		}
		var shares []float64
		random := rand.New(rand.NewPCG(1, 1))
		for i := range b.edits {
			inTest := i%2 == 1
			all, err := listFunctions(ctx, cold.workspace)
			if err != nil {
				return err
			}
			all = slices.DeleteFunc(all, func(f function) bool { return f.isTest != inTest })
			f := all[random.IntN(len(all))]
			if err := f.touch(); err != nil {
				return err
			}
			printProgress("thresh on %s, after editing %s", subject, f.name)
			run, err := b.mutate(ctx, cold.workspace, b.getWorkersFlag())
			if err != nil {
				return err
			}
			shares = append(shares, computeRatio(run.wall, cold.wall))
			t.add(subject, f.name, fmt.Sprint(run.reused, " of ", len(run.statuses)), formatSeconds(run.wall), formatFactor(computeRatio(run.wall, cold.wall)))
		}
		b.atMost("edit", subject+": median edit over the cold run", computeMedian(shares), 0.1)
	}
	return nil
}

// measureSurvivors takes 20 lines of the longest function as the change. In the generated module, that is in the package that all others import.
func (b *bench) measureSurvivors(ctx context.Context, subjects []string) error {
	t := table{{"Subject", "Changed", "thresh survivors", "go test of the package"}}
	defer b.print(&t)
	for _, subject := range subjects {
		var changed function
		change := func(w *workspace) error {
			all, err := listFunctions(ctx, w)
			if err != nil {
				return err
			}
			changed = slices.MaxFunc(slices.DeleteFunc(all, func(f function) bool { return f.isTest }), func(a, b function) int { return a.lines - b.lines })
			if err := writeFiles(w.dir, map[string]string{"mutation.toml": fmt.Sprintln("max_workers =", b.workers)}); err != nil {
				return err
			}
			return changed.withoutLines(20, func() error { return w.commit(ctx) })
		}
		printProgress("survivors on %s", subject)
		gate, err := measureMedian(func() (ran, error) {
			result, err := b.runOnce(ctx, subject, change, b.thresh, "survivors", "--since=HEAD")
			if bytes.Contains(result.stdout, []byte(`"skipped"`)) {
				return result, fmt.Errorf("the gate evaluated nothing: %s", result.stdout)
			}
			return result, ignoreFindings(err)
		})
		if err != nil {
			return err
		}
		plain, err := measureMedian(func() (ran, error) { return b.runOnce(ctx, subject, change, "go", "test", changed.pkg) })
		if err != nil {
			return err
		}
		t.add(subject, changed.pkg+"."+changed.name, formatSeconds(gate), formatSeconds(plain))
		b.atMost("survivors", subject+": time over go test", computeRatio(gate, plain), 3)
	}
	return nil
}
