package thresh

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/thresh-go/thresh/pkg/floor"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/fingerprint"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/internal/terminal"
	"github.com/thresh-go/thresh/pkg/report"
)

// FloorOptions are the options of Floor.
type FloorOptions struct {
	Options
	// Stats names a file of stats or a Stryker report, which is then believed whatever the state of the sources.
	Stats string
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// Floor holds the last whole run to MUTATION_FLOOR, else thresholds.break, and to the config's other floors.
func Floor(_ context.Context, o FloorOptions) (*floor.Result, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	limits, err := s.getLimits()
	if err != nil {
		return nil, err
	}
	run, err := s.readRun(o.Stats)
	if err != nil {
		return nil, err
	}
	result, err := floor.Check(run, limits)
	if err != nil {
		return nil, err
	}
	for _, warning := range result.Warnings() {
		s.progress.Warn(warning)
	}
	s.out.Printf("%s", result.Summary())
	s.printPathFloors(result.Paths)
	return result, cmp.Or(result.Err(), s.finishOutput(encodeFloor(result)))
}

func (s *session) getLimits() (floor.Limits, error) {
	score, err := floor.Choose(s.Getenv(floor.Variable), s.cfg.Thresholds.Break)
	limits := floor.Limits{Score: score, Reach: s.cfg.Thresholds.Reach}
	for _, pattern := range slices.Sorted(maps.Keys(s.cfg.Floors)) {
		limits.Paths = append(limits.Paths, floor.PathFloor{Name: pattern, Percent: s.cfg.Floors[pattern], Match: config.Patterns{pattern}.Match})
	}
	return limits, err
}

func (s *session) readRun(named string) (floor.Run, error) {
	run, err := floor.Read(s.cfg.Abs(cmp.Or(named, filepath.Join(s.cfg.Out, report.StatsFile))))
	if err != nil || run.Report == nil {
		return run, err
	}
	if run.Report.Run.Scope.Narrowed() {
		s.progress.Warn("these stats are of a narrowed run, not of the whole project")
	}
	if named != "" {
		return run, nil
	}
	if changed := fingerprint.Changed(s.cfg, run.Report); changed != nil {
		return run, fmt.Errorf("the report is stale: %s changed since it was written; run mutate again, or name the file with --stats", safetext.FormatList(changed))
	}
	return run, nil
}

func (s *session) printPathFloors(measures []floor.Measure) {
	if len(measures) == 0 {
		return
	}
	var rows [][]terminal.Cell
	for _, m := range measures {
		outcome := terminal.Cell{Text: m.Outcome(), Style: terminal.Green}
		if !m.Passed() {
			outcome.Style = terminal.Red
		}
		figures := terminal.NewRow(m.Name, strconv.Itoa(m.Ratio.Part), strconv.Itoa(m.Ratio.Whole-m.Ratio.Part), m.Value(), report.FormatPercent(m.Floor.Percent))
		rows = append(rows, append(figures, outcome))
	}
	s.out.Printf("\n")
	s.out.WriteTable([]string{"path", "killed", "survived", "score", "floor", "result"}, rows)
}
