package main

import "golang.org/x/sys/unix"

// hasLandlock reports whether the kernel has a version of Landlock that the sandbox uses.
func hasLandlock() bool {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= 2
}
