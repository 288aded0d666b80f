//go:build go1.21

package probe

// Subtest identifies one call of a test, subtest, suite method or test helper, so that a hang in it is
// measured against its own steps and not against those of a long table.
type Subtest struct {
	// Name is a hash, and is 0 outside any subtest or once subtests overlap. Call differs for each call.
	Name, Call uint32
	StartSteps uint64
}

// SubtestSteps is the largest step count that a trace saw for a name.
type SubtestSteps struct {
	Name  uint32
	Steps uint64
}

const (
	subtestSlots = 1 << 14
	unknownSteps = 1 << 48
)

var (
	callCount           uint32
	areSubtestsParallel bool
)

// Frame is what the opening of a test function passes to its deferred call.
type Frame struct {
	subtest, parent Subtest
	boundaries      uint32
	// isTestRoot is set if package testing made the call. depth is that of a suite method in runningTests.
	isTestRoot bool
	depth      int
}

// beginSteps takes a hash to continue with name.
//
//go:norace
func beginSteps(hash uint64, name string) (f Frame) {
	s := shared
	if !isLeader || !tracing && s.Activation == 0 {
		return f
	}
	callCount, hash = callCount+1, hashText(hash, name)
	f.parent, f.subtest, f.boundaries = s.Subtest, Subtest{uint32(hash^hash>>32) | 1<<31, callCount, s.Steps}, s.Boundaries
	if !areSubtestsParallel {
		s.Subtest = f.subtest
	}
	return f
}

//go:norace
func endSteps(f Frame) {
	s := shared
	if f.subtest.Name == 0 {
		return
	}
	if slot := &s.SubtestSteps[f.subtest.Name%subtestSlots]; tracing {
		steps := s.Steps - f.subtest.StartSteps
		if s.Boundaries != f.boundaries { // Another test has restarted the count.
			steps = unknownSteps
		}
		*slot = SubtestSteps{f.subtest.Name, max(slot.Steps, min(steps, unknownSteps))}
	}
	if s.Subtest == f.subtest {
		s.Subtest = f.parent
	} else {
		s.Subtest, areSubtestsParallel = Subtest{}, true
	}
}

// TakeSubtestSteps returns the steps of an exited process's subtests by name, and clears them for the next.
// Of names that share a slot it has one, with the largest count.
func (s *Shared) TakeSubtestSteps() map[uint32]uint64 {
	steps := map[uint32]uint64{}
	for i, slot := range s.SubtestSteps[:] {
		if slot.Name != 0 {
			steps[slot.Name], s.SubtestSteps[i] = slot.Steps, SubtestSteps{}
		}
	}
	return steps
}
