package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

// fakeBranch is a Branch with fixed answers, whose mutants are all in a.go.
type fakeBranch struct {
	change                            Change
	baseKills                         BaseKills
	source                            string
	mutants                           []*report.Mutant
	changeErr, baseErr, evaluationErr error

	selection *Selection
}

func (f *fakeBranch) FindChange(context.Context) (Change, error) { return f.change, f.changeErr }

func (f *fakeBranch) FindBaseKills(context.Context) (BaseKills, error) { return f.baseKills, f.baseErr }

func (f *fakeBranch) Evaluate(_ context.Context, selection Selection) (*report.Report, error) {
	f.selection = &selection
	r := report.New()
	r.Files["a.go"] = &report.File{Source: cmp.Or(f.source, "save(\"é\", true); more(1,\n2)\n"), Mutants: f.mutants}
	return r, f.evaluationErr
}

func (f *fakeBranch) run(t *testing.T, policy Policy) Outcome {
	t.Helper()
	outcome, r, err := Run(t.Context(), f, policy)
	if err != nil || (r == nil) != (f.selection == nil) {
		t.Fatalf("report = %v, error = %v", r, err)
	}
	text, err := json.Marshal(outcome)
	if err != nil || strings.Contains(string(text), "null") {
		t.Errorf("JSON = %s, %v", text, err)
	}
	if back, err := Parse(text); err != nil || !reflect.DeepEqual(back, outcome) {
		t.Errorf("%s parsed back as %+v, %v", text, back, err)
	}
	return outcome
}

func newSpan(startLine, startColumn, endLine, endColumn int) report.Location {
	return report.Location{Start: report.Position{Line: startLine, Column: startColumn}, End: report.Position{Line: endLine, Column: endColumn}}
}

func newMutant(id, operator string, status report.Status, at report.Location) *report.Mutant {
	return &report.Mutant{ID: id, Operator: operator, Subject: "F", Location: at, Replacement: "x", Result: report.Result{Status: status}}
}

func newFlip(status report.Status) *report.Mutant {
	return newMutant("flip", "boolean_literal", status, newSpan(1, 11, 1, 15))
}

func newBranch(mutants ...*report.Mutant) *fakeBranch {
	return &fakeBranch{change: Change{Files: Files{"a.go": {Lines: []int{1}, Tested: true}}}, mutants: mutants}
}

func joinIDs(rows []Survivor) string {
	var found []string
	for _, row := range rows {
		found = append(found, row.ID)
	}
	return strings.Join(found, " ")
}

func TestWhatIsEvaluatedAndWhatIsListedAsUntested(t *testing.T) {
	tested, bare, retested := File{Lines: []int{1}, Tested: true}, File{Lines: []int{1}}, File{Retested: true}
	for name, c := range map[string]struct {
		change, evaluated Files
		policy            Policy
		status            Status
		reason            Reason
		untested          string
	}{
		"nothing":            {nil, nil, Policy{FailUntested: true}, Skipped, NoChangedCode, ""},
		"no tests":           {Files{"c.go": bare, "a.go": bare, "b.go": bare}, nil, Policy{}, Skipped, NoTests, "a.go b.go c.go"},
		"no tests, strictly": {Files{"b.go": bare}, nil, Policy{FailUntested: true}, Failed, HasUntested, "b.go"},
		"mixed":              {Files{"a.go": tested, "b.go": bare}, Files{"a.go": tested}, Policy{}, Passed, "", "b.go"},
		"mixed, strictly":    {Files{"a.go": tested, "b.go": bare}, Files{"a.go": tested}, Policy{FailUntested: true}, Failed, HasUntested, "b.go"},
		"tested, strictly":   {Files{"a.go": tested}, Files{"a.go": tested}, Policy{FailUntested: true}, Passed, "", ""},
		"only tests":         {Files{"a.go": retested}, nil, Policy{}, Skipped, NoChangedCode, ""},
		"only tests, opt-in": {Files{"a.go": retested}, Files{"a.go": retested}, Policy{RejudgeChangedTests: true}, Passed, "", ""},
	} {
		f := &fakeBranch{change: Change{Files: c.change}}
		actual := f.run(t, c.policy)
		evaluated := cmp.Or(f.selection, &Selection{}).Files
		if actual.Status != c.status || actual.Reason != c.reason || strings.Join(actual.Untested, " ") != c.untested || !reflect.DeepEqual(evaluated, c.evaluated) {
			t.Errorf("%s: outcome = %+v, evaluated %v", name, actual, evaluated)
		}
	}
}

func TestAChangeToTestsAlonePassesInsteadOfBeingSkipped(t *testing.T) {
	f := &fakeBranch{change: Change{Files: Files{"a.go": {Retested: true}}, TouchesTests: true}}
	expectDeepEqual(t, f.run(t, Policy{}), NewOutcome(Passed, ""))
}

func TestLostKillsFailUnlessAccepted(t *testing.T) {
	lost := newFlip(report.NoCoverage)
	lost.ErrorGuard = true
	f := &fakeBranch{baseKills: BaseKills{"flip": {"a.go", ".:TestSave"}}, mutants: []*report.Mutant{lost}}
	actual := f.run(t, Policy{})
	expect.Equal(t, actual.Reason, HasLostKills)
	expect.Equal(t, actual.LostKills[0].KilledBy, ".:TestSave")
	expect.Contains(t, actual.LostKills[0].Advice, "restore what TestSave checked")
	expect.Equal(t, f.selection.HasFile("a.go") && f.selection.HasMutant("a.go", lost) && !f.selection.HasFile("b.go"), true)

	f.change.Files = Files{"a.go": {Lines: []int{2}, Tested: true}}
	f.mutants = append(f.mutants, newMutant("new", "number_literal", report.Survived, newSpan(2, 1, 2, 2)))
	actual = f.run(t, Policy{})
	expect.Equal(t, actual.Reason, HasSurvivors)
	expect.Equal(t, len(actual.LostKills), 1)

	lost.Accepted, f.mutants = "known", f.mutants[:1]
	expect.Equal(t, f.run(t, Policy{}).Status, Passed)
}

func TestEachRunOfChangedLinesWithoutAMutantIsUnchecked(t *testing.T) {
	f := newBranch(newMutant("killed", "number_literal", report.Killed, newSpan(7, 4, 7, 5)), newMutant("ignored", "number_literal", report.Ignored, newSpan(13, 11, 13, 12)))
	f.source = "package p\nimport \"os\"\nfunc F() {\n\tif a {\n\t\tb()\n\t}\n\tc(1)\n\tsame()\n\td := \"x\"\n\te := d\n}\nconst s = \"x\"\nconst n = 1\nconst t = \"y\"\nconst u = \"z\"\n"
	f.change = Change{Files: Files{"a.go": {Lines: []int{2, 4, 5, 7, 9, 10, 12, 13, 14, 15}, Tested: true}}, Unchecked: []Unchecked{{"b.go", Generated, 0}}}
	expectDeepEqual(t, f.run(t, Policy{}).Unchecked, []Unchecked{{"a.go", NoMutants, 9}, {"a.go", NoMutants, 12}, {"a.go", Excluded, 13}, {"a.go", NoMutants, 14}, {"b.go", Generated, 0}})
}

func TestOnlyMutantsThatAreUndetectedAndNotAcceptedFail(t *testing.T) {
	expected := NewOutcome(Failed, HasSurvivors)
	expected.Survivors = []Survivor{{"flip", "a.go", 1, "boolean_literal", "F", "- save(\"é\", true); more(1,\n+ save(\"é\", x); more(1,", report.NotCovered, "write a test to cover this code", ""}}
	expectDeepEqual(t, newBranch(newFlip(report.NoCoverage)).run(t, Policy{}), expected)
	expect.Equal(t, newBranch(newFlip(report.Survived)).run(t, Policy{}).Reason, HasSurvivors)
	known := newFlip(report.Survived)
	known.Accepted = "equivalent"
	actual := newBranch(known, newFlip(report.Killed), newFlip(report.Timeout), newFlip(report.Ignored)).run(t, Policy{})
	if !reflect.DeepEqual(actual, NewOutcome(Passed, "")) {
		t.Errorf("outcome = %+v", actual)
	}
}

func TestOnlyErrorPathsThatNoTestTakesAreExempt(t *testing.T) {
	const uncovered, sameValue, otherValue, killed = report.NotCovered, report.MissingInput, report.MissingAssertion, ""
	for name, c := range map[string]struct {
		nextStatement string
		// causes are those of the condition forced true, forced false and negated, and of "return nil".
		causes          [4]report.Cause
		policy          Policy
		failing, exempt string
	}{
		"not taken":               {"return save()", [4]report.Cause{killed, sameValue, killed, uncovered}, Policy{}, "", "false nil"},
		"not taken, strictly":     {"return save()", [4]report.Cause{killed, sameValue, killed, uncovered}, Policy{FailErrorGuards: true}, "false nil", ""},
		"success not checked":     {"return save()", [4]report.Cause{otherValue, sameValue, otherValue, uncovered}, Policy{}, "true negated", "false nil"},
		"taken and not checked":   {"return save()", [4]report.Cause{sameValue, otherValue, otherValue, otherValue}, Policy{}, "true false negated nil", ""},
		"guard not covered":       {"return nil", [4]report.Cause{uncovered, uncovered, uncovered, uncovered}, Policy{}, "true false negated", "nil"},
		"redundant and not taken": {"return nil", [4]report.Cause{otherValue, sameValue, otherValue, uncovered}, Policy{}, "", "true false negated nil"},
		"redundant and taken":     {"return nil", [4]report.Cause{otherValue, otherValue, otherValue, otherValue}, Policy{}, "false negated nil", "true"},
	} {
		f := newBranch(
			newMutant("true", "conditional", "", newSpan(3, 5, 3, 15)), newMutant("false", "conditional", "", newSpan(3, 5, 3, 15)),
			newMutant("negated", "negation", "", newSpan(3, 9, 3, 11)), newMutant("nil", "return_nil", "", newSpan(4, 10, 4, 13)))
		f.source = "package p\nfunc F(err error) error {\n\tif err != nil {\n\t\treturn err\n\t}\n\t" + c.nextStatement + "\n}\n"
		for i, m := range f.mutants {
			m.ErrorGuard, m.Replacement, m.Cause = true, m.ID, c.causes[i]
			m.Status = cmp.Or(map[report.Cause]report.Status{killed: report.Killed, uncovered: report.NoCoverage}[m.Cause], report.Survived)
		}
		if actual := f.run(t, c.policy); joinIDs(actual.Survivors) != c.failing || joinIDs(actual.ErrorGuards) != c.exempt {
			t.Errorf("%s: survivors = %q, error guards = %q", name, joinIDs(actual.Survivors), joinIDs(actual.ErrorGuards))
		}
	}
}

func TestSurvivorsAreSubsumedByASurvivingRemovalAroundThem(t *testing.T) {
	for name, c := range map[string]struct {
		edit     func(outer, inner *report.Mutant)
		expected string
	}{
		"inside":           {func(_, _ *report.Mutant) {}, "call"},
		"same span":        {func(o, i *report.Mutant) { i.Location = o.Location }, "call"},
		"nested removal":   {func(_, i *report.Mutant) { i.Operator = statementRemoval }, "call"},
		"accepted removal": {func(o, _ *report.Mutant) { o.Accepted = "known" }, ""},
		"killed removal":   {func(o, _ *report.Mutant) { o.Status = report.Killed }, "flip"},
		"other operator":   {func(o, _ *report.Mutant) { o.Operator = "branch_removal" }, "call flip"},
		"other subject":    {func(_, i *report.Mutant) { i.Subject = "G" }, "call flip"},
		"before":           {func(o, _ *report.Mutant) { o.Location = newSpan(1, 18, 2, 3) }, "call flip"},
		"after":            {func(_, i *report.Mutant) { i.Location = newSpan(1, 23, 1, 24) }, "call flip"},
		"on a later line":  {func(o, i *report.Mutant) { o.Location, i.Location = newSpan(1, 18, 2, 3), newSpan(2, 1, 2, 2) }, "call flip"},
	} {
		outer, inner := newMutant("call", statementRemoval, report.Survived, newSpan(1, 1, 1, 16)), newFlip(report.Survived)
		c.edit(outer, inner)
		if actual := joinIDs(newBranch(outer, inner).run(t, Policy{}).Survivors); actual != c.expected {
			t.Errorf("%s: rows = %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestAnErrorIsNeverAnOutcome(t *testing.T) {
	flaky := newFlip(report.RuntimeError)
	flaky.StatusReason = "TestA is flaky"
	noGit, noBase, noBuild := newBranch(), newBranch(), newBranch()
	noGit.changeErr, noBase.baseErr, noBuild.evaluationErr = errors.New("git failed"), errors.New("export failed"), errors.New("baseline failed")
	for expected, f := range map[string]*fakeBranch{
		"git failed":      noGit,
		"export failed":   noBase,
		"baseline failed": noBuild,
		"mutant flip at a.go:1 has no trustworthy status (RuntimeError): TestA is flaky": newBranch(newFlip(report.Survived), flaky),
		"no trustworthy status (Pending)":                                                newBranch(newFlip(report.Pending)),
	} {
		outcome, _, err := Run(t.Context(), f, Policy{})
		if err == nil || !strings.Contains(err.Error(), expected) || outcome.Status != "" {
			t.Errorf("outcome = %+v, error = %v; expected %q", outcome, err, expected)
		}
	}
}

func TestParseRefusesWhatIsNotAnOutcome(t *testing.T) {
	for _, text := range []string{"", "{}", `{"status": "ok"}`, `{"status": "passed", "survivors": 3}`} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("parsed %q", text)
		}
	}
}

func expectDeepEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %+v, expected %+v", actual, expected)
	}
}
