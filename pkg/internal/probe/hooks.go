//go:build go1.21 && threshprobe

package probe

import _ "unsafe" // For go:linkname.

type testLogger interface {
	Getenv(name string)
	Stat(path string)
	Open(path string)
	Chdir(path string)
}

//go:linkname setTestLogger internal/testlog.SetLogger
func setTestLogger(testLogger)

func init() {
	if Attach(); isLeader {
		setTestLogger(eventLogger{})
	}
}
