// Package report is the result model of thresh, and the format of mutation-report.json: the Stryker schema,
// version 2, with thresh's own fields added.
//
// [Read] opens a report, [Report.All] yields its mutants, and [Report.Stats] counts them.
package report

import (
	"iter"
	"maps"
	"slices"
)

// Format is the version of thresh's own fields.
const Format = 1

// Report is the one full result of a run. Every other view is made from it.
type Report struct {
	SchemaVersion string     `json:"schemaVersion"`
	Thresholds    Thresholds `json:"thresholds"`
	// Files is keyed by slash-separated path, relative to the config's directory.
	Files     map[string]*File     `json:"files"`
	TestFiles map[string]*TestFile `json:"testFiles,omitempty"`
	Run       Run                  `json:"thresh"`
}

// Thresholds choose colours only.
type Thresholds struct {
	High int `json:"high"`
	Low  int `json:"low"`
}

// File is one source file with its mutants in source order.
type File struct {
	Language string    `json:"language"`
	Source   string    `json:"source"`
	Mutants  []*Mutant `json:"mutants"`
}

// TestFile lists the tests of one file that some mutant refers to.
type TestFile struct {
	Tests []Test `json:"tests"`
}

// Test is a top-level test, example or fuzz target. Its ID is "<package directory>:<name>".
type Test struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// DurationMS is the test's duration without a mutant. Only a run for the kill matrix sets it.
	DurationMS float64 `json:"durationMs,omitempty"`
}

// Run says what was evaluated, and how.
type Run struct {
	Format int   `json:"format"`
	Scope  Scope `json:"scope"`
	// Inputs is a digest of every source file, test file and setting that the statuses depend on.
	Inputs string `json:"inputs,omitempty"`
	// Fingerprints holds a digest of each source and test file as the run found it, by path.
	Fingerprints map[string]string `json:"fingerprints,omitempty"`
	// Stopped says why the run ended before its last mutant.
	Stopped string `json:"stopped,omitempty"`
	// SkippedTests skipped themselves without a mutant; FlakyTests gave two answers. Both hold test ids.
	SkippedTests []string `json:"skippedTests,omitempty"`
	FlakyTests   []string `json:"flakyTests,omitempty"`
	// ExcludedTestFiles were left out by build constraints.
	ExcludedTestFiles []string `json:"excludedTestFiles,omitempty"`
	// Reused counts the mutants that the result cache decided.
	Reused int    `json:"reused"`
	Timing Timing `json:"timing"`
}

// Scope records how a run was narrowed. The zero value is a whole run.
type Scope struct {
	Paths        []string `json:"paths,omitempty"`
	Lines        string   `json:"lines,omitempty"`
	IDs          []string `json:"ids,omitempty"`
	Since        string   `json:"since,omitempty"`
	SinceLastRun bool     `json:"sinceLastRun,omitempty"`
	Shard        Shard    `json:"shard,omitzero"`
}

// Shard is part Index of Count, from 1. The zero value is an unsharded run.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Timing is in milliseconds. Load and Total are wall time, Build and Trace are wall time summed over
// packages, and the others are the CPU time of test processes.
type Timing struct {
	Load      int64 `json:"load"`
	Build     int64 `json:"build"`
	Trace     int64 `json:"trace"`
	Kills     int64 `json:"kills"`
	Survivors int64 `json:"survivors"`
	Hangs     int64 `json:"hangs"`
	Total     int64 `json:"total"`
}

// New returns an empty report.
func New() *Report {
	return &Report{SchemaVersion: "2", Files: map[string]*File{}, Run: Run{Format: Format}}
}

// All yields every mutant with its file's path, in path and source order.
func (r *Report) All() iter.Seq2[string, *Mutant] {
	return func(yield func(string, *Mutant) bool) {
		for _, path := range slices.Sorted(maps.Keys(r.Files)) {
			for _, m := range r.Files[path].Mutants {
				if !yield(path, m) {
					return
				}
			}
		}
	}
}
