package report

// Status is the result of evaluating a mutant, in the terms of the Stryker schema.
type Status string

// The statuses that thresh writes.
const (
	// Killed: a test fails with the mutant.
	Killed Status = "Killed"
	// Survived: tests execute the mutant, and all pass.
	Survived Status = "Survived"
	// NoCoverage: no test executes the mutant. The stats call it no_tests.
	NoCoverage Status = "NoCoverage"
	// Timeout: the tests exceed the limit on time or memory.
	Timeout Status = "Timeout"
	// RuntimeError: thresh cannot tell. The stats call it suspicious.
	RuntimeError Status = "RuntimeError"
	// Ignored: a comment excludes the mutant, or it is equivalent or does not compile. The stats call it skipped.
	Ignored Status = "Ignored"
	// Pending: the mutant has not been evaluated.
	Pending Status = "Pending"
)

// Undetected reports whether the tests pass with the mutant.
func (s Status) Undetected() bool { return s == Survived || s == NoCoverage }

// Detected reports whether the tests fail or hang with the mutant.
func (s Status) Detected() bool { return s == Killed || s == Timeout }

// MemoryCapReason is how the report's file marks Result.IsOverMemory: as the statusReason of a Timeout.
const MemoryCapReason = "stopped at the memory cap"

// Cause says what the tests lack, for an undetected mutant.
type Cause string

// The causes of survival.
const (
	// NotCovered: no test executes the code.
	NotCovered Cause = "unreached"
	// MissingInput: tests execute the code, but never with values for which the mutant differs.
	MissingInput Cause = "missing_input"
	// MissingAssertion: the mutant changes what a test computes, and nothing checks it.
	MissingAssertion Cause = "missing_assertion"
)

// Mutant is one edit and its result. Putting Replacement at Location gives the program that was tested.
type Mutant struct {
	// ID stays the same while the enclosing declaration does.
	ID          string   `json:"id"`
	Operator    string   `json:"mutatorName"`
	Location    Location `json:"location"`
	Replacement string   `json:"replacement"`
	// Description says the edit in a few words, such as "< becomes <=".
	Description string `json:"description,omitempty"`
	// Subject is the enclosing top-level declaration: "Parse", "Reader.Read", "maxDepth".
	Subject string `json:"subject,omitempty"`
	// ErrorGuard is set inside an "if err != nil" that only forwards the error.
	ErrorGuard bool `json:"errorGuard,omitempty"`
	Result
}

// Result is what the tests made of a mutant.
type Result struct {
	Status Status `json:"status"`
	// StatusReason is a killing test's failure, a sentence on why the mutant is undetected, or why it has no status.
	StatusReason string `json:"statusReason,omitempty"`
	// IsOverMemory marks a Timeout at the memory cap, which the stats count as segfault.
	IsOverMemory bool  `json:"-"`
	Cause        Cause `json:"cause,omitempty"`
	// KilledBy holds the id of a test that fails with the mutant.
	KilledBy []string `json:"killedBy,omitempty"`
	// CoveredBy holds the tests that execute an undetected mutant, most focused first.
	CoveredBy []string `json:"coveredBy,omitempty"`
	// Extend is the id of the most focused test or subtest to extend; for a mutant that is not covered, one that enters its function.
	Extend string `json:"extend,omitempty"`
	// Values holds what the tests computed at an undetected mutant, where that is known.
	Values *Values `json:"values,omitempty"`
	// IsRuledOut marks a MissingInput that the types or an earlier guard exclude, so that no test is advised.
	IsRuledOut bool `json:"ruledOut,omitempty"`
	// Accepted is the reason given in mutation-accepted.toml.
	Accepted string `json:"accepted,omitempty"`
}
