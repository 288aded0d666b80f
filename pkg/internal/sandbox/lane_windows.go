package sandbox

import (
	"os"

	"golang.org/x/sys/windows"
)

// isPrivate trusts the temporary directory, which on Windows is the user's own.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}

func tryLock(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped)) == nil
}

func removeLock(file *os.File) error {
	err := file.Close()
	_ = os.Remove(file.Name()) // It fails only if another run has opened it, and that run clears the lane.
	return err
}
