package thresh

import (
	"fmt"
	"strings"
	"testing"
)

func TestShardsAreReadFromTheFlagOrTheCI(t *testing.T) {
	for _, test := range []struct{ flag, env, expected string }{
		{"", "", "{0 0}"},
		{"1/1", "", "{1 1}"},
		{" 2 / 10000 ", "", "{2 10000}"},
		{"auto/3", "JOB_COMPLETION_INDEX=0", "{1 3}"},
		{"auto", "GITLAB_CI=true CI_NODE_INDEX=2 CI_NODE_TOTAL=4", "{2 4}"},
		{"auto", "GITLAB_CI=true CI_NODE_TOTAL=1", "{1 1}"},
		{"auto", "GITLAB_CI=true", "{1 1}"},
		{"0/2", "", "--shard 0/2 names no shard"},
		{"3/2", "", "names no shard"},
		{"2", "", "names no shard"},
		{"a/2", "", "names no shard"},
		{"1/10001", "", "at most 10000"},
		{"auto/3", "", "needs JOB_COMPLETION_INDEX"},
		{"auto/3", "JOB_COMPLETION_INDEX=3", "JOB_COMPLETION_INDEX=3 names no shard"},
		{"auto/3", "JOB_COMPLETION_INDEX=x", "names no shard"},
		{"auto", "CI_NODE_INDEX=1 CI_NODE_TOTAL=2", "GITLAB_CI is not set"},
		{"auto", "GITLAB_CI=true CI_NODE_TOTAL=2", "names no shard"},
		{"auto", "GITLAB_CI=true CI_NODE_INDEX=2", "names no shard"},
	} {
		env := map[string]string{}
		for _, pair := range strings.Fields(test.env) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		shard, err := parseShard(test.flag, func(name string) string { return env[name] })
		actual := fmt.Sprint(shard)
		if ExitCode(err) == 2 {
			actual = err.Error()
		}
		if !strings.Contains(actual, test.expected) {
			t.Errorf("%+v: actual %s", test, actual)
		}
	}
}
