//go:build go1.21

// Package probe is compiled into the tests that thresh runs. It activates mutants and records what
// the tests do, in memory shared with thresh, so that nothing is lost to a crash or a child process.
//
// It imports only the standard library. Each file's go1.21 constraint admits generics in older modules.
package probe

import (
	"sync/atomic"
	"unsafe"
)

// Sizes of the shared tables.
const (
	// FunctionKeys is the number of function keys. Functions that share a key count as one, which is only slower.
	FunctionKeys = 1 << 16
	MaxPackages  = 1 << (32 - SlotBits)
	// SlotBits of a switch's key number it within its package; the rest number the package.
	SlotBits = 18
	MaxTests = 1 << 16
	MaxCells = 1 << 22
	// ActiveSlots is the size of the hash table of active mutants.
	ActiveSlots     = 1 << 10
	MaxScriptSteps  = 1 << 17
	activationWords = 1 << 22
	logWords        = 1 << 24
	eventBytes      = 1 << 24
)

// BuildTag selects the files that only a test binary compiles. The instrumenter removes it from them.
const BuildTag = "threshprobe"

// ControlFile is the shared file's name. The probe looks for it in the directories above its executable,
// because a test may clear the environment.
const ControlFile = "thresh.control"

// Owners of the time that belongs to no single test.
const (
	Outside  = -1 // initialization, TestMain, benchmarks
	Parallel = -2 // several parallel tests at once
)

// What the trace saw at a switch: the low bits of its cell.
const (
	Covered = 1 << iota
	// Unknown: the mutant may have computed something else.
	Unknown
	// Differs: the mutant would have computed something else.
	Differs
	// pending counts evaluations that began and have not ended, which is how a panic shows.
	pending
)

// Values of Header.EnteredMark.
const (
	// CountFirstEntry counts a step only when a function is first entered, which keeps parallel tests fast.
	CountFirstEntry = 1
	CountEveryStep  = 2
)

// Header is what thresh sets before a run and reads after it.
type Header struct {
	// Activation is the index in Activations of the mutants that are active, or 0.
	Activation uint32
	Tracing    bool
	// RecordsInputs adds reads of files and of the environment to the events.
	RecordsInputs bool
	// EndsEarly lets the probe end a test that has failed. The race detector would report the polling.
	EndsEarly bool
	// RelaxesCollection makes garbage collection less frequent while the heap is small. UsesHugePages takes a millisecond to set up.
	RelaxesCollection, UsesHugePages bool
	CellCount                        uint32
	// ScriptLength is 0 unless the process runs Script in place of its tests.
	ScriptLength uint32
	// ChecksState ends a script as soon as a mutant has changed the package-level state.
	ChecksState bool

	// ScriptIndex is the step in progress, and Phase what it is doing.
	ScriptIndex, Phase uint32
	HasRunMutant       bool
	Subtest            Subtest
	// Boundaries counts tests begun and ended; CurrentTest is the test running now, Outside or Parallel.
	Boundaries              uint32
	CurrentTest             int32
	OpenTestCount           int32
	ProcessCount            uint32
	Lock                    uint32
	LogLength, EventsLength uint32
	// MaxProcsAddress is the address of runtime.gomaxprocs in the first process, or 0.
	MaxProcsAddress uint64
	// IsTruncated is set when an event did not fit.
	IsTruncated bool
	// EnteredMark is the value in Entered that makes Note do nothing.
	EnteredMark uint8
	_           [64]byte // Steps is written often, so it has a cache line of its own.
	Steps       uint64
	_           [64]byte
}

// Shared is the layout of the control file. It is sparse: a run touches a few pages.
type Shared struct {
	Header
	// Hit says, by slot, which active mutants have run since the last log entry.
	Hit     [ActiveSlots]uint8
	Entered [FunctionKeys]uint8
	Skipped [MaxTests]bool
	// Base is the first cell of each package.
	Base [MaxPackages]uint32
	// Activations holds records of: mutant count, function count, mutant keys, function keys.
	Activations  [activationWords]uint32
	Script       [MaxScriptSteps]Step
	Cells        [MaxCells]int32
	Log          [logWords]uint32
	Events       [eventBytes]byte
	Recording    Recording
	SubtestSteps [subtestSlots]SubtestSteps
}

// Size is the control file's length.
const Size = int(unsafe.Sizeof(Shared{}))

// GetSlot returns the position of a mutant in the hash table. Of two active mutants with one slot, only the last runs.
func GetSlot(key uint32) uint32 { return (key + key>>SlotBits) % ActiveSlots }

// Words of a log entry's head. Function keys follow, then cells as index<<CellShift | bits.
// Without tracing, the cells are the slots that were hit.
const (
	EntryOwner = iota
	EntryBoundary
	EntrySubject
	EntrySteps
	EntryMicroseconds
	EntryEventsEnd
	EntryFunctionCount
	EntryCellCount
	EntryHead
)

// CellShift makes room for Covered, Unknown and Differs.
const CellShift = 3

// The boundaries that end a log entry. The subject is a test, or for StepEnded a step of the script.
const (
	TestBegan = iota
	TestPassed
	TestFailed
	TestSkipped
	StepEnded
	ProcessExited
)

// Drain moves what has been noted since the last call into a log entry. When the log is nearly full it
// leaves the notes in place for the entry that thresh makes after the exit.
//
//go:norace
func (s *Shared) Drain(boundary uint32, subject int32, microseconds uint32) {
	room := EntryHead + FunctionKeys + ActiveSlots + s.CellCount
	if boundary != ProcessExited && s.LogLength+2*room > logWords {
		return
	}
	log := s.Log[s.LogLength:]
	functionsEnd := drainFlags(s.Entered[:], log, EntryHead, 0, 0)
	end := drainFlags(s.Hit[:], log, functionsEnd, CellShift, Covered)
	for i := range s.Cells[:s.CellCount] {
		if s.Cells[i] == 0 {
			continue
		}
		bits := atomic.SwapInt32(&s.Cells[i], 0)
		if bits&^(pending-1) != 0 {
			bits = bits&(pending-1) | Covered | Unknown
		}
		log[end] = uint32(i)<<CellShift | uint32(bits)
		end++
	}
	log[EntryOwner], log[EntryBoundary], log[EntrySubject] = uint32(s.CurrentTest), boundary, uint32(subject)
	log[EntrySteps], log[EntryMicroseconds], log[EntryEventsEnd] = uint32(min(s.Steps, 1<<32-1)), microseconds, s.EventsLength
	log[EntryFunctionCount], log[EntryCellCount] = functionsEnd-EntryHead, end-functionsEnd
	s.LogLength += end
}

// drainFlags clears flags, appends the index of each that was set to log[:length], and returns the new length.
//
//go:norace
func drainFlags(flags []uint8, log []uint32, length, shift, bits uint32) uint32 {
	for i, word := range unsafe.Slice((*uint64)(unsafe.Pointer(&flags[0])), len(flags)/8) {
		for index := i * 8; word != 0 && index < i*8+8; index++ {
			if flags[index] != 0 {
				flags[index], log[length] = 0, uint32(index)<<shift|bits
				length++
			}
		}
	}
	return length
}

// Seal ends the log of a process that has exited, and leaves the notes clear for the next process.
// The tests could write to this memory, so no length in it is trusted.
func (s *Shared) Seal() (log []uint32, events []byte) {
	s.CellCount, s.EventsLength = min(s.CellCount, MaxCells), min(s.EventsLength, eventBytes)
	s.LogLength = min(s.LogLength, logWords-EntryHead-FunctionKeys-ActiveSlots-s.CellCount)
	s.Drain(ProcessExited, Outside, 0)
	return s.Log[:s.LogLength], s.Events[:s.EventsLength]
}
