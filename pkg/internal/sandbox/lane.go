package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/process"
)

// lane is a scratch directory that one run holds. Its path is the same from run to run, because Go's
// build cache is keyed on it.
type lane struct {
	dir  string
	lock *os.File
}

const (
	lockName = "thresh.lock"
	// maxLanes is more runs than one machine can serve in one checkout.
	maxLanes = 256
)

var laneName = regexp.MustCompile(`^thresh-[0-9a-f]{8}$`)

// takeLane clears the lanes of runs that died, and takes the first free one of root.
func takeLane(temp, root string) (*lane, error) {
	entries, _ := os.ReadDir(temp) // A temporary directory need not be listable.
	for _, entry := range entries {
		if laneName.MatchString(entry.Name()) {
			if abandoned := lockLane(filepath.Join(temp, entry.Name()), 0); abandoned != nil {
				process.EndOrphans(abandoned.dir)
				_ = abandoned.release() // What cannot be removed keeps its lane out of use.
			}
		}
	}
	for n := range maxLanes {
		dir := getLaneDir(temp, root, n)
		err := os.Mkdir(dir, 0o700)
		if errors.Is(err, fs.ErrExist) && isPrivate(dir) && os.Remove(dir) == nil {
			err = os.Mkdir(dir, 0o700) // It was empty: its run died before it could lock it.
		}
		if err == nil {
			if l := lockLane(dir, os.O_CREATE); l != nil {
				return l, nil
			}
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("none of %d directories in %s could be locked", maxLanes, temp)
}

func getLaneDir(temp, root string, n int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", os.Getuid(), n, root))
	return filepath.Join(temp, fmt.Sprintf("thresh-%x", sum[:4]))
}

// lockLane returns nil unless dir is this user's own, and no live run holds it.
func lockLane(dir string, flags int) *lane {
	if !isPrivate(dir) {
		return nil
	}
	path := filepath.Join(dir, lockName)
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0o600)
	if err != nil {
		return nil
	}
	if tryLock(file) {
		// The last holder may have removed the file between the open and the lock.
		locked, lockedErr := file.Stat()
		current, currentErr := os.Stat(path)
		if lockedErr == nil && currentErr == nil && os.SameFile(locked, current) {
			return &lane{dir, file}
		}
	}
	_ = file.Close()
	return nil
}

// release removes the lane. The lock goes last, so that the next run finishes a removal that was cut short.
func (l *lane) release() error {
	entries, err := os.ReadDir(l.dir)
	var removals errgroup.Group
	for _, entry := range entries {
		if entry.Name() != lockName {
			path := filepath.Join(l.dir, entry.Name())
			removals.Go(func() error { return errors.Join(removeRecordedTempDir(path), mirror.RemoveAll(path)) })
		}
	}
	if err = errors.Join(err, removals.Wait()); err != nil {
		return errors.Join(err, l.lock.Close())
	}
	err = removeLock(l.lock)
	_ = os.Remove(l.dir) // Another run may have moved in already.
	return err
}
