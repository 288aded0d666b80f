//go:build go1.21 && unix && threshprobe

package probe

import (
	"runtime"
	"strconv"
	"syscall"
	_ "unsafe" // For go:linkname.
)

// Package net makes its system calls through these variables. They are nil if it is not linked.
var (
	//go:linkname connectFunc net.connectFunc
	connectFunc func(int, syscall.Sockaddr) error
	//go:linkname listenFunc net.listenFunc
	listenFunc func(int, int) error
)

func init() {
	if !isLeader || !shared.RecordsInputs || connectFunc == nil {
		return
	}
	connect, listen := connectFunc, listenFunc
	connectFunc = func(fd int, address syscall.Sockaddr) error {
		err := connect(fd, address)
		if name, isLoopback := describeAddress(address); mayHavePeer(fd, isLoopback, err) {
			logEvent(Connect, name)
		}
		return err
	}
	listenFunc = func(fd, backlog int) error {
		address, _ := syscall.Getsockname(fd)
		name, _ := describeAddress(address)
		logEvent(Listen, name)
		return listen(fd, backlog)
	}
}

// mayHavePeer is false for a connection that was refused, which tests of error paths make on purpose.
func mayHavePeer(fd int, isLoopback bool, connectErr error) bool {
	if connectErr != syscall.EINPROGRESS {
		return connectErr == nil
	}
	_, err := syscall.Getpeername(fd) // Linux completes a loopback connection within connect.
	return err == nil || !isLoopback || runtime.GOOS != "linux"
}

// describeAddress returns a port, or the path of a Unix socket.
func describeAddress(address syscall.Sockaddr) (name string, isLoopback bool) {
	switch address := address.(type) {
	case *syscall.SockaddrInet4:
		return strconv.Itoa(address.Port), address.Addr[0] == 127
	case *syscall.SockaddrInet6:
		return strconv.Itoa(address.Port), address.Addr == [16]byte{15: 1}
	case *syscall.SockaddrUnix:
		return address.Name, false
	}
	return "", false
}
