// Package thresh is mutation testing for Go, as a library. Each command of the thresh binary is one
// function here, which takes options, prints what the command prints, and returns a result.
// A gate that fails returns its result together with an error; ExitCode tells the errors apart.
package thresh

import (
	"io"

	"github.com/thresh-go/thresh/pkg/internal/findings"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

// Options are what every command takes. The zero value works on the project around the working directory.
type Options struct {
	// Cwd is the directory to run in. Every other relative path in the options starts there.
	Cwd string
	// Config is the config file; by default, the mutation.toml beside go.mod or go.work.
	Config string
	// Out is the report directory; by default, out/reports/mutation in the project.
	Out string

	// Stdout takes results, and Stderr progress and warnings. They default to the process's own.
	Stdout, Stderr io.Writer
	// Getenv looks up MUTATION_FLOOR, NO_COLOR and the CI's variables. It defaults to os.Getenv.
	Getenv func(string) string
	// Launcher is the form in which commands are printed for the user to run next.
	Launcher Launcher
}

// Launcher is a way of running thresh.
type Launcher = findings.Launcher

// The launchers.
const (
	CLI        = findings.CLI
	Mage       = findings.Mage
	GoToolMage = findings.GoToolMage
	Make       = findings.Make
)

type (
	// Report is mutation-report.json.
	Report = report.Report
	// Mutant is one edit and its result.
	Mutant = report.Mutant
	// Status is what the tests did with a mutant, in Stryker's words.
	Status = report.Status
	// Stats is mutation-stats.json.
	Stats = report.Stats
)

// The statuses of a mutant.
const (
	Killed       = report.Killed
	Survived     = report.Survived
	NoCoverage   = report.NoCoverage
	Timeout      = report.Timeout
	RuntimeError = report.RuntimeError
	Ignored      = report.Ignored
	Pending      = report.Pending
)

// ExitCode returns the exit code for a command's error: 0 for nil, 1 for a failed gate, 2 for bad
// usage or config, 130 for an interruption, and otherwise 3, for no trustworthy result.
func ExitCode(err error) int { return exitcode.FromError(err) }

// UsageError returns an error with exit code 2, for a launcher's own complaints about its arguments.
func UsageError(format string, args ...any) error { return exitcode.NewUsageError(format, args...) }
