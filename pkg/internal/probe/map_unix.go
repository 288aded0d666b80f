//go:build go1.21 && unix

package probe

import (
	"syscall"
	"unsafe"
)

// Map maps a control file of Size bytes.
func Map(path string) (*Shared, error) {
	fd, err := syscall.Open(path, syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = syscall.Close(fd) }()
	memory, err := syscall.Mmap(fd, 0, Size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return (*Shared)(unsafe.Pointer(&memory[0])), nil
}

// Unmap undoes Map.
func Unmap(s *Shared) error {
	return syscall.Munmap(unsafe.Slice((*byte)(unsafe.Pointer(s)), Size))
}
