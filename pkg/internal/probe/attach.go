//go:build go1.21

package probe

import (
	"os"
	"time"
)

// The process's own state.
var (
	shared  *Shared
	tracing bool
	// isLeader is false in a child process, which neither selects tests nor logs events.
	isLeader bool
	// activeKeys holds the active mutants by slot, and isSwitched the functions that contain them.
	activeKeys [ActiveSlots]uint32
	isSwitched [FunctionKeys]bool
	// wasHit is set whenever an active mutant runs.
	wasHit bool
)

// ControlVariable names the control file for a test binary that was copied elsewhere.
const ControlVariable = "THRESH_CONTROL"

// Detached is printed by a process that cannot tell which mutant to run.
const Detached = "thresh probe: cannot map the control file"

// Attach connects to thresh. Only the copy of this package that is compiled into tests calls it.
func Attach() {
	path, _ := os.Executable()
	for i := len(path) - 1; i >= 0 && shared == nil; i-- {
		if os.IsPathSeparator(path[i]) {
			shared, _ = Map(path[:i+1] + ControlFile)
		}
	}
	if shared == nil {
		shared, _ = Map(os.Getenv(ControlVariable))
	}
	if shared == nil {
		os.Stderr.WriteString(Detached + "\n")
		os.Exit(1)
	}
	useShared(shared)
}

func useShared(s *Shared) {
	shared, tracing = s, s.Tracing
	s.ProcessCount++
	isLeader = s.ProcessCount == 1
	recordsValues = tracing && isLeader && s.RecordsInputs
	if isLeader && s.UsesHugePages {
		reserveHugePages()
	}
	if isLeader && s.RelaxesCollection {
		relaxCollection()
	}
	lastBoundary = time.Now()
	setActive(s.Activation, true)
}

// setActive activates or deactivates the mutants of a record in Activations.
//
//go:norace
func setActive(activation uint32, isActive bool) {
	if activation == 0 {
		return
	}
	record := shared.Activations[activation:]
	keys, functions := record[2:][:record[0]], record[2+record[0]:][:record[1]]
	for _, key := range keys {
		activeKeys[GetSlot(key)] = 0
		if isActive {
			activeKeys[GetSlot(key)] = key
		}
	}
	for _, key := range functions {
		isSwitched[key] = isActive
	}
}
