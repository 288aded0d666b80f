package floor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

// Limits are the floors that a run is held to.
type Limits struct {
	Score Floor
	// Reach is the least share of mutants that tests cover; nil when there is none.
	Reach *float64
	Paths []PathFloor
}

// PathFloor holds some files to a floor of their own.
type PathFloor struct {
	Name    string
	Percent float64
	Match   func(file string) bool
}

// Measure is a ratio beside its floor.
type Measure struct {
	// Name is the path of a PathFloor.
	Name  string
	Ratio report.Ratio
	Floor Floor
	// unaccountedCount is how many mutants have no known status, and may all count against Ratio.
	unaccountedCount int
}

// Result is a run beside its limits.
type Result struct {
	Stats Stats
	Score Measure
	Reach *Measure
	Paths []Measure
}

// Check measures a run. An error means that there is nothing to trust; for a missed floor, see Result.Err.
func Check(run Run, limits Limits) (*Result, error) {
	if err := run.checkFinished(); err != nil {
		return nil, err
	}
	// In another tool's report, RuntimeError is a mutant that is left out of the score, not a sign of a bad run.
	if isForeign := run.Report != nil && run.Report.Run.Format == 0; !isForeign {
		if err := run.Stats.CheckSuspicious(); err != nil {
			return nil, err
		}
	}
	result := &Result{Stats: run.Stats, Score: Measure{Ratio: run.Stats.Score(), Floor: limits.Score}}
	if limits.Reach != nil {
		result.Reach = &Measure{Ratio: run.Stats.Coverage(), Floor: Floor{*limits.Reach, "thresholds.reach"}}
	}
	if run.Report == nil {
		if err := result.checkUnaccounted(); err != nil {
			return nil, err
		}
	}
	if len(limits.Paths) > 0 && run.Report == nil {
		return nil, fmt.Errorf("[floors] needs each file's statuses, and these stats come with no matching report; name a %s with --stats", report.ReportFile)
	}
	var unmatched []string
	for _, limit := range limits.Paths {
		stats, matched := run.countMatching(limit.Match)
		if !matched {
			unmatched = append(unmatched, fmt.Sprintf("%q", limit.Name))
		}
		result.Paths = append(result.Paths, Measure{Name: limit.Name, Ratio: stats.Score(), Floor: Floor{limit.Percent, "[floors]"}})
	}
	if unmatched != nil {
		return nil, exitcode.NewUsageError("floors: no file of the report matches %s; correct the path, or bring it into paths_to_mutate", strings.Join(unmatched, " or "))
	}
	return result, nil
}

func (run Run) checkFinished() error {
	if run.Report != nil {
		if shard := run.Report.Run.Scope.Shard; shard.Count > 1 {
			return fmt.Errorf("the run is unfinished: these are the stats of shard %d/%d alone; join all shards with merge first", shard.Index, shard.Count)
		}
	}
	if s := run.Stats; s.Interrupted > 0 {
		return fmt.Errorf("the run is unfinished: %d of %d mutants were not evaluated (it was interrupted, ran out of time or is one shard); "+
			"run mutate again, or merge the shards", s.Interrupted, s.Total)
	}
	return nil
}

// checkUnaccounted fails unless the floors hold whatever the status of the mutants that only "total" counts.
func (r *Result) checkUnaccounted() error {
	count := r.Stats.Total - sumCounts(r.Stats)
	for _, m := range []*Measure{&r.Score, r.Reach} {
		if m == nil || count == 0 {
			continue
		}
		if m.unaccountedCount = count; !m.getWorstRatio().Meets(m.Floor.Percent) {
			return fmt.Errorf(`"total" is %d, but only %d mutants have a status, and the %s is missed if the other %d count against it. `+
				`Either the run is unfinished, or mutmut's type check (type_check_command) caught them; mutmut exports neither count. `+
				`Finish the run. If it is finished and you use the type check, remove "total" from the file, for example with jq 'del(.total)'`,
				r.Stats.Total, r.Stats.Total-count, m.Floor, count)
		}
	}
	return nil
}

func (m Measure) getWorstRatio() report.Ratio {
	return report.Ratio{Part: m.Ratio.Part, Whole: m.Ratio.Whole + m.unaccountedCount}
}

func (run Run) countMatching(match func(string) bool) (stats Stats, matched bool) {
	for name, file := range run.Report.Files {
		if match(name) {
			matched = true
			for _, m := range file.Mutants {
				stats.Add(m)
			}
		}
	}
	return stats, matched
}

// Passed reports whether the floor is met, as it is when nothing was scored.
func (m Measure) Passed() bool { return m.Ratio.Meets(m.Floor.Percent) }

// Err names every floor that was missed, with exit code 1, or is nil.
func (r *Result) Err() error {
	var missed []error
	miss := func(m Measure, what, remedy string) {
		if !m.Passed() {
			missed = append(missed, fmt.Errorf("%s is %s, below the floor of %s; %s", what, m.Value(), report.FormatPercent(m.Floor.Percent), remedy))
		}
	}
	miss(r.Score, "the mutation score", r.Score.describeMissingKills())
	if r.Reach != nil {
		miss(*r.Reach, "the share of mutants covered", r.Reach.describeMissingCoverage())
	}
	for _, m := range r.Paths {
		miss(m, "the score of "+m.Name, m.describeMissingKills())
	}
	if missed == nil {
		return nil
	}
	return exitcode.NewGateError("%w", errors.Join(missed...))
}
