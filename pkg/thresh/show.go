package thresh

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/fingerprint"
	"github.com/thresh-go/thresh/pkg/report"
)

// ShowOptions are the options of Show.
type ShowOptions struct {
	Options
	// ID is a mutant's id, FILE:LINE for the mutants that start on a line, or FILE:LINE:COLUMN.
	ID string
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// Shown is one mutant in full.
type Shown struct {
	// File is relative to the project's root.
	File   string
	Mutant *Mutant
	// Patch is a diff that git apply takes.
	Patch string
	// Others holds the remaining mutants of a line, in source order.
	Others []Shown
}

type showJSON struct {
	Mutants []shownJSON `json:"mutants" jsonschema:"In source order; exactly one for an id."`
}

type shownJSON struct {
	mutantJSON
	Patch string `json:"patch" jsonschema:"A diff that git apply and thresh try --patch take."`
}

// Show prints the status, the reason and the patch of a mutant, or of each mutant on a line. When no
// report of the current sources has their results, it evaluates those mutants. It writes no report.
func Show(ctx context.Context, o ShowOptions) (*Shown, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	find := s.findByID
	if strings.ContainsAny(o.ID, ":.") {
		find = s.findByLocation
	}
	found, err := find(ctx, strings.TrimSpace(o.ID))
	if err != nil {
		return nil, err
	}
	var shown []Shown
	var document showJSON
	text, repoPath := report.NewText(found.report.Files[found.path].Source), s.findRepoPrefix(ctx)+found.path
	encoder := s.newMutantEncoder(found.report)
	for i, m := range found.mutants {
		if i > 0 {
			s.out.Printf("\n")
		}
		patch := text.Patch(repoPath, m)
		s.out.WriteExplanation(found.report, found.path, m, s.getInvocation(), patch)
		shown = append(shown, Shown{File: found.path, Mutant: m, Patch: patch})
		document.Mutants = append(document.Mutants, shownJSON{encoder.encodeMutant(found.path, m), patch})
	}
	shown[0].Others = shown[1:]
	return &shown[0], s.finishOutput(document)
}

// foundMutants is at least one mutant of the file at path in a report.
type foundMutants struct {
	report  *report.Report
	path    string
	mutants []*Mutant
}

func (s *session) findByID(ctx context.Context, typed string) (foundMutants, error) {
	ids, err := parseIDs([]string{typed})
	if err != nil {
		return foundMutants{}, err
	}
	r := s.findCurrentReport(func(r *report.Report) bool {
		_, m := r.Find(ids[0])
		return m != nil && m.Status != report.Pending
	})
	if r == nil {
		p := &pick{}
		s.chooseIDs(p, ids)
		project, err := s.openFor(ctx, p)
		if err != nil {
			return foundMutants{}, err
		}
		if r, err = s.evaluateOrScan(ctx, project, p.request); err != nil {
			return foundMutants{}, err
		}
	}
	path, m := r.Find(ids[0])
	if m == nil {
		return foundMutants{}, checkFound(r, ids)
	}
	return foundMutants{r, path, []*Mutant{m}}, nil
}

// A compiler's message ends the location with a colon.
var sourceLocation = regexp.MustCompile(`^(.+?):(\d{1,9})(?::(\d{1,9}))?:?$`)

func (s *session) findByLocation(ctx context.Context, typed string) (foundMutants, error) {
	match := sourceLocation.FindStringSubmatch(typed)
	if match == nil {
		return foundMutants{}, exitcode.NewUsageError("%q is neither a mutant id nor a location such as cart/cart.go:5", typed)
	}
	path, err := s.resolveFile(match[1])
	if err != nil {
		return foundMutants{}, err
	}
	line, _ := strconv.Atoi(match[2])
	column, _ := strconv.Atoi(match[3])
	r := s.findCurrentReport(func(r *report.Report) bool {
		mutants := selectMutantsAt(r, path, line, column)
		return hasWholeFiles(r) && mutants != nil && !slices.ContainsFunc(mutants, func(m *Mutant) bool { return m.Status == report.Pending })
	})
	if r == nil {
		if r, err = s.evaluateLine(ctx, path, line); err != nil {
			return foundMutants{}, err
		}
	}
	return foundMutants{r, path, selectMutantsAt(r, path, line, column)}, nil
}

// hasWholeFiles reports whether r lists every mutant of each of its files.
func hasWholeFiles(r *report.Report) bool {
	scope := r.Run.Scope
	scope.Paths = nil
	return !scope.Narrowed()
}

// selectMutantsAt returns the mutants that start at the column or, if none does, all that start on the line.
func selectMutantsAt(r *report.Report, path string, line, column int) []*Mutant {
	var onLine, atColumn []*Mutant
	if file := r.Files[path]; file != nil {
		for _, m := range file.Mutants {
			if m.Location.Start.Line == line {
				onLine = append(onLine, m)
			}
			if m.Location.Start == (report.Position{Line: line, Column: column}) {
				atColumn = append(atColumn, m)
			}
		}
	}
	if atColumn != nil {
		return atColumn
	}
	return onLine
}

// evaluateLine fails unless a mutant starts on the line.
func (s *session) evaluateLine(ctx context.Context, path string, line int) (*report.Report, error) {
	s.cfg.PathsToMutate = []string{path}
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	r, err := s.evaluateOrScan(ctx, project, engine.Request{
		File: func(candidate string) bool { return candidate == path },
		Keep: func(_ string, m *Mutant) bool { return m.Location.Start.Line == line },
	})
	if err != nil || r.Stats().Total > 0 {
		return r, err
	}
	if r, err = project.Scan(ctx, engine.Request{}); err != nil {
		return nil, err
	}
	if r.Stats().Total == 0 {
		return nil, exitcode.NewUsageError("%s has no mutants; tests, generated files, and files in do_not_mutate or outside the build constraints get none", path)
	}
	getDistance := func(m *Mutant) int { return max(m.Location.Start.Line-line, line-m.Location.Start.Line) }
	nearest := slices.MinFunc(r.Files[path].Mutants, func(a, b *Mutant) int { return getDistance(a) - getDistance(b) })
	return nil, exitcode.NewUsageError("no mutant starts on line %d of %s; the nearest is at %s:%d", line, path, path, nearest.Location.Start.Line)
}

// findCurrentReport returns the newest report of the current sources that matches, or nil.
func (s *session) findCurrentReport(matches func(*report.Report) bool) *report.Report {
	for r := range s.iterateLastReports {
		if matches(r) && fingerprint.Changed(s.cfg, r) == nil {
			return r
		}
	}
	return nil
}

// evaluateOrScan falls back on mutants without a result, as their patches are of use even while the tests fail.
func (s *session) evaluateOrScan(ctx context.Context, project *engine.Project, request engine.Request) (*report.Report, error) {
	r, failure := s.evaluateMutants(ctx, project, request)
	if failure == nil || ctx.Err() != nil {
		return r, failure
	}
	r, err := project.Scan(ctx, request)
	if err == nil {
		s.progress.Warn("the mutant has no result: " + failure.Error())
	}
	return r, err
}
