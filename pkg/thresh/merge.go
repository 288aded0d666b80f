package thresh

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

// MergeOptions are the options of Merge.
type MergeOptions struct {
	Options
	// Dirs are the report directories of all the shards, in any order.
	Dirs []string
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// Merge joins the reports of shards into the report of one whole run, and writes it as Mutate would have.
func Merge(ctx context.Context, o MergeOptions) (*Report, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	if len(o.Dirs) == 0 {
		return nil, exitcode.NewUsageError("merge needs the report directory of each shard")
	}
	shards, err := s.readShards(o.Dirs)
	var r *report.Report
	if err == nil {
		r, err = s.mergeShards(shards)
	}
	if err != nil {
		var scope report.Scope
		if len(shards) > 0 {
			scope = shards[0].Report.Run.Scope
		}
		return nil, cmp.Or(prepareOutputDir(getOutputDir(s.cfg, scope)), err)
	}
	if err := s.concludeRun(ctx, r, false); err != nil {
		return r, err
	}
	if stats := r.Stats(); stats.Interrupted > 0 {
		return r, fmt.Errorf("%d of %d mutants were not evaluated: %s", stats.Interrupted, stats.Total, cmp.Or(r.Run.Stopped, "no shard has their results"))
	}
	return r, checkRun(r, false)
}

// readShards reads dirs concurrently. With an error, it returns the shards before the first that it cannot read.
func (s *session) readShards(dirs []string) ([]report.Part, error) {
	shards, errs := make([]report.Part, len(dirs)), make([]error, len(dirs))
	var firstRead atomic.Pointer[report.Report]
	var group errgroup.Group
	// Each read in progress holds a whole report in memory.
	const maxConcurrentReads = 4
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxConcurrentReads))
	for i, dir := range dirs {
		group.Go(func() error {
			r, err := report.Read(filepath.Join(s.cfg.Abs(dir), report.ReportFile))
			if err == nil && !firstRead.CompareAndSwap(nil, r) {
				shareDuplicates(r, firstRead.Load())
			}
			shards[i], errs[i] = report.Part{Name: dir, Report: r}, err
			return nil
		})
	}
	_ = group.Wait() // errs has the errors, in the order of dirs.
	for i, err := range errs {
		if err != nil {
			return shards[:i], fmt.Errorf("cannot read the shard in %s: %w", dirs[i], err)
		}
	}
	return shards, nil
}

// shareDuplicates replaces r's sources and pending mutants with their equals in other. Every shard
// lists all mutants, so without this, memory grows with the product of shards and mutants.
func shareDuplicates(r, other *report.Report) {
	for path, file := range r.Files {
		otherFile := other.Files[path]
		if otherFile == nil || otherFile.Source != file.Source || len(otherFile.Mutants) != len(file.Mutants) {
			continue
		}
		file.Source = otherFile.Source
		for i, m := range file.Mutants {
			if duplicate := otherFile.Mutants[i]; m.Status == report.Pending && duplicate.Status == report.Pending && duplicate.ID == m.ID && duplicate.StatusReason == m.StatusReason {
				file.Mutants[i] = duplicate
			}
		}
	}
}
