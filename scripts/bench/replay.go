//go:build unix

package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	replayRepos       = flag.String("replay-repos", "", "git `directories`, separated by commas, whose commits the replay row runs the gate on")
	replayCommitCount = flag.Int("replay-commits", 30, "how many of the last commits of each to replay")
	replayOmitted     = flag.String("replay-omit", "", "gitignore `patterns`, separated by commas, of files to leave out of each commit")
)

// replaySubject stands for the repositories of -replay-repos, which are not laid out like other subjects.
const replaySubject = "replay-repos"

// replayedCommit holds the times of one commit, and the gate's outcome.
type replayedCommit struct {
	gate, goTest time.Duration
	Status       string
	Reason       string
	Survivors    []json.RawMessage
	LostKills    []json.RawMessage `json:"lost_kills"`
}

// measureReplay times the gate on each commit against go test after the same edit.
func (b *bench) measureReplay(ctx context.Context, _ []string) error {
	if *replayRepos == "" {
		fmt.Fprint(b.out, "This row needs -replay-repos.\n\n")
		return nil
	}
	t := table{{"Repository", "Commit", "Outcome", "Survivors", "Lost kills", "thresh survivors", "go test ./...", "Ratio"}}
	defer b.print(&t)
	for repo := range strings.SplitSeq(*replayRepos, ",") {
		repo, err := filepath.Abs(repo)
		if err != nil {
			return err
		}
		log, err := (&workspace{dir: repo}).run(ctx, "git", "rev-list", "--first-parent", "--min-parents=1", "--abbrev-commit", "--max-count="+strconv.Itoa(*replayCommitCount), "HEAD")
		if err != nil {
			return err
		}
		var ratios, unskippedRatios []float64
		for commit := range strings.FieldsSeq(string(log.stdout)) {
			printProgress("survivors on %s of %s", commit, repo)
			result, err := b.replayCommit(ctx, repo, commit)
			if err != nil {
				return err
			}
			factor := computeRatio(result.gate, result.goTest)
			if ratios = append(ratios, factor); result.Status != "skipped" {
				unskippedRatios = append(unskippedRatios, factor)
			}
			t.add(repo, commit, strings.TrimSpace(result.Status+" "+result.Reason), strconv.Itoa(len(result.Survivors)), strconv.Itoa(len(result.LostKills)),
				formatSeconds(result.gate), formatSeconds(result.goTest), formatFactor(factor))
		}
		b.atMost("replay", repo+": median time over go test", getPercentile(ratios, 50), 2)
		b.atMost("replay", repo+": 90th percentile", getPercentile(ratios, 90), 5)
		b.targets.add("replay", repo+": median of the commits that the gate did not skip", "none", formatFactor(getPercentile(unskippedRatios, 50)), "")
	}
	return nil
}

// replayCommit works in a new clone, so there is no result cache, and Go's build cache, which is keyed on the
// path, holds only what go test left there at the parent commit.
func (b *bench) replayCommit(ctx context.Context, repo, commit string) (result replayedCommit, err error) {
	dir, err := os.MkdirTemp(b.temp, "")
	if err != nil {
		return result, err
	}
	w := &workspace{dir: dir, own: []string{dir}, env: listGoSettings(filepath.Join(b.getClonesDir(), "replay"))}
	defer w.remove()
	// A sparse checkout omits a file from both versions, so that it does not count as deleted.
	selectFiles := []string{"git", "sparse-checkout", "set", "--no-cone", "/*"}
	for pattern := range strings.FieldsFuncSeq(*replayOmitted, func(r rune) bool { return r == ',' }) {
		selectFiles = append(selectFiles, "!"+pattern)
	}
	for _, command := range [][]string{{"git", "clone", "--shared", "--no-checkout", repo, "."}, selectFiles, {"git", "checkout", "--detach", commit + "^"}} {
		if _, err := w.run(ctx, command...); err != nil {
			return result, err
		}
	}
	// The tests may fail at the parent. The commit may be their repair.
	if _, err := w.run(ctx, "go", "test", "./..."); ignoreFindings(err) != nil {
		return result, err
	}
	if _, err := w.run(ctx, "git", "checkout", "--detach", commit); err != nil {
		return result, err
	}
	goTest, err := w.run(ctx, "go", "test", "./...")
	if err != nil {
		return result, err
	}
	if err := writeFiles(dir, map[string]string{"mutation.toml": fmt.Sprintln("max_workers =", b.workers)}); err != nil {
		return result, err
	}
	gate, err := w.run(ctx, b.thresh, "survivors", "--advisory", "--since=HEAD^")
	if err != nil {
		return result, err
	}
	result.gate, result.goTest = gate.wall, goTest.wall
	return result, json.Unmarshal(gate.stdout, &result)
}

// getPercentile uses the nearest rank. It is 0, which counts as not measured, for no values.
func getPercentile(values []float64, percent float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[int(math.Ceil(percent/100*float64(len(values))))-1]
}
