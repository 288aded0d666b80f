// Package mutant describes an edit, and how to put it behind a run-time switch.
package mutant

import (
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// Span is a range of bytes in a file.
type Span struct{ Start, End int }

// Overlaps reports whether two spans share a byte or an end.
func (s Span) Overlaps(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

// Mutant is one edit of one file. The edited program compiles. It does not change once it is listed.
type Mutant struct {
	ID, Operator, Description, Subject string
	File                               *load.File
	Span
	Replacement string
	ErrorGuard  bool
	// Ignored holds the reason when a comment excludes the mutant.
	Ignored string
	// MissingInput says what no test does, should the mutant's value never differ.
	MissingInput string
	// IsRuledOut is set if the types or a guard exclude that input. MissingInput then says which.
	IsRuledOut bool
	Change     Change

	// Switches express the edit at run time; a named constant has one for each use. They mean nothing if Rebuild is set.
	Switches []Switch
	Rebuild  bool
	// InFunction is set when the edit has no effect unless the enclosing function is entered.
	InFunction bool
	// Effects is set when the edit adds or drops side effects, so that equal values prove nothing.
	Effects bool
}

// Apply returns the file's text with the edit made.
func (m *Mutant) Apply() []byte { return ApplyAll([]*Mutant{m})[m.File] }

// ApplyAll returns the edited text of each file that holds one of the mutants, which must not overlap.
func ApplyAll(mutants []*Mutant) map[*load.File][]byte {
	texts, copiedUntil := map[*load.File][]byte{}, map[*load.File]int{}
	for _, m := range slices.SortedFunc(slices.Values(mutants), func(a, b *Mutant) int { return a.Start - b.Start }) {
		texts[m.File] = append(append(texts[m.File], m.File.Source[copiedUntil[m.File]:m.Start]...), m.Replacement...)
		copiedUntil[m.File] = m.End
	}
	for file, offset := range copiedUntil {
		texts[file] = append(texts[file], file.Source[offset:]...)
	}
	return texts
}

// Form is the shape of a switch. Where two cover the same text, the earlier form goes outside.
type Form int

// In the examples, K is the switch's key and probe's functions are unqualified.
const (
	// Statement: if Helper(K) { Alt } else { original }
	Statement Form = iota
	// Either, for a whole condition: MayChange(K) && Alt || !Is(K) && original
	Either
	// Force, for a condition: Skips(K) || Yields(K, original, true)
	Force
	// Observe only reports a value to the trace: Yields(K, original, Alt)
	Observe
	// Flip: Changes(K) != original
	Flip
	// Logic is a && or ||, with its three mutants in probe's slots.
	Logic
	// Compare is an ordering, with its two mutants in probe's slots: Helper(K, x, y)
	Compare
	// Compute: Helper(K, x, y), or Helper(K, x)
	Compute
	// Constant: Helper(K, original, Alt)
	Constant
)

// Switch is one location where a mutant departs from the original.
type Switch struct {
	Form Form
	File *load.File
	Span
	// Operator is the token that Logic, Compare and Compute take over.
	Operator Span
	Slot     int
	// Helper names the function of probe to call.
	Helper string
	Alt    string
	// Peek is an expression without side effects that the trace evaluates: for a Statement,
	// whether the mutant would differ; for Logic, the right operand.
	Peek string
	// Operands are arguments without side effects whose values the trace records: the mutated and the original value of
	// what a Statement assigns to, or what a Constant is compared with, followed by the original and the mutated result.
	Operands string
	// Value is the value forced by Force, or the neutral operand of Logic.
	Value bool
	// Type is needed where the switch would otherwise change the expression's type.
	Type TypeName
	// InHeader marks a statement in the header of a for, an if or a switch, where no if may stand.
	InHeader bool
}

// TypeName is a name that is visible at the switch, or one in the package Import. It is empty where none is needed.
type TypeName struct{ Import, Name string }
