package report

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func shardWith(index, count int, statuses ...Status) Part {
	r := withStatuses(statuses...)
	r.Run.Scope.Shard = Shard{index, count}
	return Part{fmt.Sprint("dir", index), r}
}

func TestMergeGivesTheWholeRun(t *testing.T) {
	one, two := shardWith(1, 3, Killed, Pending, Ignored, Pending), shardWith(2, 3, Pending, Survived, Ignored, Pending)
	three := shardWith(3, 3, Pending, Pending, Ignored, Timeout)
	one.Report.Run.SkippedTests, two.Report.Run.SkippedTests = []string{"b"}, []string{"a", "b"}
	two.Report.Run.FlakyTests, three.Report.Run.ExcludedTestFiles = []string{"f"}, []string{"x_test.go"}
	one.Report.Run.Reused, two.Report.Run.Reused = 1, 2
	one.Report.Run.Timing, two.Report.Run.Timing = Timing{1, 20, 3, 4, 5, 6, 70}, Timing{10, 2, 30, 40, 50, 60, 7}
	two.Report.TestFiles = map[string]*TestFile{"a_test.go": {[]Test{{ID: "A"}, {ID: "C"}}}}
	three.Report.TestFiles = map[string]*TestFile{"a_test.go": {[]Test{{ID: "C"}, {ID: "B"}}}}

	want := withStatuses(Killed, Survived, Ignored, Timeout)
	want.TestFiles = map[string]*TestFile{"a_test.go": {[]Test{{ID: "A"}, {ID: "B"}, {ID: "C"}}}}
	want.Run = Run{
		Format: Format, SkippedTests: []string{"a", "b"}, FlakyTests: []string{"f"}, ExcludedTestFiles: []string{"x_test.go"},
		Reused: 3, Timing: Timing{10, 20, 30, 44, 55, 66, 70},
	}
	if got, err := Merge([]Part{three, one, two}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestMergeNamesTheShardsThatStopped(t *testing.T) {
	one, two := shardWith(1, 2, Pending), shardWith(2, 2, Pending)
	one.Report.Run.Stopped, two.Report.Run.Stopped = "late", "interrupted"
	got, err := Merge([]Part{two, one})
	if want := "shard 1/2 in dir1 did not finish (late); shard 2/2 in dir2 did not finish (interrupted)"; err != nil || got.Run.Stopped != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMergeRefusesShardsThatDoNotMakeOneRun(t *testing.T) {
	for _, test := range []struct {
		want  string
		spoil func(second *Report)
	}{
		{"shard 1/2 in dir1 is repeated in dir2", func(r *Report) { r.Run.Scope.Shard.Index = 1 }},
		{"the report in dir2 is not a shard's", func(r *Report) { r.Run.Scope.Shard = Shard{} }},
		{"the report in dir2 is not a shard's", func(r *Report) { r.Run.Scope.Shard.Index = 3 }},
		{"shard 2/3 in dir2 is foreign to shard 1/2 in dir1: they differ in the number of shards", func(r *Report) { r.Run.Scope.Shard.Count = 3 }},
		{"differ in scope", func(r *Report) { r.Run.Scope.Lines = "3" }},
		{"differ in sources or mutants", func(r *Report) { r.Files["a.go"].Source = "edited" }},
		{"differ in sources or mutants", func(r *Report) { r.Files["a.go"].Mutants[0].ID = "other" }},
		{"differ in tests or settings", func(r *Report) { r.Run.Inputs = "other" }},
		{"differ in tests or settings", func(r *Report) { r.Run.Fingerprints = map[string]string{"a_test.go": "other"} }},
	} {
		second := shardWith(2, 2, Pending)
		test.spoil(second.Report)
		if _, err := Merge([]Part{shardWith(1, 2, Killed), second}); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestMergeNamesTheFirstMissingShards(t *testing.T) {
	for count, want := range map[int]string{3: "missing shard 1/3, 3/3;", 1 << 30: " 21/1073741824;"} {
		if _, err := Merge([]Part{shardWith(2, count)}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
