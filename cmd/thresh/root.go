package main

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/thresh-go/thresh/pkg/thresh"
)

// version is set by the linker in release builds.
var version string

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "thresh",
		Short: "Mutation testing for Go",
		Long: `thresh breaks Go code in small ways, runs the tests, reports what they missed,
and holds the score to a floor.

Exit codes: 0 passed or skipped, 1 a gate failed, 2 bad usage or config,
3 no trustworthy result, 130 interrupted.`,
		Example: `  thresh mutate                     run the tests on every mutant and write the reports
  MUTATION_FLOOR=80 thresh floor    fail if the score is below 80%
  thresh survivors --since main     fail on undetected mutants in changed lines`,
		Version:       cmp.Or(version, getModuleVersion()),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	var common thresh.Options
	flags := root.PersistentFlags()
	flags.StringVar(&common.Cwd, "cwd", "", "run as if started in `DIR`")
	flags.StringVar(&common.Config, "config", "", "read the config from `FILE` (default mutation.toml)")
	flags.StringVar(&common.Out, "out", "", "use `DIR` as the report directory (default out/reports/mutation)")
	// thresh.mk passes this, so that suggested commands are spelled for Make.
	flags.StringVar((*string)(&common.Launcher), "launcher", "", "")
	flags.Lookup("launcher").Hidden = true

	root.AddCommand(
		newMutateCommand(&common),
		newFloorCommand(&common),
		newScanCommand(&common),
		newShowCommand(&common),
		newTryCommand(&common),
		newTestsCommand(&common),
		newAuditCommand(&common),
		newSurvivorsCommand(&common),
		newSeamsCommand(&common),
		newAcceptCommand(&common),
		newHotspotsCommand(&common),
		newMergeCommand(&common),
		newInitCommand(&common),
	)
	return root
}

func getModuleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return "(devel)"
}

// commandError marks an error of the library. Any other comes from parsing the command line.
type commandError struct{ error }

func execute(ctx context.Context) error {
	command, err := newRoot().ExecuteContextC(ctx)
	var failed commandError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &failed):
		return failed.error
	}
	return thresh.UsageError("%w; see '%s --help'", err, command.CommandPath())
}

// routeCommand runs a library function, with the options that build makes once the flags are parsed.
func routeCommand[Options, Result any](run func(context.Context, Options) (Result, error), build func(args []string) Options) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if _, err := run(command.Context(), build(args)); err != nil {
			return commandError{err}
		}
		return nil
	}
}

// getIfSet tells a flag that was left out from one that was given its zero value.
func getIfSet[T any](command *cobra.Command, name string, value *T) *T {
	if command.Flags().Changed(name) {
		return value
	}
	return nil
}
