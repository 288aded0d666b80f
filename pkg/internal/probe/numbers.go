//go:build go1.21

package probe

import "unsafe"

type (
	integer interface {
		~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
	}
	number interface {
		integer | ~float32 | ~float64
	}
	ordered interface{ number | ~string }
)

// The slots of an ordering comparison, after its first key.
const (
	Boundary = iota
	Negation
)

// Each function below is named for the original operator, and computes its mutant when that is active.
// None is inlined: the compiler's time matters more than the speed of the one function that is switched.

// Less is a < b.
//
//go:noinline
func Less[T ordered](key uint32, a, b T) bool {
	return compare(key, isLess, a <= b, a >= b, (*T)(nil), unsafe.Pointer(&a), unsafe.Pointer(&b))
}

// LessEqual is a <= b.
//
//go:noinline
func LessEqual[T ordered](key uint32, a, b T) bool {
	return compare(key, isLess|isInclusive, a <= b, a >= b, (*T)(nil), unsafe.Pointer(&a), unsafe.Pointer(&b))
}

// Greater is a > b.
//
//go:noinline
func Greater[T ordered](key uint32, a, b T) bool {
	return compare(key, 0, a <= b, a >= b, (*T)(nil), unsafe.Pointer(&a), unsafe.Pointer(&b))
}

// GreaterEqual is a >= b.
//
//go:noinline
func GreaterEqual[T ordered](key uint32, a, b T) bool {
	return compare(key, isInclusive, a <= b, a >= b, (*T)(nil), unsafe.Pointer(&a), unsafe.Pointer(&b))
}

// The bits of an ordering operator.
const (
	isLess = 1 << iota
	isInclusive
)

// compare takes a <= b and a >= b, which are both false for a NaN. left and right point to a and b, and typ is a nil pointer to their type.
//
//go:norace
func compare(key uint32, operator uint8, isAtMost, isAtLeast bool, typ any, left, right unsafe.Pointer) bool {
	inclusive, opposite := isAtLeast, isAtMost
	if operator&isLess != 0 {
		inclusive, opposite = isAtMost, isAtLeast
	}
	original, boundary, negation := inclusive && !opposite, inclusive, opposite
	if operator&isInclusive != 0 {
		original, boundary, negation = boundary, original, opposite && !inclusive
	}
	if tracing {
		if isUnrecorded(*getCell(key + Boundary), boundary != original) || isUnrecorded(*getCell(key + Negation), negation != original) {
			recordInfection(key+Boundary, boundary != original).setOperands(original, typ, left, right)
			recordInfection(key+Negation, negation != original).setOperands(original, typ, left, right)
		}
		if isSearchingClosest(key) {
			recordClosest(key, isAtMost, isAtLeast, typ, left, right)
		}
	}
	switch {
	case Is(key + Boundary):
		return boundary
	case Is(key + Negation):
		return negation
	}
	return original
}

// choose is not inlined, so that each instance of its callers stays small.
//
//go:noinline
func choose[T number](key uint32, original, mutated T) T {
	if tracing {
		// 1/x tells the two zeros of a float apart.
		if r := recordInfection(key, original != mutated || original == 0 && T(1)/2 != 0 && 1/original != 1/mutated); r != nil {
			r.setValues((*T)(nil), unsafe.Pointer(&original), unsafe.Pointer(&mutated))
		}
	}
	if Is(key) {
		return mutated
	}
	return original
}

// YieldsFloat is Yields for a float that the mutant would have replaced with zero, which differs from -0.
//
//go:noinline
func YieldsFloat[T number](key uint32, value, zero T) T {
	if tracing {
		endEvaluation(key, value != zero || 1/value < 0).setValues((*T)(nil), unsafe.Pointer(&value), unsafe.Pointer(&zero))
	}
	return value
}

// Add is a + b.
func Add[T number](key uint32, a, b T) T { return choose(key, a+b, a-b) }

// Subtract is a - b.
func Subtract[T number](key uint32, a, b T) T { return choose(key, a-b, a+b) }

// Negate is -a.
func Negate[T number](key uint32, a T) T { return choose(key, -a, a) }

// Signed is the amount by which a loop's post statement changes counter, which only supplies the type.
func Signed[T number](key uint32, _, amount T) T { return choose(key, amount, -amount) }

// Multiply is a * b.
//
//go:noinline
func Multiply[T number](key uint32, a, b T) T {
	if b == 0 && !Changes(key) {
		return a * b
	}
	if !tracing && !Is(key) {
		return a * b
	}
	return choose(key, a*b, a/b)
}

// Divide is a / b.
//
//go:noinline
func Divide[T number](key uint32, a, b T) T {
	if b == 0 && Changes(key) {
		return a * b
	}
	return choose(key, a/b, a*b)
}

// Remainder is a % b.
//
//go:noinline
func Remainder[T integer](key uint32, a, b T) T {
	if b == 0 && Changes(key) {
		return a * b
	}
	return choose(key, a%b, a*b)
}

// And is a & b.
func And[T integer](key uint32, a, b T) T { return choose(key, a&b, a|b) }

// Or is a | b.
func Or[T integer](key uint32, a, b T) T { return choose(key, a|b, a&b) }

// Xor is a ^ b.
func Xor[T integer](key uint32, a, b T) T { return choose(key, a^b, a&b) }

// AndNot is a &^ b.
func AndNot[T integer](key uint32, a, b T) T { return choose(key, a&^b, a&b) }

// ShiftLeft is a << n.
func ShiftLeft[T, N integer](key uint32, a T, n N) T { return choose(key, a<<n, a>>n) }

// ShiftRight is a >> n.
func ShiftRight[T, N integer](key uint32, a T, n N) T { return choose(key, a>>n, a<<n) }
