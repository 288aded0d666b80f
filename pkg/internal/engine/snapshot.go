package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/thresh-go/thresh/pkg/internal/cache"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// hashSettings stands for everything besides code and what tests read that a cached result depends on.
func (p *Project) hashSettings(results *cache.Cache) testrun.Digest {
	env := p.graph.Tool.Env
	text := fmt.Appendf(nil, "%q %q %q %v %x\n", p.cfg.TestArgs, p.cfg.WorkerSetup, p.cfg.Serial, p.cfg.TimeoutFactor, results.HashInputs(p.listCacheInputs()))
	for _, name := range strings.Fields("GOVERSION GOOS GOARCH GOFLAGS GOEXPERIMENT GOAMD64 GOARM64 CGO_ENABLED") {
		text = fmt.Appendln(text, env[name])
	}
	return testrun.Hash(text)
}

// listCacheInputs returns the cache_inputs key expanded, with what the toolchain and the runtime read unseen.
func (p *Project) listCacheInputs() trace.Inputs {
	more := trace.Inputs{Variables: []string{"CGO_CFLAGS", "CGO_LDFLAGS", "GODEBUG", "GOMAXPROCS", "TZ"}}
	add := func(path string) {
		if rel, err := filepath.Rel(p.cfg.Root, path); err == nil && path != "" {
			more.Files = append(more.Files, filepath.ToSlash(rel))
		}
	}
	add(p.graph.Tool.Workspace())
	for _, pkg := range p.graph.Own {
		add(pkg.Module.GoMod)
	}
	for _, input := range p.cfg.CacheInputs {
		if name, isVariable := strings.CutPrefix(input, "$"); isVariable {
			more.Variables = append(more.Variables, strings.Trim(name, "{}"))
			continue
		}
		if !filepath.IsAbs(input) {
			input = filepath.Join(p.cfg.Root, input)
		}
		matches, _ := doublestar.FilepathGlob(input)
		for _, match := range append(matches, input) {
			_ = filepath.WalkDir(match, func(path string, _ fs.DirEntry, _ error) error {
				if path == p.cfg.StateDir() || path == p.cfg.Out {
					return fs.SkipDir
				}
				add(path)
				return nil
			})
		}
	}
	var inputs trace.Inputs
	inputs.Add(more)
	return inputs
}

// hashProject stands for the code and the config. It is the same on every machine that has the same checkout.
func (p *Project) hashProject() string {
	cfg := p.cfg
	text := fmt.Appendf(nil, "%q %v\n", [][]string{cfg.DoNotMutate, cfg.TestsDir, cfg.TestArgs, cfg.TestCommand, cfg.EnableOperators, cfg.DisableOperators, cfg.LoggingCalls},
		[]bool{cfg.OwnTestsOnly, cfg.SkipEquivalent})
	for _, importPath := range slices.Sorted(maps.Keys(p.graph.Packages)) {
		pkg := p.graph.Packages[importPath]
		if !pkg.Standard {
			text = fmt.Appendln(append(text, pkg.Digest...), pkg.IgnoredGoFiles, pkg.Error != nil)
		}
		for _, file := range pkg.AllFiles() {
			text = append(append(text, file.Rel...), file.Digest[:]...)
		}
	}
	return fmt.Sprintf("%x", testrun.Hash(text))
}

func (p *Project) hashSnapshotKey(results *cache.Cache, settings testrun.Digest, inputs trace.Inputs) testrun.Digest {
	return testrun.Hash(fmt.Appendf(nil, "%x %s %q %x", settings, p.hashProject(), p.cfg.PathsToMutate, results.HashInputs(inputs)))
}

// loadSnapshot returns the last whole run's report if nothing has changed since, which spares even type-checking.
func (p *Project) loadSnapshot(results *cache.Cache, settings testrun.Digest) *report.Report {
	snapshot := results.LoadSnapshot()
	if snapshot == nil || snapshot.Key != p.hashSnapshotKey(results, settings, snapshot.Inputs) {
		return nil
	}
	for _, warning := range snapshot.Warnings {
		p.observer.Warn(warning)
	}
	r := snapshot.Report
	p.inputs = snapshot.Inputs
	r.Run.Reused = 0
	for _, file := range r.Files {
		file.Mutants = append([]*report.Mutant{}, file.Mutants...) // The schema refuses null.
		for _, m := range file.Mutants {
			if m.Status != report.Ignored {
				r.Run.Reused++
			}
		}
	}
	return r
}

// saveResults saves the run's cache entries and, if it is a finished whole run that can be trusted, its report.
func (p *Project) saveResults(results *cache.Cache, settings testrun.Digest, l *listing, finishedWhole bool) error {
	var errs []error
	isTrusted, ids := len(l.report.Run.FlakyTests) == 0, map[string]bool{}
	for _, m := range l.report.All() {
		isTrusted, ids[m.ID] = isTrusted && m.Status != report.RuntimeError, true
	}
	if finishedWhole {
		errs = append(errs, results.Prune(func(id string) bool { return ids[id] }))
	}
	switch {
	case finishedWhole && isTrusted && !results.HasChangedInput(p.inputs):
		errs = append(errs, results.SaveSnapshot(&cache.Snapshot{
			Key: p.hashSnapshotKey(results, settings, p.inputs), Inputs: p.inputs, Report: l.report, Warnings: l.warnings,
		}))
	case results.IsFresh: // What was evaluated again may differ from the snapshot.
		errs = append(errs, results.SaveSnapshot(nil))
	}
	return errors.Join(append(errs, results.Save())...)
}
