package thresh

import (
	"os"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gate"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func (w *workbench) runSurvivors(o SurvivorsOptions) (Outcome, error) {
	o.Options = w.options()
	return Survivors(w.t.Context(), o)
}

// newChangedWorkbench has an uncommitted change in Senior.
func newChangedWorkbench(t *testing.T, config string) *workbench {
	t.Helper()
	w := newAgeWorkbench(t, config)
	w.replaceInFile("age.go", "n >= 65", "n == 0")
	w.commitBase()
	w.writeFile("age.go", ageSource)
	return w
}

func TestGateFailsOnASurvivorInChangedCode(t *testing.T) {
	w := newChangedWorkbench(t, grepConfig)
	outcome, err := w.runSurvivors(SurvivorsOptions{})
	w.checkOutput("survivors-failed", err)
	printed, err := ParseOutcome(w.stdout.Bytes())
	expect.NoError(t, err)
	expect.DeepEqual(t, outcome, printed)
	expect.Equal(t, w.newSession().getLastGateRef(), "main")
}

func TestAdvisoryGateOnlyWarns(t *testing.T) {
	w := newChangedWorkbench(t, boundariesOnly+"fail_untested = true\n")
	outcome, err := w.runSurvivors(SurvivorsOptions{Advisory: true})
	w.checkOutput("survivors-advisory", err)
	expect.Equal(t, outcome.Reason, ReasonUntested)
}

func TestGatePassesWithAnAcceptedSurvivorAndWarnsOfAnAcceptedKill(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig, "age.go", "package age\n")
	w.commitBase()
	w.writeFile("age.go", ageSource)
	w.writeAccepted(map[string]string{adultID: "age.go", seniorID: "age.go"})
	w.checkOutput("survivors-passed", getError(w.runSurvivors(SurvivorsOptions{})))
}

func TestGateSkipsWithoutAConfig(t *testing.T) {
	w := newWorkbench(t, "age.go", ageSource)
	w.checkOutput("survivors-no-config", getError(w.runSurvivors(SurvivorsOptions{})))

	options := w.options()
	options.Stdout = closedWriter{}
	w.expectExit(getError(Survivors(t.Context(), SurvivorsOptions{Options: options})), 3, os.ErrClosed.Error())
	options.Stdout, options.Stderr = &w.stdout, closedWriter{}
	s := newSession(options, w.config())
	w.expectExit(s.printOutcome(gate.NewOutcome(GatePassed, ""), nil, "main"), 3, os.ErrClosed.Error())
	w.expectExit(s.printOutcome(gate.NewOutcome(GatePassed, ""), report.New(), "main"), 3, os.ErrClosed.Error())
}

func TestGateSkipsWithoutChangedCode(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.commitBase()
	w.checkOutput("survivors-no-changed-code", getError(w.runSurvivors(SurvivorsOptions{})))
}

func TestGateSkipsChangedCodeWithoutTests(t *testing.T) {
	w := newChangedWorkbench(t, boundariesOnly)
	w.checkOutput("survivors-no-tests", getError(w.runSurvivors(SurvivorsOptions{})))
}

func TestGatePrintsNoOutcomeAfterAnError(t *testing.T) {
	for name, c := range map[string]struct {
		file, text, since string
		code              int
		expected          string
	}{
		"unknown ref":   {"age.go", ageSource, "nowhere", 3, "nowhere"},
		"bad module":    {"go.mod", malformedModule, "", 3, "go.mod:1"},
		"syntax error":  {"age.go", "pakage age\n", "", 3, "age.go"},
		"bad config":    {"mutation.toml", "one = 1\ntwo = 2\n", "", 2, "two"},
		"failing tests": {"mutation.toml", failingConfig, "", 3, "fails without any mutant"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newChangedWorkbench(t, grepConfig)
			w.writeFile(c.file, c.text)
			_, err := w.runSurvivors(SurvivorsOptions{Since: c.since})
			w.expectExit(err, c.code, c.expected)
			expect.NotContains(t, err.Error(), "\n")
			expect.Equal(t, w.stdout.String(), "")
		})
	}
}

func TestGateErrorCountsSurvivorsAndLostKills(t *testing.T) {
	const (
		survivors = "1 survivor(s) in changed code"
		lostKills = "1 mutant(s) that the tests killed before this change now survive"
		remedy    = "; kill them with tests, or record them with accept"
	)
	for expected, outcome := range map[string]Outcome{
		survivors + remedy:                        {Survivors: []Survivor{{}}},
		lostKills + remedy:                        {LostKills: []LostKill{{}}},
		survivors + ", and " + lostKills + remedy: {Survivors: []Survivor{{}}, LostKills: []LostKill{{}}},
	} {
		expect.Equal(t, newGateError(outcome).Error(), expected)
	}
}

func TestOutcomeIsPrintedBySection(t *testing.T) {
	w, r := newWorkbench(t), reporttest.NewSample()
	getSurvivor := func(id string) Survivor {
		path, m := r.Find(id)
		return Survivor{ID: id, File: path, Line: m.Location.Start.Line, Kind: m.Operator, Subject: m.Subject, Diff: m.Description, Advice: "extend TestTotal"}
	}
	mutants := r.Files["billing/invoice.go"].Mutants
	mutants[1].Operator = report.RevertOperator
	mutants[0].Operator, mutants[0].Result = report.RevertOperator, report.Result{Status: Ignored, StatusReason: "it does not compile"}
	mutants[3].Status = Timeout
	outcome := Outcome{
		Status:      GateFailed,
		Survivors:   []Survivor{getSurvivor("000000000003"), getSurvivor("000000000005")},
		LostKills:   []LostKill{{Survivor: getSurvivor("000000000008")}},
		ErrorGuards: []Survivor{getSurvivor("00000000000d")},
		Unchecked: []Unchecked{
			{File: "a.go", Reason: gate.NoMutants, Line: 1}, {File: "b.pb.go", Reason: gate.Generated}, {File: "c.go", Reason: gate.NoMutants, Line: 7},
		},
	}
	w.checkOutput("survivors-sections", w.newSession().printOutcome(outcome, r, "main"))
}

func TestOutcomeWithoutMutantsSaysThatNoKillIsAtRisk(t *testing.T) {
	w := newWorkbench(t)
	expect.NoError(t, w.newSession().printOutcome(gate.NewOutcome(GatePassed, ""), nil, "main"))
	expect.Equal(t, w.stderr.String(), "0 mutant(s) since main: the change to the tests puts no kill at risk\n")
}
