package mutant

import "github.com/thresh-go/thresh/pkg/internal/load"

// Change says how to word the values that the trace records at a mutant's switch. Expressions are source on one line.
type Change struct {
	// Expression is what the mutant gives another value. It is empty if that is unknown, or too long to quote.
	Expression string
	// Original and Mutated are set where every infection has the same values.
	Original, Mutated string
	// Effect says what a mutant without an Expression does, such as "`w.Flush()` was skipped".
	Effect string
	// Comparison is the one whose operands decide whether the mutant differs, or nil.
	Comparison *Comparison
	// MissingValue is the one value of the comparison's variable operand for which the mutant differs, if it is a known number.
	MissingValue string
}

// Comparison is an expression that compares two operands.
type Comparison struct {
	Location
	// Operands are in source order. A constant one is empty.
	Operands [2]string
}

// Location identifies an expression.
type Location struct {
	File *load.File
	Span
}
