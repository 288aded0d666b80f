package thresh

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

// maxShards is well above what any CI system runs side by side.
const maxShards = 10000

// parseShard reads "K/N", "auto" (GitLab) or "auto/N" (a Kubernetes Indexed Job).
func parseShard(text string, getenv func(string) string) (report.Shard, error) {
	index, count, hasCount := strings.Cut(strings.TrimSpace(text), "/")
	switch {
	case text == "":
		return report.Shard{}, nil
	case index != "auto":
		return parseShardIndex(index, count, 1, "--shard "+text)
	case hasCount:
		index = getenv("JOB_COMPLETION_INDEX")
		if index == "" {
			return report.Shard{}, exitcode.NewUsageError("--shard %s needs JOB_COMPLETION_INDEX, which a Kubernetes Indexed Job sets; elsewhere, use K/N", text)
		}
		return parseShardIndex(index, count, 0, "--shard "+text+" with JOB_COMPLETION_INDEX="+index)
	case getenv("GITLAB_CI") == "":
		// Other tools set CI_NODE_INDEX too, and count it from 0.
		return report.Shard{}, exitcode.NewUsageError("--shard auto reads GitLab's CI_NODE_INDEX and CI_NODE_TOTAL, but GITLAB_CI is not set; elsewhere, use K/N")
	}
	index, count = getenv("CI_NODE_INDEX"), cmp.Or(getenv("CI_NODE_TOTAL"), "1")
	if index == "" && count == "1" { // a job without "parallel"
		index = "1"
	}
	return parseShardIndex(index, count, 1, "--shard auto with CI_NODE_INDEX="+index+" and CI_NODE_TOTAL="+count)
}

// parseShardIndex reads an index that counts from first.
func parseShardIndex(index, count string, first int, origin string) (report.Shard, error) {
	k, indexErr := strconv.Atoi(strings.TrimSpace(index))
	n, countErr := strconv.Atoi(strings.TrimSpace(count))
	k += 1 - first
	if indexErr != nil || countErr != nil || k < 1 || k > n || n > maxShards {
		return report.Shard{}, exitcode.NewUsageError("%s names no shard; use K/N with K from 1 to N, and N at most %d", origin, maxShards)
	}
	return report.Shard{Index: k, Count: n}, nil
}
