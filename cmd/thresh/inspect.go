package main

import (
	"github.com/spf13/cobra"

	"github.com/thresh-go/thresh/pkg/thresh"
)

func newShowCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "show MUTANT",
		Short: "Show the status, reason and patch of a mutant, by id or FILE:LINE",
		Long: `Show the status, reason and patch of a mutant. MUTANT is an id, FILE:LINE for the mutants that start
on a line, or FILE:LINE:COLUMN. Mutants that no report of the current sources has are evaluated first.`,
		Example: `  thresh show cart/cart.go:5
  thresh show 3f9a1c07b2de | git apply`,
		Args: cobra.ExactArgs(1),
	}
	var o thresh.ShowOptions
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Show, func(args []string) thresh.ShowOptions {
		o.Options, o.ID = *common, args[0]
		return o
	})
	return command
}

func newTryCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "try [FILE]",
		Short: "Check whether the tests detect one edit",
		Long: `Check whether the tests detect one edit, which is made in a sandboxed copy of the project.
Exit 0 if a test fails, 1 if all pass, and 2 if the text does not match exactly once or the result does not compile.`,
		Example: `  thresh try cart/cart.go --find 'cents >= 5000' --replace 'cents > 5000'
  thresh try --patch bug.diff
  git show -R HEAD -- cart/cart.go | thresh try --patch -`,
		Args: cobra.MaximumNArgs(1),
	}
	var o thresh.TryOptions
	flags := command.Flags()
	flags.StringVar(&o.Find, "find", "", "the literal `TEXT` to replace, which must occur once")
	replacement := flags.String("replace", "", "the `TEXT` that replaces it; empty deletes it")
	flags.StringVar(&o.Function, "func", "", "search only the function `NAME`, such as Reader.Read")
	flags.StringVar(&o.Patch, "patch", "", "apply the unified diff in `FILE` instead; - reads standard input")
	flags.StringVar(&o.Run, "run", "", "run only the tests that match this go test `PATTERN`")
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Try, func(args []string) thresh.TryOptions {
		o.Options, o.Replace = *common, getIfSet(command, "replace", replacement)
		if len(args) > 0 {
			o.File = args[0]
		}
		return o
	})
	return command
}

func newTestsCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "tests [PATH...]",
		Short: "Rate each test by the mutants that it kills",
		Long: `Run every test on every mutant that it covers. Lists the tests that kill nothing, those whose kills
are all shared, and a small set of tests that keeps every kill. A PATH selects the code to mutate.`,
		Example: `  thresh tests
  thresh tests pkg/billing --json`,
	}
	var o thresh.TestsOptions
	workers := command.Flags().Int("max-workers", 0, "run at most `N` test processes at once")
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Tests, func(paths []string) thresh.TestsOptions {
		o.Options, o.Paths, o.MaxWorkers = *common, paths, getIfSet(command, "max-workers", workers)
		return o
	})
	return command
}

func newSeamsCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:     "seams",
		Short:   "Check that the tests detect every find/replace mutant in the config",
		Example: "  thresh seams",
		Args:    cobra.NoArgs,
	}
	var o thresh.SeamsOptions
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Seams, func([]string) thresh.SeamsOptions {
		o.Options = *common
		return o
	})
	return command
}

func newAuditCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:     "audit",
		Short:   "Recheck results with a plain edit, rebuild and full go test",
		Example: "  thresh mutate && thresh audit --sample 50",
		Args:    cobra.NoArgs,
	}
	var o thresh.AuditOptions
	o.Sample = command.Flags().Int("sample", thresh.DefaultSample, "recheck `N` results")
	seed := command.Flags().Int("seed", 0, "pick the sample that an earlier audit printed as seed `N`")
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Audit, func([]string) thresh.AuditOptions {
		o.Options, o.Seed = *common, getIfSet(command, "seed", seed)
		return o
	})
	return command
}

func newHotspotsCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:     "hotspots",
		Short:   "Rank functions by risk, and print the next command to run",
		Long:    "Rank functions by CRAP: complexity² × (1 − coverage)³ + complexity. The tests run once.",
		Example: "  thresh hotspots --top 10",
		Args:    cobra.NoArgs,
	}
	var o thresh.HotspotsOptions
	o.Top = command.Flags().Int("top", thresh.DefaultTop, "print the `N` riskiest functions")
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Hotspots, func([]string) thresh.HotspotsOptions {
		o.Options = *common
		return o
	})
	return command
}
