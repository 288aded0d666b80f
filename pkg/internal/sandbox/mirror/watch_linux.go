package mirror

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// IN_CLOSE_WRITE stands in for writes through a memory mapping, which raise no event of their own.
const changeEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

// watcher is an inotify instance. The kernel queues an event before the call that caused it returns,
// so a drain after a process has ended sees all that it did.
type watcher struct {
	fd      int
	watched map[int32]*node
	buffer  [16 << 10]byte
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, watched: map[int32]*node{}}
}

func (w *watcher) add(path string, n *node) error {
	mask := uint32(changeEvents)
	if n.source != "" {
		mask |= unix.IN_OPEN
	}
	id, err := unix.InotifyAddWatch(w.fd, path, mask)
	if err == nil {
		w.watched[int32(id)] = n
	}
	return err
}

// fileWatches keeps 64 workers well within the watches that a user may have.
const fileWatches = 500

// addFile watches for new hard links to a file. Its directory hears neither of them nor of writes through them.
func (w *watcher) addFile(path string, n *node) {
	if len(w.watched) >= fileWatches {
		return
	}
	if id, err := unix.InotifyAddWatch(w.fd, path, unix.IN_ATTRIB); err == nil {
		w.watched[int32(id)] = n
	}
}

func (w *watcher) drain(note func(event)) {
	for {
		size, err := unix.Read(w.fd, w.buffer[:])
		if err != nil {
			return
		}
		for rest := w.buffer[:size]; len(rest) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			name := bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00")
			rest = rest[end:]
			switch n := w.watched[id]; {
			case mask&unix.IN_IGNORED != 0:
				delete(w.watched, id)
			case n != nil && !n.mode.IsDir():
				note(event{dir: n.parent, name: n.name})
			default:
				note(event{n, string(name), mask&unix.IN_OPEN != 0})
			}
		}
	}
}

func (w *watcher) close() { _ = unix.Close(w.fd) }

func getChangeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
