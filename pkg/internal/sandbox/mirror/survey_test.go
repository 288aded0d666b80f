//go:build unix

package mirror

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestCopyKeepsNamesModesAndTimes(t *testing.T) {
	w := newWorld(t, "my proj/a.go=package a", "my proj/run.sh=echo", "my proj/empty/", "my proj/ro/x=1", "my proj/l->a.go")
	must(t, os.Chmod(w.path("my proj/run.sh"), 0o777))
	must(t, os.Chmod(w.path("my proj/ro"), 0o555))
	must(t, os.Chtimes(w.path("my proj/a.go"), time.Time{}, time.Unix(1e9, 0)))
	t.Cleanup(func() { must(t, RemoveAll(w.path("../.."))) })

	plan, err := w.surveyor(Policy{}, "my proj", "my proj", "my proj/go.sum").Lean()
	must(t, err)
	dir := filepath.Join(w.dir, "..", "..", "box")
	c := NewCopy(dir, plan)
	defer c.Close()
	must(t, c.Restore())
	same(t, describe(t, filepath.Join(dir, "src", "b", "my proj")), describe(t, w.path("my proj")))

	project := filepath.Join(dir+"2", "src", "b", "my proj")
	must(t, Fill(dir+"2", plan, map[string]bool{filepath.Join(project, "a.go"): true}))
	for name, kept := range map[string]bool{"a.go": false, "empty": false, "ro/x": true, "l": true} {
		if _, err := os.Lstat(filepath.Join(project, name)); (err == nil) != kept {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestHeavyPartsAreLinkedOrLeftOutUntilAskedFor(t *testing.T) {
	w := newWorld(t, "p/light/x", "p/a.go")
	w.crowd("p/many", 1000)
	for _, name := range []string{"p/big/1", "p/big/2", "p/big/3", "p/limit.bin"} {
		w.sparse(name, 8<<20)
	}
	w.sparse("p/huge.bin", 8<<20+1)
	w.sparse("p/vast.bin", 5<<30)
	for kind, link := range map[string]bool{"real": true, "absent": false} {
		surveyor := w.surveyor(Policy{Link: link}, "p", "p")
		m := w.copyOf(surveyor.Lean())
		m.expect("p/light/x:file", "p/limit.bin:file", "p/many:"+kind, "p/big:"+kind, "p/huge.bin:"+kind, "p/vast.bin:"+kind)
		same(t, m.plan.Heavy, []string{w.path("p/big"), w.path("p/huge.bin"), w.path("p/many"), w.path("p/vast.bin")})

		full, err := surveyor.Full()
		must(t, err)
		if !full.Adds(m.plan) || full.Adds(full) {
			t.Error("the full plan should add to the lean one, and not to itself")
		}
		same(t, full.Heavy, []string{w.path("p/vast.bin")})
		if link {
			m.Follow(full)
			must(t, m.Restore())
			m.expect("p/many/999:file", "p/huge.bin:file", "p/vast.bin:real")
		}
	}
}

// tight makes every limit easy to reach.
func tight() limits {
	return limits{file: 10, subtree: weight{3, 15}, project: weight{5, 100}, fixtures: weight{6, 100}, sibling: weight{2, 10}, above: weight{3, 100}, crowd: 6}
}

func TestAllowancesGoToWhatIsNearestTheRoot(t *testing.T) {
	w := newWorld(t, "r/.git/", "r/a/1", "r/m/over/1=0123456789", "r/m/over/2=012345", "r/m/w/1=0123456789", "r/m/w/2=01234", "r/m/x/1", "r/m/y/1", "r/m/notes=longer than the limit")
	w.copyOf(w.surveyor(Policy{Link: true}, "r/m", "r/m").plan(tight())).
		expect("r/m/over:real", "r/m/w/2:file", "r/m/x/1:file", "r/m/y:real", "r/a:real", "r/m/notes:file")
}

func TestDirsThatTestsNameAreCopiedThoughHeavy(t *testing.T) {
	w := newWorld(t, `p/a_test.go="golden" "cases/x" "../up" "./here/*" other`, `p/a.go="other"`, "p/secret/")
	for _, dirPath := range []string{"testdata", "golden", "cases", "up", "here", "other"} {
		w.crowd("p/"+dirPath, 4)
	}
	w.crowd("p/sub/testdata", 6)
	w.copyOf(w.surveyor(Policy{Link: true}, "p", "p", "p/sub").plan(tight())).
		expect("p/testdata/3:file", "p/golden/3:file", "p/cases/3:file", "p/up/3:file", "p/here/3:file", "p/other:real", "p/sub/testdata:real")
}

func TestWhatBuildsNeedIsAlwaysARealFile(t *testing.T) {
	w := newWorld(t, "far/x.go=package x", "far/pkg/y.go", "p/x.go->../far/x.go", "p/pkg->../far/pkg", "p/.#x.go->nobody", "p/assets/1")
	w.sparse("p/assets/embedded", 9<<20)
	w.sparse("p/lib.syso", 9<<20)
	m := w.copyOf(w.surveyor(Policy{Link: true}, "p", "p", "p/pkg", "p/assets/embedded").Lean())
	m.expect("p/x.go:file", "p/pkg:directory", "p/pkg/y.go:file", "p/assets/embedded:file", "p/assets/1:file", "p/lib.syso:file")
	if actual := len(read(t, m.at("p/lib.syso"))); actual != 9<<20 {
		t.Errorf("the large file has %d bytes", actual)
	}
}

func TestSmallFixturesAboveTheProjectAreReachable(t *testing.T) {
	w := newWorld(t, "third", "x/second", "x/y/first/f", "x/y/large/1", "x/y/large/2", "x/y/.state/key", "x/y/p/a.go", "x/too-many")
	w.copyOf(w.surveyor(Policy{Link: true}, "x/y/p").plan(tight())).
		expect("x/y/first/f:file", "x/second:file", "x/too-many:real", "x/y/large:real", "x/y/.state:real", "third:absent")
}

func TestSharedAndCrowdedDirsAboveAreNotCopied(t *testing.T) {
	w := newWorld(t, "home/p/a.go", "home/letter", "home/.ssh/key")
	w.crowd(".", 6)
	shared := []string{w.path("home")}
	w.copyOf(w.surveyor(Policy{Link: true, Shared: shared}, "home/p").plan(tight())).expect("home/letter:real", "home/.ssh:absent", "0:absent")
	w.copyOf(w.surveyor(Policy{Shared: shared}, "home/p").Full()).expect("home/letter:absent", "0:file")
}

func TestModulesFarAwayAreCopiedWithoutTheirNeighbours(t *testing.T) {
	w := newWorld(t, "1/2/3/p/go.mod", "libs/l/l.go", "libs/l/testdata/x", "libs/other/x", "1/x", "x")
	w.copyOf(w.surveyor(Policy{Link: true}, "1/2/3/p", "libs/l").Lean()).
		expect("libs/l/l.go:file", "libs/l/testdata/x:file", "libs/other:absent", "1/x:absent", "x:absent")
}

func TestSkippedPathsAreInNoCopy(t *testing.T) {
	w := newWorld(t, "p/skip/x", "p/deep/skip/x", "p/deep/kept")
	skip := func(path string) bool { return filepath.Base(path) == "skip" }
	w.copyOf(w.surveyor(Policy{Link: true, Skip: skip}, "p").Full()).expect("p/skip:absent", "p/deep/skip:absent", "p/deep/kept:file")
}

func TestSymlinksReachRealFilesOnlyWhereThatIsSafe(t *testing.T) {
	w := newWorld(t, "p/d/f=in", "p/rel->./d/f", "p/abs->$/p/d", "p/round->../p/d/f", "p/dangling->gone",
		"out/f=out", "p/leaves->../out", "p/d/up->../..", "p/lost->$/gone", "alias->p", "p/aliased->$/alias/d")
	must(t, syscall.Mkfifo(w.path("p/pipe"), 0o600))
	for link, claims := range map[bool][]string{
		true:  {"p/leaves:real", "p/d/up:real", "p/pipe:real"},
		false: {"p/leaves/f:file", "p/d/up:absent", "p/pipe:absent", "p/lost:absent"},
	} {
		m := w.copyOf(w.surveyor(Policy{Link: link}, "p").Lean())
		m.expect(append(claims, "p/rel:inner", "p/abs:inner", "p/round:inner", "p/dangling:inner", "p/aliased:inner")...)
		target, _ := os.Readlink(m.at("p/rel"))
		same(t, []string{target, read(t, m.at("p/abs/f")), read(t, m.at("p/round")), read(t, m.at("p/leaves/f"))}, []string{"./d/f", "in", "in", "out"})
	}
}

func TestRootReachedThroughASymlink(t *testing.T) {
	w := newWorld(t, "real/p/a.go", "real/fixture=beside the real directory", "links/q->../real/p", "links/lib/l.go")

	m := w.copyOf(w.surveyor(Policy{}, "links/q", "links/q").Lean())
	same(t, []string{m.at("real/p/a.go"), read(t, m.at("links/q")+"/../fixture")}, []string{m.at("links/q/a.go"), "beside the real directory"})
	m.RecordReads()
	read(t, m.at("links/q/a.go"))
	if reads, known := m.Reads(); known {
		same(t, reads, []string{w.path("links/q/a.go")})
	}

	// The go command finds "replace ../lib" beside the link.
	m = w.copyOf(w.surveyor(Policy{}, "links/q", "links/q", "links/lib").Lean())
	read(t, m.at("links/q")+"/../lib/l.go")
	same(t, []string{m.at("real/p/a.go")}, []string{m.at("links/q/a.go")})
}

func TestAbsoluteModulePathsLeadIntoTheCopy(t *testing.T) {
	const untouched = "module   lib\nreplace x => /elsewhere\n"
	w := newWorld(t, "w/go.work=go 1.25\n\nuse (\n\t$/w/m\n\t./v\n)\n", "w/m/go.mod=module m\n\nreplace lib => \"$/my lib\"\n",
		"my lib/go.mod="+untouched, "w/v/go.mod=replace m => $/w/m\n", "w/v/vendor/modules.txt", "w/bad/go.mod=(")
	m := w.copyOf(w.surveyor(Policy{}, "w", "w/go.work", "w/m/go.mod", "w/v/go.mod", "w/bad/go.mod", "my lib/go.mod").Lean())
	for name, expected := range map[string]string{
		"w/go.work":     "go 1.25\n\nuse (\n\t./m\n\t./v\n)\n",
		"w/m/go.mod":    "module m\n\nreplace lib => \"./../../my lib\"\n",
		"my lib/go.mod": untouched,
		"w/v/go.mod":    read(t, w.path("w/v/go.mod")),
		"w/bad/go.mod":  "(",
	} {
		same(t, []string{read(t, m.at(name))}, []string{expected})
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestGitWorksInTheCopyAndCannotReachTheRealRepository(t *testing.T) {
	w := newWorld(t, "1/2/main/m/a.go", "1/2/main/notes/.git=not a pointer")
	main := w.path("1/2/main")
	git(t, main, "init", "-qb", "trunk")
	git(t, main, "add", "m")
	git(t, main, "commit", "-qm", "first")
	git(t, main, "worktree", "add", "-qb", "side", w.path("3/4/tree"))
	git(t, w.dir, "init", "-q", "5/6/super")
	git(t, w.path("5/6/super"), "submodule", "add", "-q", main, "sub")

	for top, branch := range map[string]string{"1/2/main": "trunk", "3/4/tree": "side", "5/6/super/sub": "trunk"} {
		linked := w.copyOf(w.surveyor(Policy{Link: true}, top+"/m").Lean())
		same(t, []string{git(t, linked.at(top+"/m"), "branch", "--show-current")}, []string{branch})

		m := w.copyOf(w.surveyor(Policy{}, top+"/m").Full())
		git(t, m.at(top), "commit", "--allow-empty", "-qm", "second")
		same(t, []string{
			git(t, m.at(top+"/m"), "rev-parse", "--show-toplevel"), git(t, m.at(top), "log", "--format=%s", branch),
			git(t, m.at(top), "status", "--short", "m"), git(t, w.path(top), "log", "--format=%s"),
		}, []string{m.at(top), "second\nfirst", "", "first"})
		m.expect(top + "/.git/worktrees:absent")
	}
	w.copyOf(w.surveyor(Policy{Link: true}, "1/2/main").Lean()).expect("1/2/main/.git:real", "1/2/main/notes/.git:file")
	w.copyOf(w.surveyor(Policy{Link: true}, "1/2/main").Full()).expect("1/2/main/.git/HEAD:file")
	w.copyOf(w.surveyor(Policy{}, "1/2/main").plan(tight())).expect("1/2/main/.git:absent")
}

func TestMissingRootIsAnError(t *testing.T) {
	if _, err := NewLayout(filepath.Join(t.TempDir(), "gone"), nil); !os.IsNotExist(err) {
		t.Errorf("actual %v", err)
	}
}

func TestWithinComparesWholeNames(t *testing.T) {
	for pair, expected := range map[[2]string]bool{{"/a", "/a"}: true, {"/a", "/a/b"}: true, {"/", "/a"}: true, {"/a", "/ab"}: false, {"/a/b", "/a"}: false} {
		if Within(pair[0], pair[1]) != expected {
			t.Errorf("Within%q is not %v", pair, expected)
		}
	}
}
