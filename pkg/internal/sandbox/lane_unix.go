//go:build unix

package sandbox

import (
	"errors"
	"os"
	"syscall"
)

func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && info.Mode().Perm()&0o077 == 0 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func removeLock(file *os.File) error { return errors.Join(os.Remove(file.Name()), file.Close()) }
