package engine

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
	"github.com/thresh-go/thresh/pkg/report"
)

// A listing is the mutants of a request, as the engine and as the report know them.
type listing struct {
	mutants  []*mutant.Mutant
	entries  map[*mutant.Mutant]*report.Mutant
	report   *report.Report
	warnings []string
}

// Scan lists mutants without running tests. They are Pending, or Ignored by a comment.
func (p *Project) Scan(ctx context.Context, request Request) (*report.Report, error) {
	l, err := p.scan(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	return l.report, nil
}

// scan prepares the switches that the binaries of suites need.
func (p *Project) scan(ctx context.Context, request Request, suites []*load.Package) (*listing, error) {
	l := &listing{entries: map[*mutant.Mutant]*report.Mutant{}, report: report.New()}
	files, texts := map[*load.Package][]*load.File{}, map[*load.File]*report.Text{}
	var packages []*load.Package
	for _, file := range p.files {
		if request.File != nil && !request.File(file.Rel) {
			continue
		}
		if files[file.Package] == nil {
			packages = append(packages, file.Package)
		}
		source := string(file.Source)
		files[file.Package], texts[file] = append(files[file.Package], file), report.NewText(source)
		l.report.Files[file.Rel] = &report.File{Language: "go", Source: source, Mutants: []*report.Mutant{}}
	}
	var mu sync.Mutex
	found := map[*load.File][]*mutant.Mutant{}
	err := p.graph.Check(ctx, packages, func(pkg *load.Typed) error {
		options := operator.Options{
			Enable: p.cfg.EnableOperators, Disable: p.cfg.DisableOperators, LoggingCalls: p.cfg.LoggingCalls, Race: p.graph.Tool.Flags.Race(),
			KeepLines: slices.ContainsFunc(pkg.AllFiles(), maySeeLines),
			Suites:    slices.DeleteFunc(slices.Clone(suites), func(suite *load.Package) bool { return p.cfg.OwnTestsOnly && suite != pkg.Package }),
			Warn:      func(text string) { mu.Lock(); defer mu.Unlock(); l.warnings = append(l.warnings, text) },
		}
		if request.Keep != nil {
			options.Keep = func(m *mutant.Mutant) bool {
				mu.Lock()
				defer mu.Unlock()
				return request.Keep(m.File.Rel, newEntry(m, texts[m.File]))
			}
		}
		mutants := operator.Find(pkg, files[pkg.Package], options)
		mu.Lock()
		defer mu.Unlock()
		for _, m := range mutants {
			found[m.File] = append(found[m.File], m)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, file := range p.files {
		for _, m := range found[file] {
			l.mutants, l.entries[m] = append(l.mutants, m), newEntry(m, texts[file])
			l.report.Files[file.Rel].Mutants = append(l.report.Files[file.Rel].Mutants, l.entries[m])
		}
	}
	slices.Sort(l.warnings)
	for _, warning := range l.warnings {
		p.observer.Warn(warning)
	}
	return l, nil
}

// maySeeLines finds the signs of code that reports, or expects, a line number.
func maySeeLines(file *load.File) bool {
	for _, sign := range []string{"runtime.Caller", "debug.Stack", "Lshortfile", "Llongfile", "AddSource", ".go:"} {
		if bytes.Contains(file.Source, []byte(sign)) {
			return true
		}
	}
	return false
}

func newEntry(m *mutant.Mutant, text *report.Text) *report.Mutant {
	entry := &report.Mutant{
		ID: m.ID, Operator: m.Operator, Replacement: m.Replacement, Description: m.Description, Subject: m.Subject, ErrorGuard: m.ErrorGuard,
		Location: report.Location{Start: text.Position(m.Start), End: text.Position(m.End)}, Result: report.Result{Status: report.Pending},
	}
	if m.Ignored != "" {
		entry.Result = report.Result{Status: report.Ignored, StatusReason: m.Ignored}
	}
	return entry
}
