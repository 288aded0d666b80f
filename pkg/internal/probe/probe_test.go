package probe

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
)

const key = 3<<SlotBits | 1

func mapControlFile(t *testing.T, path string) *Shared {
	t.Helper()
	if err := os.WriteFile(path, nil, 0o600); err != nil || os.Truncate(path, int64(Size)) != nil {
		t.Fatal(err)
	}
	s, err := Map(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := Unmap(s); err != nil {
			t.Error(err)
		}
	})
	return s
}

// connect gives the probe new shared memory, as a process that has just started has.
func connect(t *testing.T, activeKey uint32, isTracing bool) *Shared {
	t.Helper()
	s := mapControlFile(t, filepath.Join(t.TempDir(), ControlFile))
	s.Header, s.Base[3] = Header{Activation: 1, Tracing: isTracing, CurrentTest: Outside, EnteredMark: CountFirstEntry}, 10
	copy(s.Activations[1:], []uint32{1, 1, activeKey, 7})
	activeKeys, isSwitched = [ActiveSlots]uint32{}, [FunctionKeys]bool{}
	useShared(s)
	return s
}

func TestSwitchesComputeTheOriginalOrTheMutant(t *testing.T) {
	and := func(a, b bool, right func() bool) bool {
		return Is(key) != (Left(key, true, Skips(key+DropLeft) || a, right) && Right(key, true, Skips(key+DropRight) || b))
	}
	always := func(value bool) func() bool { return func() bool { return value } }
	const same, differs, unknown = Covered, Covered | Differs, Covered | Unknown
	for i, c := range []struct {
		compute           func() any
		slot              uint32
		original, mutated any
		seen              int32
	}{
		{func() any { return Add(key, 7, 2) }, 0, 9, 5, differs},
		{func() any { return Subtract(key, 7, 0) }, 0, 7, 7, same},
		{func() any { return Multiply(key, 7, 2) }, 0, 14, 3, differs},
		{func() any { return Multiply(key, 7.0, 0) }, 0, 0.0, math.Inf(1), differs},
		{func() any { return Divide(key, 7, 2) }, 0, 3, 14, differs},
		{func() any { return Divide(key, 7.0, 0) }, 0, math.Inf(1), 0.0, differs},
		{func() any { return Remainder(key, 7, 2) }, 0, 1, 14, differs},
		{func() any { return Negate(key, 0) }, 0, 0, 0, same},
		{func() any { return math.Signbit(Negate(key, 0.0)) }, 0, true, false, differs},
		{func() any { return [4]int{And(key, 6, 3), Or(key, 6, 3), Xor(key, 6, 3), AndNot(key, 6, 3)} }, 0, [4]int{2, 7, 5, 4}, [4]int{7, 2, 2, 2}, differs},
		{func() any { return [2]int{ShiftLeft(key, 8, 2), ShiftRight(key, 8, 2)} }, 0, [2]int{32, 2}, [2]int{2, 32}, differs},
		{func() any {
			return fmt.Sprint(Less(key, 1, 1), LessEqual(key, 1, 1), Greater(key, 1, 1), GreaterEqual(key, 1, 1))
		}, Boundary, "false true false true", "true false true false", differs},
		{func() any {
			return fmt.Sprint(Less(key, 1, 2), LessEqual(key, 1, 2), Greater(key, 1, 2), GreaterEqual(key, 1, 2))
		}, Boundary, "true true false false", "true true false false", same},
		{func() any {
			return fmt.Sprint(Less(key, 1, 1), LessEqual(key, 1, 1), Greater(key, 1, 1), GreaterEqual(key, 1, 1))
		}, Negation, "false true false true", "true false true false", differs},
		{func() any { return Less(key, math.NaN(), 1) }, Negation, false, false, same},
		{func() any { return Pick(key, "a", "b") }, 0, "a", "b", differs},
		{func() any { return PickWhen(key, 1, 2, 0, true, true) }, 0, 1, 2, same},
		{func() any { return MayChange(key) }, 0, false, true, unknown},
		{func() any { return WhenSafe(key, always(true)) }, 0, false, true, differs},
		{func() any { return WhenSafe(key, always(false)) }, 0, false, true, same},
		{func() any { return WhenSafe(key, func() bool { panic("nil") }) }, 0, false, true, unknown},
		{func() any { return Skips(key) || Yields(key, true, true) }, 0, true, true, same},
		{func() any { return Skips(key) || Yields(key, false, true) }, 0, false, true, differs},
		{func() any { return Skips(key) }, 0, false, true, pending},
		{func() any { return and(true, true, nil) }, Swap, true, true, same},
		{func() any { return and(true, false, nil) }, Swap, false, true, differs},
		{func() any { return and(false, true, always(true)) }, Swap, false, true, differs},
		{func() any { return and(false, false, always(false)) }, DropLeft, false, false, same},
		{func() any { return and(false, true, nil) }, DropLeft, false, true, unknown},
		{func() any { return and(true, false, nil) }, DropRight, false, true, differs},
	} {
		for activeKey, isTracing := range map[uint32]bool{key + 5: false, 0: true, key + c.slot: false} {
			s, expected, seen := connect(t, activeKey, isTracing), c.original, int32(0)
			if activeKey == key+c.slot {
				expected = c.mutated
			} else if isTracing {
				seen = c.seen
			}
			actual, wasHit := c.compute(), s.Hit[GetSlot(activeKey)] == 1
			if actual != expected || wasHit != (activeKey == key+c.slot) || s.Cells[11+c.slot] != seen {
				t.Errorf("case %d, active %d, tracing %t: actual %v, hit %t, cell %d", i, activeKey, isTracing, actual, wasHit, s.Cells[11+c.slot])
			}
		}
	}
}
