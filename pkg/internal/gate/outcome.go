package gate

import (
	"encoding/json"
	"fmt"

	"github.com/thresh-go/thresh/pkg/report"
)

// Status is the gate's answer.
type Status string

// The answers. An error is none of them.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Reason says why the gate was skipped or failed. It is empty when the gate passed.
type Reason string

// The reasons for a skip, then for a failure.
const (
	NoConfig      Reason = "no_config"
	NoChangedCode Reason = "no_changed_code"
	NoTests       Reason = "no_tests"

	HasSurvivors Reason = "survivors"
	HasLostKills Reason = "lost_kills"
	HasUntested  Reason = "untested"
)

// Outcome is what the gate prints as JSON. Of its lists, only ErrorGuards can be nil.
type Outcome struct {
	Status Status `json:"status"`
	Reason Reason `json:"reason"`
	// Untested holds the changed files whose package no test imports.
	Untested  []string    `json:"untested"`
	Survivors []Survivor  `json:"survivors"`
	LostKills []LostKill  `json:"lost_kills"`
	Unchecked []Unchecked `json:"unchecked"`
	// ErrorGuards holds the survivors that do not fail the gate because they only forward an error that no test causes.
	ErrorGuards []Survivor `json:"error_guards,omitempty"`
}

// Survivor is a mutant of changed code that the tests missed.
type Survivor struct {
	ID   string `json:"id"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Kind is the operator, and Subject the enclosing declaration.
	Kind    string       `json:"kind"`
	Subject string       `json:"subject"`
	Diff    string       `json:"diff"`
	Cause   report.Cause `json:"cause"`
	// Advice is a sentence on how to kill the mutant.
	Advice string `json:"advice"`
	// Extend is the id of the test to extend, and empty when a new test is needed.
	Extend string `json:"extend"`
}

// LostKill is a mutant of unchanged code that the base version's tests killed and the current tests do not.
type LostKill struct {
	Survivor
	// KilledBy is the id of the base version's test. It is empty for a failure outside any test.
	KilledBy string `json:"killed_by"`
}

// Unchecked is changed Go code that was not evaluated.
type Unchecked struct {
	File   string          `json:"file"`
	Reason UncheckedReason `json:"reason"`
	// Line is the first of a run of changed lines, and 0 when the reason applies to the whole file.
	Line int `json:"line,omitempty"`
}

// UncheckedReason says why changed code was not evaluated.
type UncheckedReason string

// The values of UncheckedReason.
const (
	Excluded        UncheckedReason = "excluded"
	OtherModule     UncheckedReason = "other_module"
	BuildConstraint UncheckedReason = "build_constraint"
	Generated       UncheckedReason = "generated"
	NoMutants       UncheckedReason = "no_mutants"
)

// NewOutcome returns an outcome with empty lists.
func NewOutcome(status Status, reason Reason) Outcome {
	return Outcome{Status: status, Reason: reason, Untested: []string{}, Survivors: []Survivor{}, LostKills: []LostKill{}, Unchecked: []Unchecked{}}
}

// Parse reads an outcome from its JSON.
func Parse(text []byte) (Outcome, error) {
	o := NewOutcome("", "")
	if err := json.Unmarshal(text, &o); err != nil {
		return Outcome{}, fmt.Errorf("not an outcome of the survivors gate: %w", err)
	}
	if o.Status != Passed && o.Status != Failed && o.Status != Skipped {
		return Outcome{}, fmt.Errorf("not an outcome of the survivors gate: the status is %.40q, not passed, failed or skipped", o.Status)
	}
	return o, nil
}
