package report

// Values is what the unmutated tests computed at an undetected mutant. Each value is a Go literal, "non-nil", or
// "a string of N bytes" for a long one. A quoted string may be a secret, so no StatusReason holds its content.
type Values struct {
	// Expression is the source of what had the value Original, and would have had Mutated, at the first infection.
	Expression string `json:"expression,omitempty"`
	Original   string `json:"original,omitempty"`
	Mutated    string `json:"mutated,omitempty"`
	// Operands are those of a comparison that are not constant: at that infection or, for a missing input, the closest seen.
	Operands []Operand `json:"operands,omitempty"`
	// Missing is the value that the only operand never had.
	Missing string `json:"missing,omitempty"`
}

// Operand is one side of a comparison. The operands' values at one index belong to the same evaluation.
type Operand struct {
	Expression string   `json:"expression"`
	Values     []string `json:"values"`
}
