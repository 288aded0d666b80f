package engine_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func skipWithoutGrep(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the command is grep")
	}
}

func TestATestCommandIsNeverCached(t *testing.T) {
	t.Parallel()
	skipWithoutGrep(t)
	m := newModule(t, twoFunctions+"-- mutation.toml --\ntest_command = ['grep', '-qF', 'n*3 + 4', 'm.go']\n")
	for range 2 {
		r := m.evaluate(engine.Request{})
		expectAll(t, r, "Checked", report.Killed)
		expectAll(t, r, "Loose", report.Survived)
		if r.Run.Reused != 0 {
			t.Errorf("%d results were reused", r.Run.Reused)
		}
	}
}

func TestAnEditIsTriedByItsOwnCommandBeforeTheConfigs(t *testing.T) {
	t.Parallel()
	skipWithoutGrep(t)
	m := newModule(t, twoFunctions+"-- mutation.toml --\ntest_command = ['grep', '-q', 'Loose', 'm.go']\n-- query.sql --\nSELECT\n")
	results, err := m.open().Try(t.Context(), []engine.Edit{
		{Path: "query.sql", Text: "DELETE", Command: []string{"grep", "-q", "SELECT", "query.sql"}},
		{Path: "m.go", Text: "package m\n\nvar Loose = absent\n"},
		{Path: "m.go", Text: "package m\n\nvar _ = absent\n"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if results[0].Status != report.Killed || results[1].Status != report.Survived || results[1].BuildError != "" || !strings.Contains(results[2].BuildError, "undefined: absent") {
		t.Errorf("%+v", results)
	}
}

func TestACoverProfileNamesFilesFromTheRoot(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, "-- m.go --\npackage m\n\nfunc F() { println() }\n")
	profile := func() string {
		text, err := m.open().CoverProfile(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	if actual := profile(); actual != "mode: set\n" {
		t.Errorf("with no tests: %q", actual)
	}
	m.write("user/user_test.go", "package user\n\nimport (\"testing\"; \"example.com/m\")\n\nfunc TestF(*testing.T) { m.F() }\n")
	if actual := profile(); !strings.Contains(actual, "\nm.go:3.10,3.23 1 1\n") || len(m.phases) != 1 {
		t.Errorf("after %q: %q", m.phases, actual)
	}
}

func TestTimeoutOfATestCommandDoesNotComeFromGosTestCache(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	// The sleep exceeds the limit that a baseline from the cache would give.
	m := newModule(t, `
-- mutation.toml --
test_command = ["go", "test", "-vet=off", "./..."]
timeout_factor = 2
-- m.go --
package m

func Identity(n int) int { return n }
-- m_test.go --
package m

import ("testing"; "time")

func TestSlow(*testing.T) { Identity(1); time.Sleep(3 * time.Second) }
`)
	results, err := m.open().Try(t.Context(), []engine.Edit{{Path: "notes.txt", Text: "leaves the unmutated result in the cache"}})
	expect.NoError(t, err)
	expect.Equal(t, results[0].Status, report.Survived)
	expectAll(t, m.evaluate(engine.Request{}), "", report.Survived)
}

func TestTestThatPrintsABuildFailureStillKills(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	// The test needs its own flag, so flags that Try adds must come before --args.
	m := newModule(t, `
-- mutation.toml --
test_args = ["--args", "-expected=1"]
-- m.go --
package m

func Identity(n int) int { return n }
-- m_test.go --
package m

import ("flag"; "fmt"; "testing")

var expected = flag.Int("expected", 0, "")

func TestIdentity(t *testing.T) {
	if Identity(1) != *expected {
		fmt.Println("FAIL\texample.com/m [build failed]")
		t.Fail()
	}
}

func TestOther(*testing.T) {}
`)
	expectAll(t, m.evaluate(engine.Request{}), "", report.Killed)
	const mutated = "package m\n\nfunc Identity(n int) int { return 0 }\n"
	results, err := m.open().Try(t.Context(), []engine.Edit{
		{Path: "m.go", Text: mutated}, {Path: "m.go", Text: mutated, Tests: "TestOther"}, {Path: "m.go", Text: "package m\n"},
	})
	expect.NoError(t, err)
	expect.Elements(t, []report.Status{results[0].Status, results[1].Status, results[2].Status}, report.Killed, report.Survived, "")
	expect.Elements(t, results[0].KilledBy, ".:TestIdentity")
	expect.Equal(t, results[0].BuildError, "")
	expect.Contains(t, results[2].BuildError, "undefined: Identity")
}
