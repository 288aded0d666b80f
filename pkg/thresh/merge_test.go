package thresh

import (
	"testing"

	"github.com/thresh-go/thresh/pkg/report"
)

func halfOfARun(index int) report.Run {
	return report.Run{Scope: report.Scope{Shard: report.Shard{Index: index, Count: 2}}}
}

func (w *workbench) merge(dirs ...string) error {
	_, err := Merge(w.t.Context(), MergeOptions{Options: w.options(), Dirs: dirs})
	return err
}

func TestMergeWritesTheWholeRunOrTakesItsStatsAway(t *testing.T) {
	w := newWorkbench(t)
	w.writeReport("one", halfOfARun(1), Killed, Pending)
	w.writeReport("two", halfOfARun(2), Pending, Survived)
	for expected, dirs := range map[string][]string{"missing shard 2/2": {"one"}, "cannot read the shard in lost": {"lost", "one"}} {
		w.expectExit(w.merge("one", "two"), 0)
		w.expectContains(w.readFile(wholeStats), `"killed": 1`, `"survived": 1`)
		w.expectContains(w.stdout.String(), "50.0%")
		w.expectExit(w.merge(dirs...), 3, expected)
		w.expectEqual(w.readFile(wholeStats), "")
	}
	w.expectExit(w.merge(), 2, "needs the report directory")
}

func TestMergingNarrowedShardsLeavesTheWholeRunAlone(t *testing.T) {
	w := newWorkbench(t, wholeStats, "earlier")
	run := halfOfARun(1)
	run.Scope.Lines = "4"
	w.writeReport("one", run, Killed)
	w.expectExit(w.merge("one"), 3)
	w.expectEqual(w.readFile(wholeStats), "earlier")
}

func TestMergeDoesNotVouchForUnfinishedOrSuspiciousShards(t *testing.T) {
	w := newWorkbench(t)
	late := halfOfARun(2)
	late.Stopped = "out of time"
	w.writeReport("one", halfOfARun(1), Killed, Pending)
	w.writeReport("two", late, Pending, Pending)
	w.expectExit(w.merge("one", "two"), 3, "1 of 2 mutants were not evaluated: shard 2/2 in two did not finish (out of time)")
	w.writeReport("two", halfOfARun(2), Pending, RuntimeError)
	w.expectExit(w.merge("one", "two"), 3, "suspicious")
}

func TestShardsShareOnlyTheirPendingMutants(t *testing.T) {
	w := newWorkbench(t)
	w.writeReport("one", halfOfARun(1), Killed, Pending, Pending)
	w.writeReport("two", halfOfARun(2), Pending, Survived, Pending)
	w.writeReport("foreign", halfOfARun(2), Pending)
	shards, err := w.newSession().readShards([]string{"one", "two"})
	w.expectExit(err, 0)
	w.expectEqual(shards[0].Report.Stats(), Stats{Killed: 1, Interrupted: 2, Total: 3})
	w.expectEqual(shards[1].Report.Stats(), Stats{Survived: 1, Interrupted: 2, Total: 3})
	w.expectEqual(shards[0].Report.Files["shop/shop.go"].Mutants[2] == shards[1].Report.Files["shop/shop.go"].Mutants[2], true)
	w.expectExit(w.merge("one", "foreign"), 3, "they differ in sources or mutants")
}
