package branch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

var errInjected = errors.New("injected failure")

// fakeProject has a mutant at the first "+" of each line, with the id "<version> <path>:<line>".
// Files named excluded.go are out of scope, and the directory "untested" has no suite and no importer.
type fakeProject struct {
	version string
	graph   *load.Graph
	// results holds the result of each mutant by id. The default is Pending.
	results map[string]report.Result
	// calls logs the methods that would build or test.
	calls []string

	scanErr, evaluateErr error
	getSubsetError       func(dirs []string, runPattern string) error
	checkCompiles        func(overlayPath string) (bool, error)
	tryEdits             func(edits []engine.Edit) ([]engine.EditResult, error)
	tryOverlays          func(overlays []string) ([]engine.EditResult, error)
}

func (p *fakeProject) GetGraph() *load.Graph { return p.graph }

func (p *fakeProject) HasSuite(dir string) bool { return dir != "untested" }

func (p *fakeProject) listFiles() (files []*load.File) {
	for _, pkg := range p.graph.Own {
		files = append(files, pkg.Files...)
	}
	return slices.DeleteFunc(files, func(f *load.File) bool { return strings.HasSuffix(f.Rel, "excluded.go") })
}

func (p *fakeProject) Sources() (sources []engine.Source) {
	for _, f := range p.listFiles() {
		sources = append(sources, engine.Source{Path: f.Rel, Tested: p.HasSuite(f.Package.Rel)})
	}
	return sources
}

func (p *fakeProject) buildReport(request engine.Request) *report.Report {
	r := report.New()
	for _, f := range p.listFiles() {
		if request.File != nil && !request.File(f.Rel) {
			continue
		}
		file := &report.File{Source: string(f.Source)}
		r.Files[f.Rel] = file
		for i, line := range strings.Split(file.Source, "\n") {
			column := strings.Index(line, "+") + 1
			m := &report.Mutant{
				ID: fmt.Sprintf("%s %s:%d", p.version, f.Rel, i+1), Result: report.Result{Status: report.Pending},
				Location: report.Location{Start: report.Position{Line: i + 1, Column: column}, End: report.Position{Line: i + 1, Column: column + 1}},
			}
			if result, hasResult := p.results[m.ID]; hasResult {
				m.Result = result
			}
			if column > 0 && (request.Keep == nil || request.Keep(f.Rel, m)) {
				file.Mutants = append(file.Mutants, m)
			}
		}
	}
	return r
}

func (p *fakeProject) logCall(format string, args ...any) {
	p.calls = append(p.calls, fmt.Sprintf(format, args...))
}

func (p *fakeProject) Scan(_ context.Context, request engine.Request) (*report.Report, error) {
	if p.scanErr != nil {
		return nil, p.scanErr
	}
	return p.buildReport(request), nil
}

func (p *fakeProject) Evaluate(_ context.Context, request engine.Request) (*report.Report, error) {
	r := p.buildReport(request)
	var ids []string
	for _, m := range r.All() {
		ids = append(ids, m.ID)
	}
	p.logCall("evaluate %v in %d file(s), fresh=%t", ids, len(r.Files), request.Fresh)
	return r, p.evaluateErr
}

func (p *fakeProject) EvaluateSubset(_ context.Context, dirs []string, runPattern string, request engine.Request) (*report.Report, error) {
	p.logCall("%v %s", dirs, runPattern)
	if p.getSubsetError != nil {
		if err := p.getSubsetError(dirs, runPattern); err != nil {
			return nil, err
		}
	}
	return p.buildReport(request), nil
}

func (p *fakeProject) CheckCompiles(_ context.Context, overlayPath string, importPaths []string) (bool, error) {
	p.logCall("compile %v", importPaths)
	if p.checkCompiles == nil {
		return true, nil
	}
	return p.checkCompiles(overlayPath)
}

func (p *fakeProject) Try(_ context.Context, edits []engine.Edit) ([]engine.EditResult, error) {
	return p.tryEdits(edits)
}

func (p *fakeProject) TryOverlays(_ context.Context, overlays []string) ([]engine.EditResult, error) {
	return p.tryOverlays(overlays)
}

type recordingObserver struct{ phases, warnings []string }

func (o *recordingObserver) Phase(text string) { o.phases = append(o.phases, text) }

func (o *recordingObserver) Progress(int, int) {}

func (o *recordingObserver) Warn(text string) { o.warnings = append(o.warnings, text) }

// fixture is a Comparison of two fake projects.
type fixture struct {
	*Comparison
	recordingObserver
	fakeBase, fakeHead *fakeProject
	loadBaseErr        error
	loadBaseCount      int
}

// newFixture takes a txtar archive of the base version, and pairs of old and new text that turn it into the head version.
// Every Go file that differs is a change, without lines.
func newFixture(t *testing.T, baseArchive string, replacements ...string) *fixture {
	t.Helper()
	const root = "/project"
	f := &fixture{
		fakeBase: &fakeProject{version: "base", graph: loadtest.BuildGraph(t, root, baseArchive)},
		fakeHead: &fakeProject{version: "head", graph: loadtest.BuildGraph(t, root, strings.NewReplacer(replacements...).Replace(baseArchive))},
	}
	baseSources, headSources := indexSourceTexts(f.fakeBase.graph), indexSourceTexts(f.fakeHead.graph)
	changes := gitdiff.Changes{GoFiles: map[string]gitdiff.GoFile{}}
	for name := range headSources {
		if baseSources[name] == "" {
			changes.GoFiles[name] = gitdiff.GoFile{}
		}
	}
	for name, source := range baseSources {
		if headSources[name] != source {
			changes.GoFiles[name] = gitdiff.GoFile{BasePath: name}
		}
	}
	f.Comparison = &Comparison{Options: Options{Config: config.Default(root), Observer: &f.recordingObserver}, changes: changes, head: f.fakeHead}
	f.loadBase = func() (project, error) {
		if f.loadBaseCount++; f.loadBaseErr != nil {
			return nil, f.loadBaseErr
		}
		return f.fakeBase, nil
	}
	return f
}

// newComparedFixture is newFixture followed by compareCode.
func newComparedFixture(t *testing.T, baseArchive string, replacements ...string) *fixture {
	t.Helper()
	f := newFixture(t, baseArchive, replacements...)
	expect.NoError(t, f.compareCode(t.Context()))
	return f
}

func indexSourceTexts(graph *load.Graph) map[string]string {
	sources := map[string]string{}
	for _, pkg := range graph.Own {
		for _, file := range pkg.AllFiles() {
			sources[file.Rel] = string(file.Source)
		}
	}
	return sources
}

func expectErrorIs(t *testing.T, actual, expected error) {
	t.Helper()
	if !errors.Is(actual, expected) {
		t.Errorf("error = %v, expected %v", actual, expected)
	}
}
