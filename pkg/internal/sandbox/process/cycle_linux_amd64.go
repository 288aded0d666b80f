package process

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// checkInterval bounds how long a search slows its thread after another thread has woken, and may wait for it.
	checkInterval = 5 * time.Millisecond
	// comparisonCount allows for the CPU number, which the kernel writes to a C thread's memory when the thread migrates.
	comparisonCount = 3
	// hashCostPerByte is the approximate CPU time of hashMemory.
	hashCostPerByte = time.Nanosecond
)

// A cycleSearch single-steps a thread until its registers and the process's memory repeat. The instructions between
// the two states depend on nothing else, so the thread repeats them until another thread writes to memory.
type cycleSearch struct {
	*tracee
	// stepLimit bounds the length of a cycle.
	stepLimit int
	// isUndisturbed reports whether no other thread has run since the search began.
	isUndisturbed func() bool

	mappings []mapping
	// checkedAddresses holds the instructions that are known to be deterministic.
	checkedAddresses map[uint64]bool
	registers        unix.PtraceRegs
	cost             time.Duration
	checkedAt        time.Time
}

// A localState is the part of a thread's state that is cheap to compare.
type localState struct {
	registers      unix.PtraceRegs
	floatRegisters [512]byte
	stack          [512]byte
}

func (s *cycleSearch) findCycle() bool {
	s.mappings, s.checkedAddresses, s.checkedAt = readMappings(s.pid), map[uint64]bool{}, time.Now()
	// The probe's control file is one shared mapping. Another process could end the loop through a second.
	if first := slices.IndexFunc(s.mappings, isSharedMapping); slices.ContainsFunc(s.mappings[first+1:], isSharedMapping) {
		return false
	}
	// A thread that was stopped in a system call would restart it.
	if unix.PtraceGetRegs(s.id, &s.registers) != nil || int64(s.registers.Orig_rax) >= 0 {
		return false
	}
	start, ok := s.readLocalState()
	if !ok || !s.stepUntil(start) { // Most loops fail here, before any memory is hashed.
		return false
	}
	before, ok := s.hashMemory()
	for count := 0; ok && count < comparisonCount && s.stepUntil(start); count++ {
		var after uint64
		if after, ok = s.hashMemory(); ok && after == before {
			return s.isUndisturbed()
		}
		before = after
	}
	return false
}

func isSharedMapping(m mapping) bool { return m.isShared }

func (s *cycleSearch) hashMemory() (digest uint64, ok bool) {
	digest, byteCount, ok := hashMemory(s.pid, s.mappings)
	s.cost += time.Duration(byteCount) * hashCostPerByte
	return digest, ok
}

func (s *cycleSearch) readLocalState() (state localState, ok bool) {
	state.registers = normalizeRegisters(s.registers)
	readMemory(s.pid, s.registers.Rsp, state.stack[:]) // The digest of memory covers whatever this misses.
	ok = s.readFloatRegisters(&state.floatRegisters)
	return state, ok
}

// normalizeRegisters clears what the tracing itself changes.
func normalizeRegisters(registers unix.PtraceRegs) unix.PtraceRegs {
	const trapFlag, resumeFlag = 1 << 8, 1 << 16
	registers.Orig_rax, registers.Eflags = 0, registers.Eflags&^(trapFlag|resumeFlag)
	return registers
}

// stepUntil reports whether the thread returns to expected within stepLimit deterministic instructions.
func (s *cycleSearch) stepUntil(expected localState) bool {
	for range s.stepLimit {
		s.cost += stepCost
		if !s.canStep(s.registers.Rip) || !s.executeInstruction() || unix.PtraceGetRegs(s.id, &s.registers) != nil {
			return false
		}
		if normalizeRegisters(s.registers) == expected.registers {
			if actual, ok := s.readLocalState(); ok && actual == expected {
				return true
			}
		}
		if time.Since(s.checkedAt) > checkInterval {
			if !s.isUndisturbed() {
				return false
			}
			s.checkedAt = time.Now()
		}
	}
	return false
}

// canStep refuses code that no file holds, which includes the vDSO and so every reading of the clock.
func (s *cycleSearch) canStep(address uint64) bool {
	if !s.checkedAddresses[address] {
		var code [15]byte
		isInFile := slices.ContainsFunc(s.mappings, func(m mapping) bool { return m.isFile && m.start <= address && address < m.end })
		s.checkedAddresses[address] = isInFile && isDeterministic(code[:readMemory(s.pid, address, code[:])])
	}
	return s.checkedAddresses[address]
}

// isDeterministic reports whether the instruction that starts code depends only on registers and memory.
func isDeterministic(code []byte) bool {
	const rexMask, rexPrefix, twoByteEscape = 0xf0, 0x40, 0x0f
	legacyPrefixes := []byte{0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3}
	for len(code) > 0 && (code[0]&rexMask == rexPrefix || slices.Contains(legacyPrefixes, code[0])) {
		code = code[1:]
	}
	if len(code) < 2 {
		return false
	}
	if code[0] == twoByteEscape {
		// RDTSCP and its group, SYSCALL, RDTSC, RDPMC, SYSENTER, CPUID, RDRAND and its group.
		return !slices.Contains([]byte{0x01, 0x05, 0x31, 0x33, 0x34, 0xa2, 0xc7}, code[1])
	}
	// PUSHF and POPF, which would keep the trap flag set after detaching, and the software interrupts.
	return !slices.Contains([]byte{0x9c, 0x9d, 0xcc, 0xcd, 0xf1}, code[0])
}
