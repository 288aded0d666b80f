package thresh

import (
	"time"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/fingerprint"
	"github.com/thresh-go/thresh/pkg/report"
)

// beginFingerprints measures the inputs before a run, so that an edit made during it counts as a change since it.
// finish adds the inputs that only the run could reveal.
func (s *session) beginFingerprints(project *engine.Project) (finish func() map[string]string) {
	start := time.Now()
	digests := fingerprint.Take(&s.asWritten, project.ListBuildInputs())
	return func() map[string]string {
		fingerprint.AddObservedPaths(&s.asWritten, digests, project.ObservedInputs(), start)
		fingerprint.AddObservedVariables(digests, project.ListObservedVariables())
		return digests
	}
}

// mergeShards is report.Merge for shards that may have run on different machines.
func (s *session) mergeShards(shards []report.Part) (*report.Report, error) {
	reports := make([]*report.Report, len(shards))
	for i, shard := range shards {
		reports[i] = shard.Report
	}
	fingerprint.Reconcile(s.cfg, reports)
	return report.Merge(shards)
}
