package branch

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/revert"
	"github.com/thresh-go/thresh/pkg/report"
)

// HasRevertibleHunks reports whether a tested file in scope has a hunk that may change behaviour, even if it only deletes code.
func (c *Comparison) HasRevertibleHunks() bool {
	if c.code == nil {
		return false
	}
	isTested := c.indexSources()
	return slices.ContainsFunc(c.code.ListHunks(), func(hunk codediff.Hunk) bool { return !hunk.IsAuxiliary && isTested[hunk.File.Rel] })
}

// EvaluateReverts undoes each hunk whose mutant keep accepts, runs the tests, and adds the mutant to r.
func (c *Comparison) EvaluateReverts(ctx context.Context, r *report.Report, keep func(id string) bool) error {
	if !c.HasRevertibleHunks() {
		return nil
	}
	tempDir, err := os.MkdirTemp("", "thresh-revert-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDir)
	c.Observer.Phase("finding the hunks that can be reverted")
	mutants, err := c.buildReverts(ctx, tempDir)
	if err != nil {
		return err
	}
	mutants = slices.DeleteFunc(mutants, func(m revert.Mutant) bool { return !keep(m.ID) })
	if err := c.runReverts(ctx, tempDir, mutants); err != nil {
		return err
	}
	for _, m := range mutants {
		if r.Files[m.File.Rel] == nil {
			r.Files[m.File.Rel] = &report.File{Language: "go", Source: string(m.File.Source)}
		}
		file := r.Files[m.File.Rel]
		explainRevert(m.Mutant, file.Mutants)
		index := slices.IndexFunc(file.Mutants, func(other *report.Mutant) bool { return other.Location.Start.Line >= m.Location.Start.Line })
		if index < 0 {
			index = len(file.Mutants)
		}
		file.Mutants = slices.Insert(file.Mutants, index, m.Mutant)
	}
	return nil
}

func (c *Comparison) buildReverts(ctx context.Context, tempDir string) ([]revert.Mutant, error) {
	base, err := c.loadBase()
	if err != nil {
		return nil, err
	}
	graph, hunks := c.head.GetGraph(), c.code.ListHunks()
	// An importer that a revert can break was changed too.
	var importPaths []string
	for _, pkg := range graph.Own {
		if slices.ContainsFunc(pkg.Files, func(f *load.File) bool { return c.code.IsInHead(f.Rel) }) {
			importPaths = append(importPaths, pkg.ImportPath)
		}
	}
	isTested := c.indexSources()
	return revert.Builder{
		Hunks: hunks,
		GetPackageName: func(importPath string) string {
			for _, pkg := range []*load.Package{graph.Packages[importPath], base.GetGraph().Packages[importPath]} {
				if pkg != nil {
					return pkg.Name
				}
			}
			return gotool.LastName(importPath)
		},
		CheckCompiles: func(texts map[*load.File]string) (bool, error) {
			overlay, err := writeOverlay(tempDir, texts)
			if err != nil {
				return false, err
			}
			path := filepath.Join(tempDir, "overlay.json")
			if err := os.WriteFile(path, overlay, 0o600); err != nil {
				return false, err
			}
			return c.head.CheckCompiles(ctx, path, importPaths)
		},
	}.Build(func(path string) bool { return isTested[path] })
}

// writeOverlay stores texts in a new directory under tempDir, and returns the content of an -overlay file. Its
// keys are relative to the root, so that it also applies to a copy of the project.
func writeOverlay(tempDir string, texts map[*load.File]string) ([]byte, error) {
	dir, err := os.MkdirTemp(tempDir, "")
	if err != nil {
		return nil, err
	}
	replace := map[string]string{}
	for file, text := range texts {
		replace[file.Rel] = filepath.Join(dir, strconv.Itoa(len(replace))+".go")
		if err := os.WriteFile(replace[file.Rel], []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	return json.Marshal(struct{ Replace map[string]string }{replace})
}

// runReverts sets the result of each mutant.
func (c *Comparison) runReverts(ctx context.Context, tempDir string, mutants []revert.Mutant) error {
	var singleFile, multiFile []revert.Mutant
	var edits []engine.Edit
	var overlays []string
	for _, m := range mutants {
		switch {
		case m.Texts == nil:
			m.Result = report.Result{Status: report.Ignored, StatusReason: "the code does not compile with the change undone"}
		case len(m.Texts) == 1:
			singleFile, edits = append(singleFile, m), append(edits, engine.Edit{Path: m.File.Rel, Text: m.Texts[m.File]})
		case len(c.Config.TestCommand) > 0:
			m.Result = report.Result{Status: report.Ignored, StatusReason: "undoing it edits several files, which test_command does not support"}
		default:
			overlay, err := writeOverlay(tempDir, m.Texts)
			if err != nil {
				return err
			}
			multiFile, overlays = append(multiFile, m), append(overlays, string(overlay))
		}
	}
	if err := storeResults(singleFile, func() ([]engine.EditResult, error) { return c.head.Try(ctx, edits) }); err != nil {
		return err
	}
	return storeResults(multiFile, func() ([]engine.EditResult, error) { return c.head.TryOverlays(ctx, overlays) })
}

func storeResults(mutants []revert.Mutant, run func() ([]engine.EditResult, error)) error {
	if len(mutants) == 0 {
		return nil
	}
	results, err := run()
	for i, result := range results {
		mutants[i].Result = result.Result
		if result.BuildError != "" {
			mutants[i].Result = report.Result{Status: report.Killed, StatusReason: "the tests do not compile with the change undone"}
		}
	}
	return err
}

// explainRevert takes the cause of a surviving revert, and the test to extend, from the other mutants of its declaration.
func explainRevert(m *report.Mutant, others []*report.Mutant) {
	if m.Status != report.Survived {
		return
	}
	m.Cause, m.StatusReason = report.MissingAssertion, "no test fails when this change is undone"
	overlapCount, uncoveredCount := 0, 0
	for _, other := range others {
		if other.Subject != m.Subject || other.Operator == report.RevertOperator {
			continue
		}
		overlaps := m.Location.Start.Line <= other.Location.Start.Line && other.Location.Start.Line <= m.Location.End.Line
		if test := slices.Concat(other.KilledBy, []string{other.Extend})[0]; test != "" && (overlaps || m.Extend == "") {
			m.Extend = test
		}
		if overlaps {
			overlapCount++
			if other.Status == report.NoCoverage {
				uncoveredCount++
			}
		}
	}
	if overlapCount > 0 && uncoveredCount == overlapCount {
		m.Cause = report.NotCovered
	}
}
