package floor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

func mustCheck(t *testing.T, run Run, limits Limits) *Result {
	t.Helper()
	result, err := Check(run, limits)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func expectError(t *testing.T, err error, code int, text string) {
	t.Helper()
	if exitcode.FromError(err) != code || !strings.Contains(fmt.Sprint(err), text) {
		t.Errorf("actual exit %d, %v\nexpected exit %d, %s", exitcode.FromError(err), err, code, text)
	}
}

func newRun(files map[string][]report.Status) Run {
	r := report.New()
	for name, statuses := range files {
		r.Files[name] = &report.File{}
		for _, status := range statuses {
			r.Files[name].Mutants = append(r.Files[name].Mutants, &report.Mutant{Result: report.Result{Status: status}})
		}
	}
	return Run{r.Stats(), r}
}

func newPathFloor(dir string, percent float64) PathFloor {
	return PathFloor{dir, percent, func(file string) bool { return strings.HasPrefix(file, dir+"/") }}
}

func TestTheOutcomeSaysWhatToDoNext(t *testing.T) {
	for floor, expected := range map[float64]string{
		24: "passed; you can raise the floor to 29", 24.5: "passed", 29: "passed",
		29.01: "failed; 1 more kill would pass", 31: "failed; 2 more kills would pass",
	} {
		result := mustCheck(t, Run{Stats: Stats{Killed: 29, Survived: 71, Total: 100}}, Limits{Score: Floor{floor, Variable}})
		if actual := result.Score.Outcome(); actual != expected || (result.Err() == nil) != strings.HasPrefix(expected, "passed") {
			t.Errorf("floor %v: actual %q, %v", floor, actual, result.Err())
		}
	}
}

func TestTheSuggestedFloorIsOneThatPasses(t *testing.T) {
	if actual := (Measure{Ratio: report.Ratio{Part: 999, Whole: 1000}}).Outcome(); actual != "passed; you can raise the floor to 99" {
		t.Errorf("actual %q", actual)
	}
}

func TestTheSummaryAccountsForEveryMutant(t *testing.T) {
	minCoverage := 98.0
	stats := Stats{Killed: 79, Survived: 20, NoTests: 3, Timeout: 1, Segfault: 2, Suspicious: 4, Skipped: 5, Total: 120}
	result := mustCheck(t, Run{stats, report.New()}, Limits{Score: Floor{79.85, "thresholds.break"}, Reach: &minCoverage})
	expected := `mutation score 79.79%: 79 killed, 20 survived
scored 99 of 120 mutants; the rest: 3 no_tests, 1 timeout, 2 segfault, 4 suspicious, 5 skipped, 6 not checked or not compiled
floor 79.85% (from thresholds.break): failed; 1 more kill would pass
tests cover 97.1%: 102 of 105 mutants
coverage floor 98% (from thresholds.reach): failed; covering 1 more would pass
`
	if actual := result.Summary(); actual != expected {
		t.Errorf("actual\n%s", actual)
	}
	expectError(t, result.Err(), exitcode.Gate, "the mutation score is 79.79%, below the floor of 79.85%; 1 more kill would pass\n"+
		"the share of mutants covered is 97.1%, below the floor of 98%; covering 1 more would pass")

	expected = "mutation score n/a: 0 killed, 0 survived\nscored 0 of 0 mutants\nfloor 0% (the default): nothing to score\n"
	if actual := mustCheck(t, Run{}, Limits{}).Summary(); actual != expected {
		t.Errorf("actual\n%s", actual)
	}
}

func TestAHollowPassIsWarnedOf(t *testing.T) {
	scored := Stats{Killed: 1, Total: 1}
	for _, test := range []struct {
		stats    Stats
		floor    Floor
		expected []string
	}{
		{scored, Floor{0, Variable}, nil},
		{scored, Floor{1, Variable}, nil},
		{scored, Floor{}, []string{"no floor is set, so every score passes; set MUTATION_FLOOR or thresholds.break"}},
		{scored, Floor{0.8, Variable}, []string{"MUTATION_FLOOR is a percentage, so 0.8 is less than one kill in a hundred"}},
		{Stats{}, Floor{100, Variable}, []string{"there is no score to hold to the floor: the run had no mutants"}},
		{Stats{NoTests: 2, Total: 2}, Floor{100, Variable}, []string{"there is no score to hold to the floor, as no mutant was killed or survived: 2 no_tests"}},
	} {
		result := mustCheck(t, Run{Stats: test.stats}, Limits{Score: test.floor})
		if actual := result.Warnings(); !slices.Equal(actual, test.expected) || result.Err() != nil {
			t.Errorf("%+v: actual %q, %v", test, actual, result.Err())
		}
	}
}

func TestDeletingEveryTestFailsTheReachFloor(t *testing.T) {
	minCoverage := 50.0
	result := mustCheck(t, Run{Stats: Stats{NoTests: 4, Total: 4}}, Limits{Reach: &minCoverage})
	expectError(t, result.Err(), exitcode.Gate, "covering 2 more would pass")
}

func TestUnfinishedAndSuspiciousRunsAreUntrusted(t *testing.T) {
	_, err := Check(Run{Stats: Stats{Killed: 9, Interrupted: 1, Total: 10}}, Limits{})
	expectError(t, err, exitcode.Untrusted, "1 of 10 mutants were not evaluated")
	_, err = Check(Run{Stats: Stats{Killed: 9, Suspicious: 1, Total: 10}}, Limits{})
	expectError(t, err, exitcode.Untrusted, "1 of 10 mutants are suspicious")
}

func TestMutantsWithoutAStatusCountAgainstEveryFloor(t *testing.T) {
	run := Run{Stats: Stats{Killed: 16, Survived: 1, Total: 20}}
	for floor, expected := range map[float64]string{80: "passed", 70: "passed; you can raise the floor to 80"} {
		if result := mustCheck(t, run, Limits{Score: Floor{floor, Variable}}); result.Err() != nil || result.Score.Outcome() != expected {
			t.Errorf("floor %v: actual %q, %v", floor, result.Score.Outcome(), result.Err())
		}
	}
	minCoverage := 86.0
	for _, limits := range []Limits{{Score: Floor{81, Variable}}, {Score: Floor{100, Variable}}, {Reach: &minCoverage}} {
		_, err := Check(run, limits)
		for _, expected := range []string{"only 17 mutants have a status", "unfinished", "type_check_command", "del(.total)"} {
			expectError(t, err, exitcode.Untrusted, expected)
		}
	}
	_, err := Check(Run{Stats: Stats{Total: 5}}, Limits{Score: Floor{1, Variable}})
	expectError(t, err, exitcode.Untrusted, "only 0 mutants have a status")
}

func TestRuntimeErrorsSpoilOnlyThreshsOwnReport(t *testing.T) {
	run := newRun(map[string][]report.Status{"a.js": {report.Killed, report.RuntimeError}})
	_, err := Check(run, Limits{})
	expectError(t, err, exitcode.Untrusted, "suspicious")
	run = newRun(map[string][]report.Status{"a.js": {report.Killed, report.RuntimeError, "CompileError"}})
	run.Report.Run.Format = 0
	if result := mustCheck(t, run, Limits{Score: Floor{100, Variable}}); result.Err() != nil || result.Score.Ratio.Whole != 1 {
		t.Errorf("actual %+v, %v", result.Score, result.Err())
	}
}

func TestOneShardNeverPassesEvenWithEveryMutant(t *testing.T) {
	run := newRun(map[string][]report.Status{"a.go": {report.Killed}})
	run.Report.Run.Scope.Shard = report.Shard{Index: 1, Count: 1}
	mustCheck(t, run, Limits{})
	run.Report.Run.Scope.Shard.Count = 2
	_, err := Check(run, Limits{})
	expectError(t, err, exitcode.Untrusted, "shard 1/2")
}

func TestPathsAreHeldToFloorsOfTheirOwn(t *testing.T) {
	run := newRun(map[string][]report.Status{
		"auth/a.go": {report.Killed}, "bill/a.go": {report.Killed}, "bill/b.go": {report.Survived}, "cold/a.go": {report.NoCoverage},
	})
	result := mustCheck(t, run, Limits{Paths: []PathFloor{newPathFloor("auth", 100), newPathFloor("bill", 51), newPathFloor("cold", 90)}})
	if actual, expected := fmt.Sprint(result.Err()), "the score of bill is 50.0%, below the floor of 51%; 1 more kill would pass"; actual != expected || len(result.Paths) != 3 {
		t.Errorf("actual %s for %+v", actual, result.Paths)
	}

	_, err := Check(run, Limits{Paths: []PathFloor{newPathFloor("gone", 0), newPathFloor("auth", 0), newPathFloor("typo", 0)}})
	expectError(t, err, exitcode.Usage, `matches "gone" or "typo";`)
	_, err = Check(Run{Stats: run.Stats}, Limits{Paths: []PathFloor{newPathFloor("auth", 0)}})
	expectError(t, err, exitcode.Untrusted, "no matching report")
}
