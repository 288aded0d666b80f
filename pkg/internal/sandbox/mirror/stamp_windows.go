package mirror

import (
	"io/fs"
	"syscall"
)

// getChangeTime is the creation time here, which at least tells one file from another.
func getChangeTime(info fs.FileInfo) int64 {
	return info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()
}
