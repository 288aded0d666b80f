package thresh

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/coverage"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/hotspot"
	"github.com/thresh-go/thresh/pkg/internal/terminal"
	"github.com/thresh-go/thresh/pkg/report"
)

// DefaultTop is how many functions Hotspots prints: a screenful.
const DefaultTop = 20

// HotspotsOptions are the options of Hotspots.
type HotspotsOptions struct {
	Options
	// Top is how many functions to print; nil is DefaultTop. All of them are returned.
	Top *int
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// Hotspot is a function with its complexity and coverage.
type Hotspot = hotspot.Function

// Hotspots ranks functions by their CRAP score, and prints the command that mutates the riskiest. It runs the tests once.
func Hotspots(ctx context.Context, o HotspotsOptions) ([]Hotspot, error) {
	top := getValueOr(o.Top, DefaultTop)
	if top < 1 {
		return nil, exitcode.NewUsageError("--top must be 1 or more, not %d", top)
	}
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	ranked, err := s.rankFunctions(ctx, project)
	if err != nil {
		return nil, err
	}
	if len(ranked) == 0 {
		s.progress.Warn("there are no functions in scope")
		return nil, s.finishOutput(hotspotsJSON{Functions: []hotspotJSON{}})
	}
	listed := s.describeHotspots(ranked[:min(top, len(ranked))])
	s.printHotspots(listed)

	first := ranked[0]
	path, err := filepath.Rel(s.cfg.Dir, filepath.Join(s.cfg.Root, first.File))
	if err != nil {
		return ranked, err
	}
	command := s.getInvocation().FormatMutate(filepath.ToSlash(path), fmt.Sprintf("%d-%d", first.FirstLine, first.LastLine))
	s.out.Printf("\nOf %d function(s), %s is the riskiest. Test its tests with:\n%s\n", len(ranked), first.Name, command)
	return ranked, s.finishOutput(hotspotsJSON{listed, len(ranked), command})
}

// rankFunctions measures coverage, and lists the functions in scope, riskiest first.
func (s *session) rankFunctions(ctx context.Context, project *engine.Project) ([]Hotspot, error) {
	text, err := project.CoverProfile(ctx)
	s.progress.Close()
	if err != nil {
		return nil, err
	}
	sources := listSourcePaths(project)
	profile, err := coverage.Parse(string(text), s.cfg.Root, sources)
	// A project without tests has hotspots too.
	if err != nil && !errors.Is(err, coverage.ErrNoMatch) {
		return nil, fmt.Errorf("the tests' cover profile %w", err)
	}
	return hotspot.Rank(s.cfg.Root, sources, profile)
}

type hotspotsJSON struct {
	Functions []hotspotJSON `json:"functions" jsonschema:"The --top riskiest functions, riskiest first."`
	Total     int           `json:"total" jsonschema:"The number of functions in scope."`
	Next      string        `json:"next,omitempty" jsonschema:"The shell command that mutates the riskiest function."`
}

type hotspotJSON struct {
	Name       string  `json:"name"`
	File       string  `json:"file"`
	Line       int     `json:"line"`
	EndLine    int     `json:"end_line"`
	CRAP       float64 `json:"crap"`
	Complexity int     `json:"complexity"`
	Coverage   float64 `json:"coverage" jsonschema:"The percentage of its statements that tests run."`
	Undetected *int    `json:"undetected" jsonschema:"Its mutants that survived or had no tests in the last report; null if no report has them."`
	coverage   report.Ratio
}

func (s *session) describeHotspots(functions []Hotspot) []hotspotJSON {
	reports := s.loadLastReports()
	described := make([]hotspotJSON, len(functions))
	for i, f := range functions {
		covered := report.Ratio{Part: f.Coverage.Part, Whole: max(f.Coverage.Whole, 1)}
		described[i] = hotspotJSON{f.Name, f.File, f.FirstLine, f.LastLine, f.CRAP(), f.Complexity, covered.Percent(), countUndetected(reports, f), covered}
	}
	return described
}

func (s *session) printHotspots(functions []hotspotJSON) {
	header := []string{"CRAP", "complexity", "coverage", "function", "location"}
	if slices.ContainsFunc(functions, func(f hotspotJSON) bool { return f.Undetected != nil }) {
		header = append(header, "undetected")
	}
	var rows [][]terminal.Cell
	for _, f := range functions {
		undetected := "-"
		if f.Undetected != nil {
			undetected = strconv.Itoa(*f.Undetected)
		}
		row := terminal.NewRow(fmt.Sprintf("%.1f", f.CRAP), strconv.Itoa(f.Complexity), f.coverage.String(), f.Name, fmt.Sprintf("%s:%d", f.File, f.Line), undetected)
		rows = append(rows, row[:len(header)])
	}
	s.out.WriteTable(header, rows)
}

// countUndetected counts a function's undetected mutants in the first report that evaluated it; nil if none did.
func countUndetected(reports []*report.Report, f Hotspot) *int {
	for _, r := range reports {
		// A run by id or by diff saw only a part of the function.
		if r.Files[f.File] == nil || r.Run.Scope.IDs != nil || r.Run.Scope.Since != "" {
			continue
		}
		var stats Stats
		for _, m := range r.Files[f.File].Mutants {
			if m.Subject == f.Name {
				stats.Add(m)
			}
		}
		if stats.Total > stats.Interrupted {
			count := stats.Survived + stats.NoTests
			return &count
		}
	}
	return nil
}
