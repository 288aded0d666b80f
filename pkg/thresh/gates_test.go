package thresh

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/accepted"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/report"
)

// With these operators each function has one mutant. Adult's is killed, and Senior's survives.
const (
	boundariesOnly = "disable_operators = ['negation', 'number_literal', 'return_bool']\n"
	ageSource      = "package age\n\nfunc Adult(n int) bool { return n >= 18 }\n\nfunc Senior(n int) bool { return n >= 65 }\n"
	ageTest        = "package age\n\nimport \"testing\"\n\nfunc TestAge(t *testing.T) {\n\tif !Adult(18) || !Senior(90) {\n\t\tt.Fail()\n\t}\n}\n"
)

// ageModule is a scratch module, with what the last command printed.
type ageModule struct {
	t              *testing.T
	root           string
	stdout, stderr strings.Builder
}

func newAgeModule(t *testing.T) *ageModule {
	t.Helper()
	m := &ageModule{t: t, root: t.TempDir()}
	m.write("go.mod", "module example.com/age\n\ngo 1.22\n")
	m.write("mutation.toml", boundariesOnly)
	m.write("age.go", ageSource)
	m.write("age_test.go", ageTest)
	return m
}

func (m *ageModule) write(name, text string) {
	m.t.Helper()
	m.expectExit(0, textfile.Write(filepath.Join(m.root, name), []byte(text)))
}

func (m *ageModule) commit() {
	m.t.Helper()
	runGit(m.t, m.root, initRepository, addFiles, commitFiles)
}

func (m *ageModule) options() Options {
	m.stdout.Reset()
	m.stderr.Reset()
	return Options{Cwd: m.root, Stdout: &m.stdout, Stderr: &m.stderr, Getenv: func(string) string { return "" }}
}

// expectExit checks the exit code, and that the output or the error has each part, or lacks it after a "!".
func (m *ageModule) expectExit(code int, err error, parts ...string) {
	m.t.Helper()
	output := m.stdout.String() + m.stderr.String()
	if err != nil {
		output += err.Error()
	}
	if ExitCode(err) != code {
		m.t.Fatalf("exit %d, expected %d:\n%s", ExitCode(err), code, output)
	}
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(output, text) == absent {
			m.t.Errorf("expected %q in:\n%s", part, output)
		}
	}
}

func (m *ageModule) survivors(o SurvivorsOptions, code int, parts ...string) Outcome {
	m.t.Helper()
	o.Options = m.options()
	actual, err := Survivors(m.t.Context(), o)
	m.expectExit(code, err, parts...)
	if back, err := ParseOutcome([]byte(m.stdout.String())); code <= exitcode.Gate && (err != nil || !reflect.DeepEqual(back, actual)) {
		m.t.Errorf("%+v parsed back as %+v, %v", actual, back, err)
	}
	return actual
}

func (m *ageModule) mutate(o MutateOptions, code int, parts ...string) Stats {
	m.t.Helper()
	o.Options = m.options()
	r, err := Mutate(m.t.Context(), o)
	m.expectExit(code, err, parts...)
	if r == nil {
		return Stats{}
	}
	return r.Stats()
}

func (m *ageModule) accept(o AcceptOptions, code int, parts ...string) {
	m.t.Helper()
	o.Options = m.options()
	_, err := Accept(m.t.Context(), o)
	m.expectExit(code, err, parts...)
}

func TestGateFailsOnANewSurvivorUntilItIsAccepted(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newAgeModule(t)
	m.commit()
	m.write("age.go", strings.Replace(ageSource, "65", "67", 1))
	actual := m.survivors(SurvivorsOptions{}, 1, "age.go:5", "n == 67", "TestAge", "1 mutant(s) since main: 0 detected, 1 undetected", "!error guards", "!warning")
	id := actual.Survivors[0].ID
	m.survivors(SurvivorsOptions{Advisory: true}, 0, "advisory", "thresh accept "+id, "thresh mutate --id "+id)
	if stats := m.mutate(MutateOptions{Since: "main"}, 0, "partial"); stats.Total != 1 {
		t.Errorf("mutate --since evaluated %+v", stats)
	}

	m.accept(AcceptOptions{IDs: []string{id}}, 0, "accepted "+id+" age.go:5 boundary", "1 accepted, 0 pruned; mutation-accepted.toml holds 1")
	m.survivors(SurvivorsOptions{}, 0, `"passed"`, "!warning", "!Recheck")
	m.write("age_test.go", strings.Replace(ageTest, "90", "67", 1))
	m.survivors(SurvivorsOptions{}, 0, "no longer survive: "+id, "2 detected, 0 undetected")
	m.accept(AcceptOptions{IDs: []string{id}}, 2, "is killed")
	m.accept(AcceptOptions{Prune: true}, 0, "pruned "+id, "holds 0")
}

func TestManifestAdvancesOnlyOnACleanWholePass(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newAgeModule(t)
	expectChangedCount := func(total int, parts ...string) {
		t.Helper()
		if stats := m.mutate(MutateOptions{SinceLastRun: true}, 0, parts...); stats.Total != total {
			t.Errorf("--since-last-run evaluated %d mutants, expected %d", stats.Total, total)
		}
	}
	m.mutate(MutateOptions{}, 0)
	expectChangedCount(2, "every declaration counts as changed")
	m.accept(AcceptOptions{Reason: "old"}, 0, "1 accepted")
	m.mutate(MutateOptions{}, 0)
	expectChangedCount(0, "no mutants in changed code")
	m.write("age.go", strings.Replace(ageSource, "n >= 18", "18 <= n", 1))
	expectChangedCount(1, "!warning")
	for _, o := range []MutateOptions{{Since: "main"}, {SinceLastRun: true}, {Shard: "1/2"}, {Selection: Selection{Lines: "3"}}} {
		o.UpdateManifest = true
		m.mutate(o, 2, "records the whole project")
	}
	m.mutate(MutateOptions{UpdateManifest: true}, 0, "1 file(s)")
	expectChangedCount(0)
	m.write(".thresh/manifest.json", `{"version": 9}`)
	m.mutate(MutateOptions{SinceLastRun: true}, 2, "upgrade thresh")
}

func TestOnlyARunWithNothingToFixIsACleanPass(t *testing.T) {
	for status, expected := range map[Status]bool{Killed: true, Ignored: true, Timeout: false, NoCoverage: false, Pending: false, RuntimeError: false} {
		r := report.New()
		r.Files["a.go"] = &report.File{Mutants: []*Mutant{{Result: report.Result{Status: status}}}}
		for range 100 {
			r.Files["a.go"].Mutants = append(r.Files["a.go"].Mutants, &Mutant{Result: report.Result{Status: Killed}})
		}
		if cleanPass(r) != expected {
			t.Errorf("with one mutant %s, clean = %v", status, !expected)
		}
	}
}

func TestPruneKeepsTheEntriesOfFilesThatThisBuildLeavesOut(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newAgeModule(t)
	m.write("mutation.toml", boundariesOnly+"do_not_mutate = ['mock.go']")
	m.write("mock.go", "package age\n")
	m.write("age_plan9.go", "package age\n")
	list := accepted.List{}
	for digit, file := range map[string]string{"1": "age.go", "2": "deleted.go", "3": "mock.go", "4": "", "5": "age_plan9.go"} {
		list.Add(file, &Mutant{ID: strings.Repeat(digit, 12)}, "old")
	}
	m.expectExit(0, list.Write(m.root))
	m.mutate(MutateOptions{Selection: Selection{Lines: "3"}}, 0, "!no longer survive")
	m.mutate(MutateOptions{}, 0, "lists 4 mutant(s) that no longer survive")
	m.accept(AcceptOptions{Prune: true}, 0, "0 accepted, 4 pruned", "holds 1", "!plan9")
	m.accept(AcceptOptions{IDs: []string{"555555555555"}}, 2, "no mutant has the id")
}

func TestAnErrorOfSeveralLinesKeepsItsWordsAndCodeOnOne(t *testing.T) {
	err := joinErrorLines(exitcode.NewUsageError("two problems:\r\n  first\n\n  second\n"))
	if err.Error() != "two problems: first | second" || ExitCode(err) != exitcode.Usage {
		t.Errorf("actual %q, exit %d", err, ExitCode(err))
	}
	if !errors.Is(joinErrorLines(os.ErrClosed), os.ErrClosed) {
		t.Error("an error of one line lost its identity")
	}
}
