//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/sandbox/process"
)

func TestWorkerTempDirIsARealDirectoryThreeBytesBelowTheUsers(t *testing.T) {
	m := newMachine(t)
	t.Setenv("GOTMPDIR", m.home)
	w := m.worker(m.open(), 1000)
	equal(t, filepath.Dir(w.TempDir()), m.temp)
	equal(t, len(w.TempDir()), len(m.temp)+3)
	equal(t, m.run(w, script(`cd "$TMPDIR" && touch file && echo "$(pwd -P) $GOTMPDIR"`)), w.TempDir()+" "+w.TempDir())
}

func TestRestoreAndCloseUndoEveryChangeToTheTempDir(t *testing.T) {
	for _, isEnforced := range []bool{false, process.CanConfine()} {
		m := newMachine(t)
		s := m.keep(open(m.Options, isEnforced))
		w := m.worker(s, 1)
		for _, damage := range []string{
			`mkdir -p "$TMPDIR/a/b"; chmod 0 "$TMPDIR/a" "$TMPDIR"`,
			`rm -rf "$TMPDIR"; ln -s "$1" "$TMPDIR"`,
			`rm "$TMPDIR/thresh.control"; ln -s "$1/letter" "$TMPDIR/thresh.control"`,
		} {
			m.run(w, script(damage, m.home))
			must(t, w.Restore())
			equal(t, m.run(w, script(`touch "$TMPDIR/new"; ls "$TMPDIR"; test "$TMPDIR/thresh.control" -ef "$1" && echo linked`, w.ControlFile())), "new\nthresh.control\nlinked")
			equal(t, m.read(m.home+"/letter"), "dear")
		}
		m.run(w, script(`rm -rf "$TMPDIR"`))
		must(t, s.Close())
		entries, err := os.ReadDir(m.temp)
		must(t, err)
		equal(t, len(entries), 1)
	}
}

func TestOpenRemovesACrashedRunsTempDirUnlessItsNameWasReused(t *testing.T) {
	m := newMachine(t)
	crashed := m.keep(open(m.Options, false))
	abandonedDir, reusedDir := m.worker(crashed, 1).TempDir(), m.worker(crashed, 2).TempDir()
	must(t, crashed.lane.lock.Close())
	crashed.stop(errClosed)
	defer crashed.supervisor.Close()
	must(t, os.RemoveAll(reusedDir))
	m.write(reusedDir+"/notes", "kept")

	m.open()
	_, err := os.Stat(abandonedDir)
	equal(t, os.IsNotExist(err), true)
	equal(t, m.read(reusedDir+"/notes"), "kept")
}
