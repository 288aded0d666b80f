//go:build go1.21

package probe

import (
	"sync/atomic"
	"unsafe"
)

// Bool stands in for bool, which instrumented code may have shadowed.
type Bool = bool

// True and False stand in for the predeclared names too.
const (
	True  = true
	False = false
)

// NoPeek stands in for nil.
var NoPeek func() bool

// Enter opens every function that has a switched body, and reports whether to run that body.
//
//go:norace
func Enter(key uint16) bool {
	Note(key)
	return tracing || isSwitched[key]
}

// Note opens every other function, and every loop body. It is small so that its callers stay inlinable.
//
//go:norace
func Note(key uint16) {
	if s := shared; s.Entered[key] != s.EnteredMark {
		s.Entered[key] = CountFirstEntry
		s.Steps++
	}
}

// markCell adds bits to a switch's cell. If they are new in a run that records values, it returns their record.
//
//go:norace
func markCell(key uint32, bits int32) *Record {
	c := getCell(key)
	for old := *c; old&bits != bits; old = *c {
		if !atomic.CompareAndSwapInt32(c, old, old|bits) {
			continue
		}
		if recordsValues {
			return appendRecord(key, uint8(bits))
		}
		break
	}
	return nil
}

//go:norace
func getCell(key uint32) *int32 { return &shared.Cells[getCellIndex(key)] }

//go:norace
func getCellIndex(key uint32) uint32 { return shared.Base[key>>SlotBits] + key&(1<<SlotBits-1) }

// beginEvaluation notes an evaluation that the mutant would leave out. One that panics stays pending.
//
//go:norace
func beginEvaluation(key uint32) {
	if c := getCell(key); *c&(Differs|Unknown) == 0 {
		atomic.AddInt32(c, pending)
	}
}

//go:norace
func endEvaluation(key uint32, differs bool) *Record {
	c := getCell(key)
	if *c&(Differs|Unknown) == 0 {
		atomic.AddInt32(c, -pending)
	}
	return recordInfection(key, differs)
}

// recordInfection returns the record of a test's first infection, for the caller to add values to, and otherwise nil.
//
//go:norace
//go:noinline
func recordInfection(key uint32, differs bool) *Record {
	if !isUnrecorded(*getCell(key), differs) {
		return nil
	}
	if differs {
		return markCell(key, Covered|Differs)
	}
	markCell(key, Covered)
	return nil
}

// isUnrecorded reports whether recordInfection would change a cell.
func isUnrecorded(cell int32, differs bool) bool {
	return cell&Covered == 0 || differs && cell&Differs == 0
}

// Is reports whether key is an active mutant.
//
//go:norace
func Is(key uint32) bool {
	if slot := GetSlot(key); activeKeys[slot] == key {
		shared.Hit[slot], wasHit = 1, true
		return true
	}
	return false
}

// Changes is Is for a mutant that does something else whenever it runs.
//
//go:noinline
func Changes(key uint32) bool { return When(key, true) }

// MayChange is Is for a mutant whose effect cannot be foreseen.
//
//go:noinline
func MayChange(key uint32) bool {
	if tracing {
		markCell(key, Covered|Unknown)
	}
	return Is(key)
}

// When is Is for a mutant that does something else exactly when differs holds.
//
//go:noinline
func When(key uint32, differs bool) bool {
	if tracing {
		recordInfection(key, differs)
	}
	return Is(key)
}

// WhenSafe is When for a condition that may panic.
//
//go:noinline
func WhenSafe(key uint32, differs func() bool) bool {
	if tracing && *getCell(key)&(Differs|Unknown) == 0 {
		markCell(key, peekInfection(differs, true))
	}
	return Is(key)
}

// peekInfection evaluates what the original did not, and returns the bits for a cell.
func peekInfection(f func() bool, differsAt bool) (bits int32) {
	bits = Covered | Unknown
	if f == nil {
		return bits
	}
	defer func() { _ = recover() }()
	if f() == differsAt {
		return Covered | Differs
	}
	return Covered
}

// Skips is Is for a mutant that replaces the evaluation that follows, which Yields then reports.
//
//go:noinline
func Skips(key uint32) bool {
	if tracing {
		beginEvaluation(key)
	}
	return Is(key)
}

// Yields passes on a value that the mutant would have replaced.
//
//go:noinline
func Yields[T comparable](key uint32, value, replacement T) T {
	if tracing {
		if r := endEvaluation(key, value != replacement); r != nil {
			r.setValues((*T)(nil), unsafe.Pointer(&value), unsafe.Pointer(&replacement))
		}
	}
	return value
}

// Inverts passes on a value that the mutant would have negated. It follows Skips.
//
//go:noinline
func Inverts(key uint32, value bool) bool { return Yields(key, value, !value) }

// AssignsDifferently reports whether an assignment leaves its target with another value than the mutant does.
//
//go:noinline
func AssignsDifferently[T comparable](key uint32, mutated, original T) bool {
	if recordsValues {
		recordInfection(key, mutated != original).setValues((*T)(nil), unsafe.Pointer(&original), unsafe.Pointer(&mutated))
	}
	return mutated != original
}

// Pick chooses between a constant and its mutant.
//
//go:noinline
func Pick[T any](key uint32, original, mutated T) T {
	if Changes(key) {
		return mutated
	}
	return original
}

// PickWhen is Pick for a constant that is compared with operand, with result, or mutatedResult for the mutant.
//
//go:noinline
func PickWhen[T ordered](key uint32, original, mutated, operand T, result, mutatedResult bool) T {
	differs := result != mutatedResult
	if recordsValues {
		left, right := unsafe.Pointer(&operand), unsafe.Pointer(&original)
		recordInfection(key, differs).setOperands(result, (*T)(nil), left, right)
		if isSearchingClosest(key) {
			recordClosest(key, operand <= original, operand >= original, (*T)(nil), left, right)
		}
	}
	if When(key, differs) {
		return mutated
	}
	return original
}

// The slots of a && or ||, after its first key.
const (
	Swap = iota
	DropLeft
	DropRight
)

// Left takes the left operand of a && (neutral is true) or a || (false). Swapping the operator negates
// both operands and the result. right evaluates the right operand for the trace, where that has no effect.
//
//go:noinline
func Left(key uint32, neutral, value bool, right func() bool) bool {
	if tracing {
		markCell(key+DropRight, Covered)
		bits := int32(Covered)
		if value == neutral {
			beginEvaluation(key + Swap)
		} else if *getCell(key + DropLeft)&Differs == 0 {
			bits = peekInfection(right, neutral)
		}
		endEvaluation(key+DropLeft, false)
		markCell(key+DropLeft, bits)
		markCell(key+Swap, bits)
	}
	return value != Is(key+Swap)
}

// Right takes the right operand.
//
//go:noinline
func Right(key uint32, neutral, value bool) bool {
	if tracing {
		endEvaluation(key+DropRight, value != neutral)
		endEvaluation(key+Swap, value != neutral)
	}
	return value != Is(key+Swap)
}
