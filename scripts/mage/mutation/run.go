//go:build go1.21

// Package mutation holds Mage targets that run the thresh binary: $THRESH, or else the one on PATH.
// It imports only the standard library, so a module that holds a copy gains no requirement.
package mutation

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Flags maps the binary's flag names to Mage's optional arguments, which are pointers and nil when omitted.
type Flags map[string]any

// Run runs a command of the thresh binary.
func Run(ctx context.Context, command string, flags Flags, operands ...string) error {
	args := []string{command}
	if _, err := exec.LookPath("mage"); err == nil {
		args = append(args, "--launcher=mage")
	}
	for name, pointer := range flags {
		if value := reflect.ValueOf(pointer); !value.IsNil() {
			args = append(args, fmt.Sprintf("--%s=%v", name, value.Elem()))
		}
	}
	program := os.Getenv("THRESH")
	if program == "" {
		program = "thresh"
	}
	ctx, stop := WatchMage(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, program, append(append(args, "--"), operands...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // thresh then saves its results
	switch err := cmd.Run(); {
	case err == nil:
		return nil
	case cmd.ProcessState == nil:
		return exitError{exitUntrusted, fmt.Sprintf("%v; install thresh on PATH, or set THRESH to its path", err)}
	case cmd.ProcessState.ExitCode() <= 0:
		return exitError{exitUntrusted, fmt.Sprintf("thresh %s: %v", command, err)}
	}
	return exitError{cmd.ProcessState.ExitCode(), fmt.Sprintf("thresh %s: %v", command, cmd.ProcessState)}
}

// The exit codes of thresh for bad usage, and for no trustworthy result.
const exitUsage, exitUntrusted = 2, 3

type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

// ExitStatus is the method that Mage looks for.
func (e exitError) ExitStatus() int { return e.code }

// WatchMage returns a context that ends when the mage process does. Mage passes no signal on,
// so without this a cancelled CI job would leave the run going.
func WatchMage(ctx context.Context) (context.Context, context.CancelFunc) {
	// Mage sets this for the binary that it starts. One built with -compile may outlive its shell.
	if os.Getenv("MAGEFILE_GOCMD") == "" {
		return context.WithCancel(ctx)
	}
	return watchParent(ctx, os.Getppid)
}

func watchParent(ctx context.Context, getParentID func() int) (context.Context, context.CancelFunc) {
	const pollInterval = 200 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	initialID := getParentID()
	go func() {
		defer cancel()
		for ctx.Err() == nil && getParentID() == initialID {
			time.Sleep(pollInterval)
		}
	}()
	return ctx, cancel
}

// operandPattern matches what no target is named: a path, a glob or a mutant's id.
var operandPattern = regexp.MustCompile(`[./\\*]|^[0-9a-f]{12}$`)

// CheckOperands refuses "mage mutate ./pkg". Mage takes the word for the next target, and
// would say so only after this one had run on the whole project.
func CheckOperands(args []string, target, flag string) error {
	index := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, target) })
	if index < 0 {
		return nil
	}
	rest := args[index+1:]
	if next := slices.IndexFunc(rest, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); next >= 0 && operandPattern.MatchString(rest[next]) {
		return exitError{exitUsage, fmt.Sprintf("Mage would take %q for a target; pass it to %s as -%s=...", rest[next], target, flag)}
	}
	return nil
}

// SplitList splits an argument at its commas, but not at those of a glob such as pkg/{a,b}.
func SplitList(argument *string) []string {
	depth := 0
	return strings.FieldsFunc(strings.Join(ListOperand(argument), ""), func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == ',' && depth == 0
	})
}

// ListOperand returns an optional argument as a list of zero or one operands.
func ListOperand(argument *string) []string {
	if argument == nil {
		return nil
	}
	return []string{*argument}
}
