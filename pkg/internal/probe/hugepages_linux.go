//go:build go1.21

package probe

import (
	"runtime"
	"syscall"
)

// reserveHugePages backs the part of the heap that tests use next with huge pages, which spares thousands of page faults.
func reserveHugePages() {
	const reservedBytes = 20 << 20
	_ = syscall.Madvise(make([]byte, reservedBytes), syscall.MADV_HUGEPAGE) // A refusal costs only time.
	runtime.GC()
}
