package process

import (
	"bytes"
	"regexp"
)

const (
	// fullDisk is too little room for any test to be trusted.
	fullDisk = 1 << 20
	// tightDisk is little enough to believe a test that found the disk full, and has since removed its files.
	tightDisk = 512 << 20
)

var cannotFork = regexp.MustCompile(`fork/exec [^\n]*: (resource temporarily unavailable|cannot allocate memory)`)

// describeHostFailure says why a failure is not the command's own, or returns "".
func describeHostFailure(killed bool, output []byte, freeDisk uint64) string {
	says := func(text string) bool { return bytes.Contains(output, []byte(text)) }
	switch {
	case killed:
		return "the process was killed from outside, perhaps for lack of memory"
	case freeDisk < fullDisk, freeDisk < tightDisk && (says("no space left on device") || says("not enough space on the disk")):
		return "the disk that holds the temp folder is full"
	case cannotFork.Match(output), says("runtime: failed to create new OS thread"):
		return "the host could not start another process or thread"
	}
	return ""
}
