//go:build !linux || !amd64

package process

import "time"

// inspector finds no proof on this platform, so only the limits stop a hang.
type inspector struct{}

func newInspector(*child, *watch) *inspector { return &inspector{} }

func (*inspector) proveHang(usage, time.Duration) bool { return false }

func (*inspector) getSuspendedTime() time.Duration { return 0 }

func (*inspector) resumeThreads() {}
