package floor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/report"
)

// Stats holds the nine counts of mutation-stats.json.
type Stats = report.Stats

// maxCount is beyond any real run, and keeps sums of counts from overflowing.
const maxCount = 1_000_000_000

// Run is the outcome of a mutation run.
type Run struct {
	Stats Stats
	// Report is nil when only the counts are known.
	Report *report.Report
}

// Read reads flat stats, stats under a "summary" key, or a Stryker report.
// For a mutation-stats.json it also reads the report beside it, if that has the same counts.
func Read(path string) (Run, error) {
	text, err := textfile.Read(path, report.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Run{}, fmt.Errorf("no stats at %s; run mutate first (a run that is narrowed, or that fails, leaves none there)", path)
	}
	if err != nil {
		return Run{}, fmt.Errorf("cannot read the stats: %w", err)
	}
	run, err := parseRun(text)
	if err != nil {
		return Run{}, fmt.Errorf("%s is malformed: %w", path, err)
	}
	if filepath.Base(path) != report.StatsFile {
		return run, nil
	}
	sibling, err := report.Read(filepath.Join(filepath.Dir(path), report.ReportFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Run{}, err
	}
	if sibling != nil && sibling.Stats() == run.Stats {
		run.Report = sibling
	}
	return run, nil
}

func parseRun(text []byte) (Run, error) {
	fields, err := parseObject(text)
	if err != nil {
		return Run{}, err
	}
	hasCounts := fields["killed"] != nil || fields["summary"] != nil
	if fields["files"] != nil && (fields["schemaVersion"] != nil || !hasCounts) || fields["childResults"] != nil {
		parseReport := parseStrykerReport
		if fields["thresh"] != nil {
			parseReport = report.Parse
		}
		r, err := parseReport(text)
		if err != nil {
			return Run{}, err
		}
		return Run{r.Stats(), r}, nil
	}
	if fields["summary"] != nil && fields["killed"] == nil {
		if fields, err = parseObject(fields["summary"]); err != nil {
			return Run{}, fmt.Errorf(`"summary": %w`, err)
		}
	}
	stats, err := parseCounts(fields)
	return Run{Stats: stats}, err
}

func parseObject(text []byte) (map[string]json.RawMessage, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty")
	}
	var fields map[string]json.RawMessage
	var wrongType *json.UnmarshalTypeError
	err := json.Unmarshal(text, &fields)
	if errors.As(err, &wrongType) {
		return nil, fmt.Errorf("it is a JSON %s, not an object", wrongType.Value)
	}
	if err != nil {
		return nil, fmt.Errorf("it is cut off or is not JSON: %w", err)
	}
	return fields, nil
}

func parseCounts(fields map[string]json.RawMessage) (Stats, error) {
	if fields["killed"] == nil || fields["survived"] == nil {
		return Stats{}, errors.New(`it needs the counts "killed" and "survived"`)
	}
	var s Stats
	for _, field := range []struct {
		key   string
		count *int
	}{
		{"killed", &s.Killed}, {"survived", &s.Survived}, {"total", &s.Total}, {"no_tests", &s.NoTests},
		{"skipped", &s.Skipped}, {"suspicious", &s.Suspicious}, {"timeout", &s.Timeout},
		{"check_was_interrupted_by_user", &s.Interrupted}, {"segfault", &s.Segfault},
	} {
		text := fields[field.key]
		if text == nil {
			continue
		}
		count, err := strconv.ParseFloat(string(text), 64)
		if err != nil || count < 0 || count > maxCount || count != math.Trunc(count) {
			return Stats{}, fmt.Errorf("%q is %.40s; it must be a whole number from 0 to %d", field.key, text, maxCount)
		}
		*field.count = int(count)
	}
	// mutmut's total also counts two kinds that it does not export, so it may be the larger.
	switch sum := sumCounts(s); {
	case fields["total"] == nil:
		s.Total = sum
	case s.Total < sum:
		return Stats{}, fmt.Errorf(`"total" is %d, but the other counts add up to %d`, s.Total, sum)
	}
	return s, nil
}

func sumCounts(s Stats) int {
	return s.Killed + s.Survived + s.NoTests + s.Skipped + s.Suspicious + s.Timeout + s.Interrupted + s.Segfault
}
