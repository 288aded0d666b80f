//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The suite is timed from the inside. Only TestMain calls Anchor, so when that returns a wrong value,
// the active mutant is in Anchor, and every function that the tests use is instrumented and dormant.
const (
	anchorSource = "package syntax\n\nfunc Anchor(a, b int) int { return a*b + a - b }\n"
	anchorMain   = `package syntax

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	mutated, started := Anchor(7, 5) != 37, time.Now()
	m.Run()
	if log, err := os.OpenFile(os.Getenv("SUITE_LOG"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(log, mutated, time.Since(started))
	}
}
`
)

func (b *bench) measureOverhead(ctx context.Context, _ []string) error {
	w, err := b.newWorkspace(ctx, heavySubject)
	if err != nil {
		return err
	}
	defer w.remove()
	log := filepath.Join(w.own[0], "suite.log")
	w.env = append(w.env, "SUITE_LOG="+log)
	err = errors.Join(os.WriteFile(log, nil, 0o600), writeFiles(w.dir, map[string]string{
		heavySubject + "/a.go": anchorSource, heavySubject + "/a_test.go": anchorMain, "mutation.toml": fmt.Sprintf("writable = [%q]\n", log),
	}))
	if err != nil {
		return err
	}
	if _, err := measureMedian(func() (ran, error) { return w.run(ctx, "go", "test", "-count=1", "./...") }); err != nil {
		return err
	}
	plain := computeMedian(parseSuiteTimes(log, false, 0))
	// thresh tries the light tests first, and those runs are not the suite.
	wholeRuns := func() []time.Duration { return parseSuiteTimes(log, true, plain/2) }

	printProgress("thresh on %s, until the suite has been timed", heavySubject)
	enough := errors.New("timed often enough")
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w.watch = func(_ int, done <-chan struct{}) {
		for len(wholeRuns()) < repeats {
			select {
			case <-done:
				return
			case <-time.After(200 * time.Millisecond):
			}
		}
		stop(enough)
	}
	if _, err := b.mutate(ctx, w, "--max-workers=1"); err != nil && !errors.Is(err, enough) {
		return err
	}
	dormant := wholeRuns()
	if len(dormant) == 0 {
		return errors.New("thresh did not run the whole suite for the anchor's mutants")
	}
	b.print(&table{{"Subject", "Plain", "Instrumented"}, {heavySubject, formatSeconds(plain), formatSeconds(computeMedian(dormant))}})
	b.atMost("overhead", "suite time over plain", computeRatio(computeMedian(dormant), plain), 1.3)
	return nil
}

func parseSuiteTimes(log string, mutated bool, least time.Duration) (all []time.Duration) {
	text, _ := os.ReadFile(log)
	for line := range strings.Lines(string(text)) {
		figure, found := strings.CutPrefix(line, fmt.Sprint(mutated))
		if took, err := time.ParseDuration(strings.TrimSpace(figure)); found && err == nil && took >= least {
			all = append(all, took)
		}
	}
	return all
}
