package thresh

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/fingerprint"
	"github.com/thresh-go/thresh/pkg/report"
)

// defaultMutationWarning is the count above which a named file is large enough to be worth splitting.
const defaultMutationWarning = 50

// Selection picks mutants by location. The zero value picks all that the config puts in scope.
type Selection struct {
	// Paths are directories, files, globs or ./... patterns. They replace paths_to_mutate; do_not_mutate still holds.
	Paths []string
	// Lines keeps the mutants that start on these lines, written as "12,40-48".
	Lines string
	// MutationWarning warns of each file with more mutants than this; 0 is off.
	// When it is nil, it is 50 if Paths names a file, and otherwise off.
	MutationWarning *int
}

// pick is a request to the engine, with the description of it that the report keeps.
type pick struct {
	request engine.Request
	scope   report.Scope
}

// filterFiles narrows the pick further.
func (p *pick) filterFiles(keep func(path string) bool) {
	earlier := p.request.File
	p.request.File = func(path string) bool { return keep(path) && (earlier == nil || earlier(path)) }
}

// filterMutants narrows the pick further.
func (p *pick) filterMutants(keep func(path string, m *report.Mutant) bool) {
	earlier := p.request.Keep
	p.request.Keep = func(path string, m *report.Mutant) bool {
		return keep(path, m) && (earlier == nil || earlier(path, m))
	}
}

// choose checks a selection. It changes the config's scope, so it comes before openProject.
func (s *session) choose(selection Selection) (*pick, error) {
	p := &pick{}
	if limit := selection.MutationWarning; limit != nil && *limit < 0 {
		return nil, exitcode.NewUsageError("--mutation-warning must be 0 or more, not %d", *limit)
	}
	if len(selection.Paths) > 0 {
		patterns, err := s.cfg.Paths(selection.Paths)
		if err != nil {
			return nil, err
		}
		if compareToScope(s.cfg, patterns) != sameScope {
			s.cfg.PathsToMutate, p.scope.Paths = patterns, patterns
			p.filterFiles(patterns.Match)
		}
	}
	if selection.Lines != "" {
		ranges, err := parseLines(selection.Lines)
		if err != nil {
			return nil, err
		}
		p.scope.Lines = selection.Lines
		p.filterMutants(func(_ string, m *report.Mutant) bool {
			line := m.Location.Start.Line
			return slices.ContainsFunc(ranges, func(r lineRange) bool { return r.first <= line && line <= r.last })
		})
	}
	return p, nil
}

// scopeRelation says how the paths of a command line relate to paths_to_mutate.
type scopeRelation int

const (
	// narrowerScope leaves out some configured file, whatever else it adds.
	narrowerScope scopeRelation = iota
	sameScope
	widerScope
)

func compareToScope(cfg *config.Config, patterns config.Patterns) scopeRelation {
	configured := fingerprint.ListSources(cfg)
	if len(configured) == 0 || slices.ContainsFunc(configured, func(path string) bool { return !patterns.Match(path) }) {
		return narrowerScope
	}
	replaced := *cfg
	replaced.PathsToMutate = patterns
	if slices.Equal(fingerprint.ListSources(&replaced), configured) {
		return sameScope
	}
	return widerScope
}

type lineRange struct{ first, last int }

func parseLines(text string) ([]lineRange, error) {
	var ranges []lineRange
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || first < 1 || last < first {
			return nil, exitcode.NewUsageError("--lines: %q is not a line or a rising range of lines; write them as 12,40-48", part)
		}
		ranges = append(ranges, lineRange{first, last})
	}
	return ranges, nil
}

var mutantID = regexp.MustCompile(`^[0-9a-f]{12}$`)

// parseIDs checks ids as they were pasted.
func parseIDs(typed []string) ([]string, error) {
	var ids []string
	for _, text := range typed {
		id := strings.ToLower(strings.TrimSpace(text))
		if !mutantID.MatchString(id) {
			return nil, exitcode.NewUsageError("%q is not a mutant id, which is 12 hex digits; scan lists them", text)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// chooseIDs narrows a pick to some mutants. It changes the config's scope, so it comes before openProject.
func (s *session) chooseIDs(p *pick, ids []string) {
	p.scope.IDs = ids
	isSelected := map[string]bool{}
	for _, id := range ids {
		isSelected[id] = true
	}
	p.filterMutants(func(_ string, m *report.Mutant) bool { return isSelected[m.ID] })

	// A report that knows the ids saves looking through every file, and may know of one outside paths_to_mutate.
	files := map[string]string{}
	for r := range s.iterateLastReports {
		for path, m := range r.All() {
			if isSelected[m.ID] {
				files[m.ID] = path
			}
		}
		if len(files) == len(isSelected) {
			break
		}
	}
	if paths := slices.Compact(slices.Sorted(maps.Values(files))); len(files) == len(ids) {
		s.cfg.PathsToMutate = slices.Concat(s.cfg.PathsToMutate, paths)
		p.filterFiles(func(path string) bool { return slices.Contains(paths, path) })
	}
}

// openFor is openProject, over the whole project when a picked id lies outside paths_to_mutate, as that
// of an earlier run on a named path may.
func (s *session) openFor(ctx context.Context, p *pick) (*engine.Project, error) {
	project, err := s.openProject(ctx)
	if err != nil || p.scope.IDs == nil || p.request.File != nil || s.cfg.PathsToMutate.Match(".") {
		return project, err
	}
	if r, err := project.Scan(ctx, p.request); err != nil || checkFound(r, p.scope.IDs) == nil {
		return project, err
	}
	s.cfg.PathsToMutate = config.Patterns{"."}
	return s.openProject(ctx)
}

// checkFound fails when an id is not in the report.
func checkFound(r *report.Report, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	mutantsByID := r.IndexByID()
	for _, id := range ids {
		if mutantsByID[id] == nil {
			return exitcode.NewUsageError("no mutant has the id %s; its code may have changed or be out of scope, and scan lists the current ids", id)
		}
	}
	return nil
}

// warnOfSize says when a selection came out empty, or a file is unusually large.
func (s *session) warnOfSize(r *report.Report, selection Selection) {
	if empty, scope := r.Stats().Total == 0, r.Run.Scope; empty && (scope.Since != "" || scope.SinceLastRun) {
		s.progress.Warn("there are no mutants in changed code")
	} else if empty {
		s.progress.Warn("there are no mutants in scope; generated files, and those in do_not_mutate or outside the build constraints, get none")
	}
	limit := 0
	if selection.MutationWarning != nil {
		limit = *selection.MutationWarning
	} else if slices.ContainsFunc(selection.Paths, func(path string) bool { return filepath.Ext(path) == ".go" }) {
		limit = defaultMutationWarning
	}
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		if count := len(r.Files[path].Mutants); limit > 0 && count > limit {
			s.progress.Warn(fmt.Sprintf("%s has %d mutants, more than %d; consider splitting it", path, count, limit))
		}
	}
}
