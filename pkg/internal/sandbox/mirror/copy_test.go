//go:build unix

package mirror

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func project(t *testing.T) mirrored {
	t.Helper()
	w := newWorld(t, "p/a=aaa", "p/b=bbb", "p/d/c=ccc", "p/d/e/f=fff", "p/g/c=ggg", "p/l->a")
	extra := map[string][]byte{"tmp": nil, "home/.config/x": []byte("x"), "home/.config/y": {}}
	return w.copyOf(w.surveyor(Policy{Extra: extra}, "p").Lean())
}

// bothWays runs a test with the system's change events, and without.
func bothWays(t *testing.T, test func(mirrored)) {
	t.Helper()
	t.Run("watched", func(t *testing.T) { test(project(t)) })
	t.Run("walked", func(t *testing.T) {
		m := project(t)
		m.Close()
		test(m)
	})
}

func TestRestoreUndoesEveryKindOfDamage(t *testing.T) {
	bothWays(t, func(m mirrored) {
		t := m.T
		expected, checkout := describe(t, m.Copy.dir), describe(t, m.world.dir)
		for _, damage := range []string{
			"echo x > a", "touch b", "chmod 0 a d/e d", "rm l && ln -s b l", "rm a && mkdir -p a/x",
			"cp -p a t && echo zzz > t && touch -r a t && mv t a",
			"mv d t && mv g d && mv t g", "echo y > d/c && echo y > g/c",
			"rm -r d && echo x > d", "echo x > d/e/f",
			"mkdir -p new/ro && touch new/ro/x && chmod 0 new/ro new",
			`touch d/e/litter && rm -r d && ln -s "$REAL/g" d`,
			`mv d "$BOX/tmp/d" && touch "$BOX/tmp/d/x"`,
			`touch "$BOX/tmp/x" "$BOX/home/.config/z" "$BOX/y"`, `chmod 500 "$BOX"`, `rm -r "$BOX"/*`, "echo x >> d/e/f",
		} {
			cmd := exec.Command("sh", "-c", damage)
			cmd.Dir, cmd.Env = m.at("p"), append(os.Environ(), "BOX="+m.Copy.dir, "REAL="+m.path("p"))
			must(t, cmd.Run())
			must(t, m.Restore())
			if same(t, describe(t, m.Copy.dir), expected); t.Failed() {
				t.Fatalf("after %s", damage)
			}
		}
		same(t, describe(t, m.world.dir), checkout)
		same(t, []string{read(t, m.Copy.dir+"/home/.config/x")}, []string{"x"})
	})
}

func TestRestoreUndoesRandomDamage(t *testing.T) {
	bothWays(t, func(m mirrored) {
		t := m.T
		expected := describe(t, m.Copy.dir)
		random := rand.New(rand.NewPCG(1, 2))
		names := strings.Fields("a b d d/c d/e d/e/f g g/c l n n/c d/n")
		pick := func() string { return m.at("p/" + names[random.IntN(len(names))]) }
		steps := []func() error{
			func() error { return os.RemoveAll(pick()) },
			func() error { return os.Rename(pick(), pick()) },
			func() error { return os.Mkdir(pick(), 0o700) },
			func() error { return os.WriteFile(pick(), []byte("new"), 0o600) },
			func() error { return os.Symlink(pick(), pick()) },
			func() error { return os.Link(pick(), pick()) },
			func() error { return os.Chmod(pick(), 0o500) },
		}
		for round := range 150 {
			for range 6 {
				_ = steps[random.IntN(len(steps))]() // Many make no sense, and change nothing.
			}
			must(t, m.Restore())
			if same(t, describe(t, m.Copy.dir), expected); t.Failed() {
				t.Fatalf("in round %d", round)
			}
		}
	})
}

func TestRestoreSeesAWriteThroughAHardLink(t *testing.T) {
	bothWays(t, func(m mirrored) {
		t := m.T
		link := filepath.Join(m.Copy.dir, "tmp", "link")
		must(t, os.Link(m.at("p/d/c"), link))
		must(t, os.WriteFile(link, []byte("new"), 0o600))
		must(t, os.Remove(link))
		must(t, m.Restore())
		same(t, []string{read(t, m.at("p/d/c"))}, []string{"ccc"})
	})
}

func TestRestoreSeesAWriteThroughAMapping(t *testing.T) {
	bothWays(t, func(m mirrored) {
		t := m.T
		file, err := os.OpenFile(m.at("p/a"), os.O_RDWR, 0)
		must(t, err)
		mapped, err := syscall.Mmap(int(file.Fd()), 0, 3, syscall.PROT_WRITE, syscall.MAP_SHARED)
		must(t, err)
		mapped[0] = 'X'
		must(t, syscall.Munmap(mapped))
		must(t, file.Close())
		must(t, m.Restore())
		same(t, []string{read(t, m.at("p/a"))}, []string{"aaa"})
	})
}

func TestRestoreLeavesUnchangedFilesAlone(t *testing.T) {
	bothWays(t, func(m mirrored) {
		t := m.T
		held, err := os.Open(m.at("p/b"))
		must(t, err)
		defer held.Close()
		must(t, os.Remove(m.at("p/a")))
		m.Follow(m.plan)
		must(t, m.Restore())
		before, _ := held.Stat()
		if after, _ := os.Stat(m.at("p/b")); !os.SameFile(before, after) {
			t.Error("an unchanged file was written again")
		}
		if len(m.dirty) > 0 {
			t.Errorf("still to repair: %v", m.dirty)
		}
	})
}

func TestEditsToTheCheckoutDuringARunReachNoCopy(t *testing.T) {
	w := newWorld(t, "p/a=first")
	surveyor := w.surveyor(Policy{}, "p")
	plan, err := surveyor.Lean()
	w.make("p/a=edited")
	same(t, []string{read(t, w.copyOf(plan, err).at("p/a")), read(t, w.copyOf(surveyor.Full()).at("p/a"))}, []string{"first", "first"})
}

func TestFailedRestoreIsMadeGoodByTheNext(t *testing.T) {
	m := project(t)
	expected, parent := describe(t, m.Copy.dir), filepath.Dir(m.Copy.dir)
	must(t, RemoveAll(parent))
	if m.Restore() == nil {
		t.Error("no error with nowhere to write")
	}
	must(t, os.Mkdir(parent, 0o700))
	must(t, m.Restore())
	same(t, describe(t, m.Copy.dir), expected)
}

func TestWriteEditsOnlyTheCopyUntilRestore(t *testing.T) {
	w := newWorld(t, "p/run.sh=old", "p/l->run.sh", "p/heavy/sub/x=old", "p/heavy/y=kept", "p/heavy/z", "p/huge=more than ten bytes")
	must(t, os.Chmod(w.path("p/run.sh"), 0o577))
	checkout := describe(t, w.dir)
	for _, link := range []bool{true, false} {
		m := w.copyOf(w.surveyor(Policy{Link: link}, "p").plan(tight()))
		expected := describe(t, m.Copy.dir)
		for _, name := range []string{"p/l", "p/heavy/sub/x", "p/huge", "p/new/file"} {
			must(t, m.Write(w.path(name), []byte("new")))
			same(t, []string{read(t, m.at(name))}, []string{"new"})
		}
		info, _ := os.Stat(m.at("p/run.sh"))
		same(t, []string{read(t, m.at("p/run.sh")), info.Mode().String()}, []string{"new", "-r-xrwxrwx"})
		if link {
			same(t, []string{read(t, m.at("p/heavy/y"))}, []string{"kept"})
		}
		if err := m.Write(w.path("../../outside"), nil); err == nil || !strings.Contains(err.Error(), "outside the project") {
			t.Errorf("writing outside: %v", err)
		}
		must(t, m.Restore())
		same(t, describe(t, m.Copy.dir), expected)
	}
	same(t, describe(t, w.dir), checkout)
}

func TestReadsNameFilesOpenedAndDirsListed(t *testing.T) {
	bothWays(t, func(m mirrored) {
		t := m.T
		read(t, m.at("p/b"))
		m.RecordReads()
		read(t, m.at("p/l"))
		read(t, m.Copy.dir+"/home/.config/x")
		must(t, os.WriteFile(m.at("p/made"), nil, 0o600))
		_, err := os.ReadDir(m.at("p/d/e"))
		must(t, err)
		reads, known := m.Reads()
		if known != (runtime.GOOS == "linux" && strings.HasSuffix(t.Name(), "watched")) {
			t.Fatalf("known is %v", known)
		}
		if known {
			same(t, reads, []string{m.path("p/a"), m.path("p/d/e")})
		}
	})
}

func TestLostEventsMakeReadsUnknownAndRestoreThorough(t *testing.T) {
	limit, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	var events int
	if _, _ = fmt.Sscan(string(limit), &events); err != nil || events > 100_000 {
		t.Skip("there is no event queue small enough to overflow")
	}
	m := project(t)
	expected := describe(t, m.Copy.dir)
	m.RecordReads()
	paths := []string{m.at("p/a"), m.at("p/b")}
	for i := range events {
		must(t, os.Chtimes(paths[i%2], time.Unix(1, 0), time.Unix(1, 0)))
	}
	must(t, os.Remove(m.at("p/d/e/f")))
	if _, known := m.Reads(); known {
		t.Error("reads are known, though events were lost")
	}
	must(t, m.Restore())
	same(t, describe(t, m.Copy.dir), expected)
}
