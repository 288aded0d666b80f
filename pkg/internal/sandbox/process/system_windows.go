package process

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

// CanConfine reports whether the kernel can limit where commands write.
func CanConfine() bool { return false }

func kernel32(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("kernel32.dll").NewProc(name)
}

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _            uint32
	_, availablePhysical uint64
	_                    [5]uint64
}

// AvailableMemory returns the bytes that new processes can take without swapping.
func AvailableMemory() int64 {
	status := memoryStatus{length: uint32(unsafe.Sizeof(memoryStatus{}))}
	if ok, _, _ := kernel32("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return math.MaxInt64
	}
	return int64(status.availablePhysical)
}

func getFreeDisk(dir string) (free uint64) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return tightDisk
	}
	return free
}
