package killmatrix

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

// newReport has one killed mutant for each list of killers, whose ids are separated by spaces.
func newReport(durations map[string]float64, killerLists ...string) *report.Report {
	r := reporttest.NewUniform(1, len(killerLists), report.Result{Status: report.Killed})
	for i, m := range r.Files["p000/a.go"].Mutants {
		m.KilledBy = strings.Fields(killerLists[i])
	}
	file := &report.TestFile{}
	for id, duration := range durations {
		file.Tests = append(file.Tests, report.Test{ID: id, DurationMS: duration})
	}
	r.TestFiles = map[string]*report.TestFile{"a_test.go": file}
	return r
}

func TestRowsCountTopLevelTests(t *testing.T) {
	r := newReport(map[string]float64{"p:TestA": 2.5, "p:TestA/x": 1, "p:TestIdle": 7}, "p:TestA/x p:TestA/y", "p:TestA q:TestA", "q:TestA", "", "")
	mutants := r.Files["p000/a.go"].Mutants
	mutants[0].CoveredBy = []string{"p:TestA", "p:TestWeak"}
	mutants[2].Status = report.Timeout
	mutants[3].Status, mutants[3].CoveredBy = report.Survived, []string{"p:TestWeak"}
	expect.Equal(t, fmt.Sprint(*Build(r)), "{[{p:TestA 2.5 2 2 1} {p:TestIdle 7 0 0 0} {p:TestWeak 0 2 0 0} {q:TestA 0 2 2 1}] [p:TestA q:TestA]}")
	expect.Equal(t, CountUnattributedKills(r), 1)
}

func TestMinimalSetPrefersFewerAndThenFasterTests(t *testing.T) {
	durations := map[string]float64{"slow": 90, "fast": 1}
	for expected, killerLists := range map[string][]string{
		"[slow]": {"slow a", "slow b"},
		"[fast]": {"slow fast"},
		"[a]":    {"b a"},
		// The greedy choice, big, is redundant once a and b are selected.
		"[a b]": {"big a", "big a", "big b", "big b", "a c", "b d"},
		"[]":    {""},
	} {
		expect.Equal(t, fmt.Sprint(Build(newReport(durations, killerLists...)).MinimalSet), expected)
	}
}

func TestMinimalSetKeepsEveryKillAndHasNoRedundantTest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		testID := rapid.SampledFrom(strings.Fields("a b c d e f g h"))
		killerSets := rapid.SliceOfN(rapid.SliceOfN(testID, 1, 4), 1, 20).Draw(t, "killerSets")
		var killerLists []string
		for _, killers := range killerSets {
			killerLists = append(killerLists, strings.Join(killers, " "))
		}
		keepsEveryKill := func(ids []string) bool {
			return !slices.ContainsFunc(killerSets, func(killers []string) bool {
				return !slices.ContainsFunc(killers, func(id string) bool { return slices.Contains(ids, id) })
			})
		}
		ids := Build(newReport(rapid.MapOf(testID, rapid.Float64Range(0, 50)).Draw(t, "durations"), killerLists...)).MinimalSet
		if !keepsEveryKill(ids) {
			t.Fatalf("%v loses a kill", ids)
		}
		for i, id := range ids {
			if keepsEveryKill(slices.Delete(slices.Clone(ids), i, i+1)) {
				t.Fatalf("%s is redundant in %v", id, ids)
			}
		}
	})
}

func TestPackageRunsMatchWholeNames(t *testing.T) {
	actual := ListPackageRuns([]string{".:TestA", "pkg/b:ExampleB", "pkg/b:TestA"})
	expect.Equal(t, fmt.Sprint(actual), "[{. ^(TestA)$} {pkg/b ^(ExampleB|TestA)$}]")
}

func TestAStoredMatrixLoadsOnlyForTheSameResults(t *testing.T) {
	stateDir, r := t.TempDir(), newReport(nil, "a", "b")
	expect.Equal(t, Load(stateDir, r), nil)
	expect.NoError(t, Save(stateDir, r, Build(r)))
	expect.Equal(t, fmt.Sprint(Load(stateDir, newReport(nil, "b", "a"))), fmt.Sprint(Build(r)))

	expect.Equal(t, Load(stateDir, newReport(nil, "a")), nil)
	edited, survived := newReport(nil, "a", "b"), newReport(nil, "a", "b")
	edited.Run.Inputs, survived.Files["p000/a.go"].Mutants[0].Status = "edited", report.Survived
	expect.Equal(t, Load(stateDir, edited), nil)
	expect.Equal(t, Load(stateDir, survived), nil)
}
