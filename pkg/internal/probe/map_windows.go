//go:build go1.21

package probe

import (
	"os"
	"syscall"
	"unsafe"
)

// Map maps a control file of Size bytes.
func Map(path string) (*Shared, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	mapping, err := syscall.CreateFileMapping(syscall.Handle(file.Fd()), nil, syscall.PAGE_READWRITE, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = syscall.CloseHandle(mapping) }()
	address, err := syscall.MapViewOfFile(mapping, syscall.FILE_MAP_WRITE, 0, 0, uintptr(Size))
	if err != nil {
		return nil, err
	}
	return *(**Shared)(unsafe.Pointer(&address)), nil
}

// Unmap undoes Map.
func Unmap(s *Shared) error { return syscall.UnmapViewOfFile(uintptr(unsafe.Pointer(s))) }
