package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
)

// tempDir is a worker's TMPDIR. The path of a Unix socket has about 100 bytes, and t.TempDir uses most of them, so this
// directory is not in the lane but beside it, under a two-character name. A symlink would not do: tests compare
// the working directory with the path that they changed to.
type tempDir struct {
	path string
	// workerDir is the worker's directory in the lane. It records path, so that whoever removes the lane removes path too.
	workerDir string
}

const (
	// A name starts with a capital and ends in a letter or a digit, unlike most names that people type.
	tempNameFirstChars  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	tempNameSecondChars = tempNameFirstChars + "0123456789abcdefghijklmnopqrstuvwxyz"
	tempRecordName      = "tempdir"
)

// createTempDir creates a directory under an unused short name.
func (l *lane) createTempDir(workerNumber int, workerDir string) (*tempDir, error) {
	parent := filepath.Dir(l.dir)
	if userSpelling := filepath.Clean(os.TempDir()); filepath.IsAbs(userSpelling) && mirror.Resolve(userSpelling) == parent {
		parent = userSpelling // Resolving adds /private on macOS.
	}
	const nameCount = len(tempNameFirstChars) * len(tempNameSecondChars)
	start := rand.IntN(nameCount)
	for attempt := range 2 * nameCount {
		index := (start + attempt) % nameCount
		name := string([]byte{tempNameFirstChars[index/len(tempNameSecondChars)], tempNameSecondChars[index%len(tempNameSecondChars)]})
		if attempt >= nameCount {
			name += strconv.Itoa(workerNumber) // Every two-character name is in use.
		}
		dir := &tempDir{filepath.Join(parent, name), workerDir}
		if err := os.Mkdir(dir.path, 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		return dir, errors.Join(os.WriteFile(filepath.Join(workerDir, tempRecordName), []byte(dir.path), 0o600), dir.linkControlFile())
	}
	return nil, fmt.Errorf("no short directory name is unused in %s; set TMPDIR to another directory", parent)
}

// linkControlFile serves a test binary that is copied here and run with an empty environment, as testscript does:
// it looks for the control file in the directories above itself.
func (d *tempDir) linkControlFile() error {
	link := filepath.Join(d.path, controlFileName)
	return errors.Join(mirror.RemoveAll(link), os.Link(filepath.Join(d.workerDir, controlFileName), link))
}

func (d *tempDir) hasControlFile() bool {
	link, linkErr := os.Lstat(filepath.Join(d.path, controlFileName))
	original, originalErr := os.Lstat(filepath.Join(d.workerDir, controlFileName))
	return linkErr == nil && originalErr == nil && os.SameFile(link, original)
}

// clear removes what tests left in the directory, and undoes their changes to the directory itself.
func (d *tempDir) clear() error {
	info, err := os.Lstat(d.path)
	if err != nil || !info.IsDir() {
		// Only an unconfined test can remove or replace the directory.
		err = errors.Join(mirror.RemoveAll(d.path), os.Mkdir(d.path, 0o700))
	} else if info.Mode().Perm() != 0o700 {
		err = os.Chmod(d.path, 0o700)
	}
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		if entry.Name() != controlFileName {
			err = errors.Join(err, mirror.RemoveAll(filepath.Join(d.path, entry.Name())))
		}
	}
	if err != nil || d.hasControlFile() {
		return err
	}
	return d.linkControlFile()
}

// removeRecordedTempDir removes the tempDir that workerDir records, if any. Once a crashed run's directory is gone,
// anyone may reuse its name, so the control file must prove that the directory is the worker's.
func removeRecordedTempDir(workerDir string) error {
	path, err := os.ReadFile(filepath.Join(workerDir, tempRecordName))
	if dir := (&tempDir{string(path), workerDir}); err == nil && dir.hasControlFile() {
		return mirror.RemoveAll(dir.path)
	}
	return nil
}
