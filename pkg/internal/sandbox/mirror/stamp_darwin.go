package mirror

import (
	"io/fs"
	"syscall"
)

func getChangeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }
