//go:build unix

package testexec

import "golang.org/x/sys/unix"

func hasWriteAccess(path string) bool { return unix.Access(path, unix.W_OK) == nil }
