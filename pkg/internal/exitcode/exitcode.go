// Package exitcode gives errors the exit codes that users' scripts depend on.
package exitcode

import (
	"context"
	"errors"
	"fmt"
)

// The exit codes of every command.
const (
	Gate        = 1
	Usage       = 2
	Untrusted   = 3
	Interrupted = 130
)

// Error is an error with an exit code.
type Error struct {
	Code int
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// ExitStatus is the method that Mage looks for.
func (e *Error) ExitStatus() int { return e.Code }

// NewGateError reports a gate that failed: a score below its floor, or survivors.
func NewGateError(format string, args ...any) error {
	return &Error{Gate, fmt.Errorf(format, args...)}
}

// NewUsageError reports bad arguments or bad configuration.
func NewUsageError(format string, args ...any) error {
	return &Error{Usage, fmt.Errorf(format, args...)}
}

// FromError returns the exit code for err. An error that names none means that there is no trustworthy result.
func FromError(err error) int {
	var coded *Error
	switch {
	case err == nil:
		return 0
	case errors.As(err, &coded):
		return coded.Code
	case errors.Is(err, context.Canceled):
		return Interrupted
	}
	return Untrusted
}
