//go:build unix

package process

import (
	"bytes"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// status is what the system says of a live process.
type status struct {
	parent, group int
	// started orders processes by age. Its unit is the system's own.
	started int64
}

// foreignSet caches the processes that belong to no tree of ours, which saves reading about them again.
type foreignSet struct {
	isForeign map[int]bool
	taken     time.Time
}

// foreignSetLifetime is short enough that no process id in a foreignSet is given out again.
const foreignSetLifetime = time.Second

// tree is a process with all that it started.
type tree struct {
	// root leads the tree's process group; 0 when the tree is known only by its mark.
	root int
	// mark is in the environment of every member that has not cleared it.
	mark []byte
	// since is when the process that owns the tree started. Nothing older is a member, whatever else it looks like.
	since int64
	// scoped is set when the calling thread may signal members and nothing else.
	scoped     bool
	foreignSet *foreignSet

	members map[int]bool
	sampler
}

// search finds the live members, those that left the process group too.
func (t *tree) search() {
	if time.Since(t.foreignSet.taken) > foreignSetLifetime {
		*t.foreignSet = foreignSet{isForeign: map[int]bool{os.Getpid(): true}, taken: time.Now()}
	}
	members, others := map[int]bool{}, map[int]status{}
	for _, pid := range listProcessIDs() {
		// A scoped thread can signal only members, and asking is one system call where a status takes three.
		if pid != t.root && (t.foreignSet.isForeign[pid] || t.scoped && unix.Kill(pid, 0) != nil) {
			continue
		}
		switch process, alive := readStatus(pid); {
		case !alive:
		case process.started < t.since:
			t.foreignSet.isForeign[pid] = true
		case t.isMember(pid, process):
			members[pid] = true
		default:
			others[pid] = process
		}
	}
	for grew := true; grew; {
		grew = false
		for pid, process := range others {
			if members[process.parent] {
				members[pid], grew = true, true
				delete(others, pid)
			}
		}
	}
	for pid := range others {
		t.foreignSet.isForeign[pid] = true
	}
	t.members = members
}

func (t *tree) isMember(pid int, process status) bool {
	return t.scoped || t.members[pid] || t.root != 0 && (pid == t.root || process.group == t.root) || bytes.Contains(readEnvironment(pid), t.mark)
}

// end kills the members, and waits a moment for them to be gone, with their ports and locks.
func (t *tree) end() {
	deadline := time.Now().Add(time.Second)
	for t.search(); len(t.members) > 0 && time.Now().Before(deadline); t.search() {
		if t.root != 0 {
			_ = unix.Kill(-t.root, unix.SIGKILL)
		}
		for pid := range t.members {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
		time.Sleep(200 * time.Microsecond)
	}
}
