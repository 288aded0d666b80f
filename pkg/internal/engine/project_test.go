package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/cache"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

const twoPackages = `
-- a/a.go --
package a

const Shared, Unshared, hidden, tested = 1, 2, 3, 4
-- a/a_test.go --
package a

import "testing"

func TestOne(*testing.T) { _ = tested } // not Unshared
-- b/b.go --
package b

import "example.com/m/a"

const hidden = a.Shared
-- b/b_test.go --
package b

func ExampleTwo() {}
-- c/c.go --
package c

const Unshared = 5
`

func openProject(t *testing.T, dir string) *Project {
	t.Helper()
	cfg, err := config.Load(config.Flags{Cwd: dir})
	if err != nil {
		t.Fatal(err)
	}
	p, err := Open(t.Context(), cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *Project) openCache() *cache.Cache {
	return cache.Open(p.cfg.Root, p.cfg.StateDir(), p.cfg.Out, func(string) {})
}

func TestShardsKeepPackagesWholeWhereThatIsNearlyEven(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ packages, expected []int }{
		{[]int{100}, []int{50, 50}},
		{[]int{45, 55}, []int{45, 55}},
		{[]int{55, 45}, []int{55, 45}},
		{[]int{44, 56}, []int{50, 50}},
		{[]int{56, 44}, []int{50, 50}},
		{[]int{47, 5, 48}, []int{52, 48}},
		{[]int{31, 30, 29}, []int{31, 30, 29}},
		{[]int{1}, []int{0, 0, 1}},
	} {
		var mutants, joined []*mutant.Mutant
		for _, size := range c.packages {
			file := &load.File{Package: &load.Package{}}
			for range size {
				mutants = append(mutants, &mutant.Mutant{File: file})
			}
		}
		var actual []int
		for i := range c.expected {
			part := selectShard(mutants, report.Shard{Index: i + 1, Count: len(c.expected)})
			actual, joined = append(actual, len(part)), append(joined, part...)
		}
		if !slices.Equal(actual, c.expected) || !slices.Equal(joined, mutants) {
			t.Errorf("packages of %v: actual shards of %v, expected %v", c.packages, actual, c.expected)
		}
	}
}

func TestOnlyARequestWithNoFilterIsWhole(t *testing.T) {
	t.Parallel()
	every := func(string, *report.Mutant) bool { return true }
	narrowed := []Request{{File: filepath.IsLocal}, {Keep: every}, {IsNotCovered: every}, {Shard: report.Shard{Index: 1, Count: 1}}}
	if !(Request{Fresh: true}).isWhole() || slices.ContainsFunc(narrowed, Request.isWhole) {
		t.Fail()
	}
}

func TestCodeThatReportsLinesIsRecognised(t *testing.T) {
	t.Parallel()
	for source, expected := range map[string]bool{"runtime.Caller(1)": true, `"main.go:12"`: true, "runtime.GC()": false} {
		if maySeeLines(&load.File{Source: []byte(source)}) != expected {
			t.Errorf("%s: expected %t", source, expected)
		}
	}
}

func TestThePlainCommandFollowsTheConfig(t *testing.T) {
	t.Parallel()
	dir := loadtest.Module(t, twoPackages)
	for _, c := range []struct{ config, directory, expected string }{
		{"", "c", "./a ./b -ours"},
		{`tests_dir = "own"`, "b", "./b -ours"},
		{`tests_dir = "own"`, "docs", "./a ./b -ours"},
		{`tests_dir = ["a"]`, "b", "./a -ours"},
		{`tests_dir = ["c"]`, "b", "./b -ours"},
		{`test_args = ["-short"]`, "a", "./a ./b -short -ours"},
		{`test_args = ["-short", "-args", "x"]`, "a", "./a ./b -short -ours -args x"},
		{`test_args = ["-args", "x"]`, "a", "./a ./b -ours -args x"},
		{`test_args = ["--args", "x"]`, "a", "./a ./b -ours --args x"},
	} {
		loadtest.Write(t, dir, "mutation.toml", c.config)
		if actual := strings.Join(openProject(t, dir).buildGoTest(c.directory, "-ours"), " "); actual != "go test -vet=off -count=1 "+c.expected {
			t.Errorf("%+v: actual %s", c, actual)
		}
	}
}

func TestAPatternThatNamesNoTestIsRefused(t *testing.T) {
	t.Parallel()
	p := openProject(t, loadtest.Module(t, twoPackages))
	for _, pattern := range []string{"^TestOne$", "Two/sub", "Test[/O]ne"} {
		if err := p.checkNamesTests(pattern); err != nil {
			t.Error(err)
		}
	}
	_, err := p.Try(t.Context(), []Edit{{Path: "a/a.go", Tests: "Three/One"}})
	if err == nil || !strings.Contains(err.Error(), `"Three/One" matches no test`) {
		t.Error(err)
	}
}

func TestCacheInputsAreSpeltOutWithoutOurOwnOutput(t *testing.T) {
	t.Parallel()
	dir := loadtest.Module(t, twoPackages+"-- go.work --\ngo 1.24\nuse .\n-- out/kept --\n-- out/reports/mutation/x --\n-- .thresh/x --\n")
	loadtest.Write(t, dir, "mutation.toml", fmt.Sprintf(`cache_inputs = ["$A", "${B}", "**/c.go", "out", ".thresh", "later.txt", '%s']`, filepath.Join(dir, "b", "b.go")))
	actual := openProject(t, dir).listCacheInputs()
	if expected := "[**/c.go b/b.go c/c.go go.mod go.work later.txt out out/kept out/reports]"; fmt.Sprint(actual.Files) != expected {
		t.Errorf("actual %v, expected %s", actual.Files, expected)
	}
	if expected := "[A B CGO_CFLAGS CGO_LDFLAGS GODEBUG GOMAXPROCS TZ]"; fmt.Sprint(actual.Variables) != expected {
		t.Errorf("actual %v, expected %s", actual.Variables, expected)
	}
}

func TestTheSnapshotKeyChangesWithAnythingThatAStatusDependsOn(t *testing.T) {
	t.Parallel()
	dir := loadtest.Module(t, twoPackages)
	key := func(p *Project) testrun.Digest {
		stored := p.openCache()
		return p.hashSnapshotKey(stored, p.hashSettings(stored), trace.Inputs{Files: []string{"read.txt"}})
	}
	last := key(openProject(t, loadtest.Module(t, twoPackages)))
	if key(openProject(t, dir)) != last {
		t.Error("the key depends on the directory")
	}
	for _, change := range [][2]string{
		{"read.txt", "new"},
		{"c/c.go", "package c\n"},
		{"b/b_test.go", "package b\n"},
		{"c/tagged.go", "//go:build slow\n\npackage c\n"},
		{"mutation.toml", "skip_equivalent = true"},
		{"mutation.toml", "timeout_factor = 20"},
	} {
		loadtest.Write(t, dir, change[0], change[1])
		before := last
		if last = key(openProject(t, dir)); last == before {
			t.Errorf("the key is the same after %q", change)
		}
	}
	p := openProject(t, dir)
	if p.graph.Tool.Env["GOVERSION"] = "go1.0"; key(p) == last {
		t.Error("the key is the same with another Go")
	}
}

func TestOnlyAFinishedRunThatCanBeTrustedIsLoaded(t *testing.T) {
	t.Parallel()
	p := openProject(t, loadtest.Module(t, twoPackages))
	for _, c := range []struct {
		name               string
		status             report.Status
		flaky              []string
		finished, fresh    bool
		loaded, keepsOlder bool
	}{
		{name: "finished", status: report.Killed, finished: true, loaded: true, keepsOlder: true},
		{name: "narrowed", status: report.Killed, keepsOlder: true},
		{name: "narrowed and fresh", status: report.Killed, fresh: true},
		{name: "suspicious", status: report.RuntimeError, finished: true, keepsOlder: true},
		{name: "flaky and fresh", status: report.Killed, flaky: []string{"T"}, finished: true, fresh: true},
	} {
		if err := os.RemoveAll(p.cfg.StateDir()); err != nil {
			t.Fatal(err)
		}
		saveAndLoad := func(status report.Status, flaky []string, finished, fresh bool) *report.Report {
			l := &listing{report: report.New()}
			l.report.Run.FlakyTests, l.report.Run.Reused = flaky, 7
			l.report.Files["a.go"] = &report.File{Mutants: []*report.Mutant{{Result: report.Result{Status: status}}, {Result: report.Result{Status: report.Ignored}}}}
			results := p.openCache()
			results.IsFresh, p.inputs = fresh, trace.Inputs{Variables: []string{"PATH"}}
			if err := p.saveResults(results, testrun.Digest{}, l, finished); err != nil {
				t.Fatal(err)
			}
			return p.loadSnapshot(p.openCache(), testrun.Digest{})
		}
		if r := saveAndLoad(c.status, c.flaky, c.finished, c.fresh); (r != nil) != c.loaded || r != nil && r.Run.Reused != 1 {
			t.Errorf("%s: loaded %+v", c.name, r)
		}
		saveAndLoad(report.Survived, nil, true, false)
		if r := saveAndLoad(c.status, c.flaky, c.finished, c.fresh); (r != nil) != c.keepsOlder {
			t.Errorf("%s, after a good run: loaded %+v", c.name, r)
		}
	}
}
