package engine_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

// Every check in this module is switched off by something other than the mutated function.
const disabledChecks = `
-- mutation.toml --
paths_to_mutate = ["m.go"]
cache_inputs = ["unseen.txt"]
test_args = ["-short"]
timeout_factor = 10
-- m.go --
package m

import "example.com/m/dep"

var Level int

func Sibling(n int) int  { return n * weight }
func Imported(n int) int { return n * dep.Weight() }
func Helped(n int) int   { return n + n }
func Asserted(n int) int { return n + n }
func Embedded(n int) int { return n + n }
func Fixture(n int) int  { return n + n }
func Variable(n int) int { return n + n }
func Long(n int) int     { return n + n }
func Leaks()             { Level++; Level-- }
-- weight.go --
package m

const weight = 2
-- dep/dep.go --
package dep

func Weight() int { return 1 }
-- embedded.txt --
off
-- testdata/fixture.txt --
off
-- unseen.txt --
-- m_test.go --
package m

import (
	_ "embed"
	"os"
	"testing"
)

//go:embed embedded.txt
var embedded string

func check(t *testing.T, on, ok bool) {
	if on && !ok {
		t.Fatal()
	}
}

func helperIsOn() bool { return false }

func TestSibling(t *testing.T)  { check(t, true, Sibling(4) >= 2) }
func TestImported(t *testing.T) { check(t, true, Imported(4) >= 4) }
func TestHelped(t *testing.T)   { check(t, helperIsOn(), Helped(1) == 2) }
func TestAsserted(t *testing.T) { Asserted(1) }
func TestEmbedded(t *testing.T) { check(t, embedded == "on\n", Embedded(1) == 2) }
func TestVariable(t *testing.T) { check(t, os.Getenv("CHECK_" + "VARIABLE") != "", Variable(1) == 2) }
func TestLong(t *testing.T)     { check(t, !testing.Short(), Long(1) == 2) }
func TestLeaks(t *testing.T)    { Leaks() }

func TestFixture(t *testing.T) {
	text, _ := os.ReadFile("testdata/fixture.txt")
	check(t, string(text) == "on\n", Fixture(1) == 2)
}
`

func TestCachedResultsFollowEveryChange(t *testing.T) {
	loadtest.SkipIfShort(t)
	m := newModule(t, disabledChecks)
	before := m.evaluate(engine.Request{})
	for _, step := range []struct {
		subject string
		change  func()
		// reusedCount is the least number of kills, by earlier tests, that the change leaves valid.
		reusedCount int
	}{
		{"Sibling", func() { m.edit("weight.go", "2", "4") }, 0},
		{"Imported", func() { m.edit("dep/dep.go", "1", "2") }, 2},
		{"Helped", func() { m.edit("m_test.go", "return false", "return true") }, 4},
		{"Asserted", func() { m.edit("m_test.go", "Asserted(1)", "check(t, true, Asserted(1) == 2)") }, 6},
		{"Leaks", func() {
			m.edit("m_test.go", "func TestFixture", "func TestLevel(t *testing.T) { check(t, true, Level == 0) }\nfunc TestFixture")
		}, 8},
		{"Embedded", func() { m.write("embedded.txt", "on\n") }, 0},
		{"Fixture", func() { m.write("testdata/fixture.txt", "on\n") }, 0},
		{"Variable", func() { t.Setenv("CHECK_VARIABLE", "on") }, 0},
		{"Long", func() { m.edit("mutation.toml", `"-short"`, "") }, 0},
	} {
		if countStatuses(before, step.subject)[report.Survived] == 0 {
			t.Fatalf("%s has no survivor to begin with", step.subject)
		}
		step.change()
		before = m.evaluate(engine.Request{})
		expectAll(t, before, step.subject, report.Killed)
		if before.Run.Reused < step.reusedCount {
			t.Errorf("after the change for %s, only %d results were reused", step.subject, before.Run.Reused)
		}
	}
	cold := m.evaluate(engine.Request{Fresh: true})
	if formatStatuses(cold) != formatStatuses(before) || cold.Run.Reused != 0 {
		t.Errorf("warm:\n%s\ncold, with %d reused:\n%s", formatStatuses(before), cold.Run.Reused, formatStatuses(cold))
	}
	for name, change := range map[string]func(){
		"cache_inputs":  func() { m.write("unseen.txt", "new") },
		"the config":    func() { m.edit("mutation.toml", "= 10", "= 20") },
		"the toolchain": func() { t.Setenv("GOEXPERIMENT", "nofieldtrack") },
		"the go line":   func() { m.edit("go.mod", "1.24", "1.23") },
	} {
		if change(); m.evaluate(engine.Request{}).Run.Reused != 0 {
			t.Errorf("results were reused after a change to %s", name)
		}
	}
}

const twoFunctions = `
-- m.go --
package m

func Checked(n int) int { return n*3 + 4 }

func Loose(n int) int { return n*5 + 6 }
-- m_test.go --
package m

import "testing"

func TestChecked(t *testing.T) {
	if Checked(2) != 10 {
		t.Fatal()
	}
}

func TestLoose(t *testing.T) { Loose(2) }
`

func TestCacheWorksAtAnotherPathAndIsRebuiltWhenDamaged(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	first := newModule(t, twoFunctions)
	expected := formatStatuses(first.evaluate(engine.Request{}))
	m := newModule(t, twoFunctions)
	if err := os.CopyFS(filepath.Join(m.dir, ".thresh"), os.DirFS(filepath.Join(first.dir, ".thresh"))); err != nil {
		t.Fatal(err)
	}
	for _, request := range []engine.Request{{}, {File: func(string) bool { return true }}} {
		if r := m.evaluate(request); formatStatuses(r) != expected || r.Run.Reused != 10 || m.phases != nil {
			t.Errorf("reused %d after %q:\n%s", r.Run.Reused, m.phases, formatStatuses(r))
		}
	}
	files, _ := filepath.Glob(filepath.Join(m.dir, ".thresh", "*", "*.gz"))
	for _, file := range files {
		if err := os.Truncate(file, 60); err != nil {
			t.Fatal(err)
		}
	}
	if r := m.evaluate(engine.Request{}); formatStatuses(r) != expected || r.Run.Reused != 0 {
		t.Errorf("reused %d:\n%s", r.Run.Reused, formatStatuses(r))
	}
	m.expectWarning("damaged")
	if m.evaluate(engine.Request{}); m.warnings != nil {
		t.Error(m.warnings)
	}
}

func TestStoppedRunKeepsItsResultsAndResumes(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, twoFunctions+"-- mutation.toml --\nmax_workers = 1\n")
	ctx, stop := context.WithCancelCause(t.Context())
	errStopped := errors.New("stopped")
	m.onProgress = func(done int) {
		if done == 4 {
			stop(errStopped)
		}
	}
	r, err := m.open().Evaluate(ctx, engine.Request{})
	if counts := countStatuses(r, ""); !errors.Is(err, errStopped) || counts[report.Killed] != 4 || counts[report.Pending] != 6 {
		t.Fatal(counts, err)
	}
	if r = m.evaluate(engine.Request{}); r.Run.Reused != 4 || countStatuses(r, "")[report.Pending] != 0 {
		t.Errorf("reused %d:\n%s", r.Run.Reused, formatStatuses(r))
	}
}

func TestShardsCoverEveryMutantOnce(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, twoFunctions)
	var evaluated []string
	for index := 1; index <= 3; index++ {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(formatStatuses(m.evaluate(engine.Request{Shard: report.Shard{Index: index, Count: 3}})))),
			func(line string) bool { return strings.Contains(line, "Pending") })
		if len(lines) < 3 || len(lines) > 4 {
			t.Errorf("shard %d evaluated %d of 10", index, len(lines))
		}
		evaluated = append(evaluated, lines...)
	}
	if whole := formatStatuses(m.evaluate(engine.Request{Fresh: true})); strings.Join(evaluated, "") != whole {
		t.Errorf("shards:\n%s\nwhole:\n%s", evaluated, whole)
	}
}
