//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

const shardCount = 4

// site is an entry of scan --json.
type site struct {
	ID, File, Operator, Original, Replacement, Subject string
	Line, Column                                       int
}

func (s site) formatLocation() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// writeSeededShards gives the mutants that scan lists seeded results, so that no mutant has to run.
// It takes the fingerprints from the partial report in w.
func (b *bench) writeSeededShards(ctx context.Context, w *workspace) (input commandInput, err error) {
	scan, err := w.run(ctx, b.thresh, "scan", "--json")
	if err != nil {
		return input, err
	}
	var sites []site
	if err := json.Unmarshal(scan.stdout, &sites); err != nil {
		return input, err
	}
	partial, err := report.Read(filepath.Join(w.dir, "out", "reports", "mutation", "partial", report.ReportFile))
	if err != nil {
		return input, err
	}
	r, err := buildReport(w.dir, sites)
	if err != nil {
		return input, err
	}
	r.Thresholds, r.Run.Fingerprints = partial.Thresholds, partial.Run.Fingerprints
	input = commandInput{mutantCount: len(sites), site: sites[len(sites)-1]}
	for shardIndex := range shardCount {
		random := rand.New(rand.NewPCG(1, 1))
		for file, m := range r.All() {
			if m.Result = generateResult(random, getTestID(file, m.Subject)); random.IntN(shardCount) != shardIndex {
				m.Result = report.Result{Status: report.Pending}
			}
		}
		r.Run.Scope.Shard = report.Shard{Index: shardIndex + 1, Count: shardCount}
		dir := fmt.Sprint("out/shard", shardIndex+1)
		if err := r.Write(filepath.Join(w.dir, dir)); err != nil {
			return input, err
		}
		input.shardDirs = append(input.shardDirs, dir)
	}
	return input, nil
}

// buildReport lists one test for each declaration.
func buildReport(dir string, sites []site) (*report.Report, error) {
	r := report.New()
	r.TestFiles = map[string]*report.TestFile{}
	var text *report.Text
	for i, s := range sites {
		testFile := strings.TrimSuffix(s.File, ".go") + "_test.go"
		if r.Files[s.File] == nil {
			source, err := os.ReadFile(filepath.Join(dir, s.File))
			if err != nil {
				return nil, err
			}
			r.Files[s.File], r.TestFiles[testFile] = &report.File{Language: "go", Source: string(source)}, &report.TestFile{}
			text = report.NewText(string(source))
		}
		if r.Files[s.File].Mutants == nil || sites[i-1].Subject != s.Subject {
			r.TestFiles[testFile].Tests = append(r.TestFiles[testFile].Tests, report.Test{ID: getTestID(s.File, s.Subject), Name: "Test" + s.Subject})
		}
		start := report.Position{Line: s.Line, Column: s.Column}
		r.Files[s.File].Mutants = append(r.Files[s.File].Mutants, &report.Mutant{
			ID: s.ID, Operator: s.Operator, Replacement: s.Replacement, Subject: s.Subject, Description: s.Operator + " becomes " + s.Replacement,
			Location: report.Location{Start: start, End: text.Position(text.Offset(start) + len(s.Original))},
		})
	}
	return r, nil
}

func getTestID(file, subject string) string { return path.Dir(file) + ":Test" + subject }

// generateResult has about the proportions of BurntSushi/toml: 75% killed, 15% survived and 10% not covered.
func generateResult(random *rand.Rand, testID string) report.Result {
	switch percentile := random.IntN(100); {
	case percentile < 75:
		failure := fmt.Sprintf("--- FAIL: %s\n    check_test.go:17: checksum %d, expected %d", testID, random.Uint32(), random.Uint32())
		return report.Result{Status: report.Killed, KilledBy: []string{testID}, StatusReason: failure}
	case percentile < 90:
		return report.Result{Status: report.Survived, Cause: report.MissingAssertion, CoveredBy: []string{testID}, Extend: testID}
	}
	return report.Result{Status: report.NoCoverage, Cause: report.NotCovered}
}
