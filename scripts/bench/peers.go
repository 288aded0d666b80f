//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// peer is another mutation tester.
type peer struct {
	name string
	run  func(context.Context, peerJob) (outcome, error)
	// list counts the mutants that run would judge. It is nil for a peer that cannot say.
	list func(context.Context, peerJob) (int, error)
}

// listPeers come fastest first, so that the slower ones can be stopped once they have lost.
func listPeers() []peer {
	return []peer{
		{"assay", runAssay, nil},
		{"gremlins", reportingRun(gremlinsCommand), dryRun(gremlinsCommand, "RUNNABLE ")},
		{"gomutants", reportingRun(gomutantsCommand), dryRun(gomutantsCommand, "[PENDING]")},
	}
}

type peerJob struct {
	*workspace
	workers string
	// service narrows the job to the sample service's own code, as its mutation.toml does for thresh.
	service bool
}

// exec runs a peer. Not every peer caps memory, so a runaway mutant is stopped at 8 GiB of address space.
func (j peerJob) exec(ctx context.Context, words ...string) (ran, error) {
	return j.run(ctx, append([]string{"sh", "-c", `ulimit -v 8388608 2>/dev/null; exec "$@"`, "sh"}, words...)...)
}

func (j peerJob) getScratchPath(name string) string { return filepath.Join(j.own[0], name) }

func runAssay(ctx context.Context, j peerJob) (outcome, error) {
	flags := []string{"--quiet", "--jobs", j.workers, "--cache-dir", j.getScratchPath("assay")}
	if j.service {
		flags = append(flags, "--packages", "example.com/service/ledger/store,example.com/service/ledger/billing")
	}
	index, err := j.exec(ctx, append([]string{"assay", "index"}, flags...)...)
	if err != nil {
		return outcome{}, err
	}
	// Tests that depend on their order fail when assay runs them alone.
	mutate, err := j.exec(ctx, append([]string{"assay", "mutate", "--whole", "--all", "--json", "--allow-failing-tests"}, flags...)...)
	var report struct {
		Score struct{ Killed, Survived, Timeout int }
	}
	if decodeErr := json.Unmarshal(mutate.stdout, &report); decodeErr != nil {
		return outcome{}, cmp.Or(err, decodeErr)
	}
	score := report.Score
	return outcome{ran{wall: index.wall + mutate.wall}, score.Killed + score.Survived + score.Timeout, score.Survived}, ignoreFindings(err)
}

const peerReport = "report.json"

func gremlinsCommand(j peerJob, flags ...string) []string {
	words := append([]string{"gremlins", "unleash", "--workers", j.workers, "--output", j.getScratchPath(peerReport)}, flags...)
	if j.service {
		return append(words, "--exclude-files", "_mock.go$")
	}
	return words
}

// gomutantsCommand uses the five operators that gremlins has on by default. With all of its own it takes hours.
func gomutantsCommand(j peerJob, flags ...string) []string {
	words := append([]string{
		"gomutants", "--workers", j.workers, "--output", j.getScratchPath(peerReport), "--cache=off", "--quiet",
		"--only=ARITHMETIC_BASE,CONDITIONALS_BOUNDARY,CONDITIONALS_NEGATION,INCREMENT_DECREMENT,INVERT_NEGATIVES",
	}, flags...)
	if j.service {
		return append(words, "--exclude-files=_mock.go$", "./ledger/...")
	}
	return append(words, "./...")
}

// reportingRun runs a peer that writes the report format of gremlins.
func reportingRun(command func(peerJob, ...string) []string) func(context.Context, peerJob) (outcome, error) {
	return func(ctx context.Context, j peerJob) (o outcome, err error) {
		if o.ran, err = j.exec(ctx, command(j)...); err != nil {
			return o, err
		}
		text, err := os.ReadFile(j.getScratchPath(peerReport))
		if err != nil {
			return o, err
		}
		var report struct {
			Files []struct{ Mutations []struct{ Status string } }
		}
		err = json.Unmarshal(text, &report)
		for _, file := range report.Files {
			for _, m := range file.Mutations {
				o.count(m.Status == "KILLED" || m.Status == "TIMED OUT", m.Status == "LIVED")
			}
		}
		return o, err
	}
}

func dryRun(command func(peerJob, ...string) []string, mark string) func(context.Context, peerJob) (int, error) {
	return func(ctx context.Context, j peerJob) (int, error) {
		listed, err := j.exec(ctx, command(j, "--dry-run")...)
		return bytes.Count(listed.stdout, []byte(mark)), err
	}
}

// unfinished says why a peer has no figure.
type unfinished string

func (u unfinished) Error() string { return string(u) }

// runPeer times a peer. If bestSoFar is above 0, the peer is stopped once it cannot take fewer milliseconds per mutant.
func (b *bench) runPeer(ctx context.Context, p peer, name string, workers int, bestSoFar float64) (outcome, error) {
	printProgress("%s on %s", p.name, name)
	limit, reason := b.peerCap, unfinished(fmt.Sprint("capped at ", b.peerCap))
	if bestSoFar > 0 && p.list != nil {
		mutants, err := doJob(ctx, b, name, workers, limit, reason, p.list)
		if lost := time.Duration(bestSoFar * float64(mutants) * float64(time.Millisecond)); err == nil && lost > 0 && lost < limit {
			limit, reason = lost, unfinished(fmt.Sprintf("stopped at %.1f ms for each of its %d mutants", bestSoFar, mutants))
		}
	}
	o, err := doJob(ctx, b, name, workers, limit, reason, p.run)
	if err == nil && o.evaluated == 0 {
		err = unfinished("evaluated no mutant")
	} else if err != nil && !errors.Is(err, reason) {
		printProgress("%s failed: %v", p.name, err)
		err = unfinished("failed")
	}
	return o, err
}

// doJob gives do a new workspace, and stops it at the limit.
func doJob[T any](ctx context.Context, b *bench, name string, workers int, limit time.Duration, reason error,
	do func(context.Context, peerJob) (T, error),
) (result T, err error) {
	w, err := b.newWorkspace(ctx, name)
	if err != nil {
		return result, err
	}
	defer w.remove()
	ctx, cancel := context.WithTimeoutCause(ctx, limit, reason)
	defer cancel()
	return do(ctx, peerJob{w, strconv.Itoa(workers), name == serviceSubject})
}
