//go:build go1.21 && linux && amd64 && threshprobe

package probe

import "unsafe"

//go:linkname maxProcs runtime.gomaxprocs
var maxProcs int32

// A test may change GOMAXPROCS, so thresh reads the runtime's own variable. This runs after hooks.go has attached.
func init() {
	if isLeader {
		shared.MaxProcsAddress = uint64(uintptr(unsafe.Pointer(&maxProcs)))
	}
}
