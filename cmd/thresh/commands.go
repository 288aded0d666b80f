package main

import (
	"github.com/spf13/cobra"

	"github.com/thresh-go/thresh/pkg/thresh"
)

// addSelectionFlags adds the flags that mutate and scan share, and returns the function that reads them.
func addSelectionFlags(command *cobra.Command, functions *[]string) func(paths []string) thresh.Selection {
	lines := command.Flags().String("lines", "", "only mutants that start on these `LINES`, such as 12,40-48")
	command.Flags().StringSliceVar(functions, "func", nil, "only mutants of the function `NAME`, such as Reader.Read (repeatable)")
	warning := command.Flags().Int("mutation-warning", 0, "warn of files with over `N` mutants (default 50 when files are named, else off)")
	return func(paths []string) thresh.Selection {
		return thresh.Selection{Paths: paths, Lines: *lines, MutationWarning: getIfSet(command, "mutation-warning", warning)}
	}
}

func addJSONFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print the result as one JSON value")
}

func newMutateCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "mutate [PATH...]",
		Short: "Run the tests on every mutant and write the reports",
		Long: `Run the tests on every mutant and write the reports. Undetected mutants do not fail the run unless --strict is given.

A PATH is a directory, a file, a glob or a ./... pattern. A run narrowed by paths, --lines, --func, --id,
--since or --since-last-run reports to partial/ in the report directory, which floor does not read.`,
		Example: `  thresh mutate
  thresh mutate --func Reader.Read --json
  thresh mutate pkg/billing/invoice.go --lines 40-48
  thresh mutate --since origin/main --strict
  thresh mutate --shard 2/4 --max-time 70m`,
	}
	var o thresh.MutateOptions
	getSelection := addSelectionFlags(command, &o.Functions)
	flags := command.Flags()
	flags.StringSliceVar(&o.IDs, "id", nil, "only the mutant with this `ID`, without the result cache (repeatable)")
	flags.StringVar(&o.Since, "since", "", "only lines changed since the merge base with `REF`")
	flags.BoolVar(&o.SinceLastRun, "since-last-run", false, "only declarations changed since the manifest was written")
	flags.BoolVar(&o.MutateAll, "mutate-all", false, "ignore the result cache")
	flags.BoolVar(&o.UpdateManifest, "update-manifest", false, "rewrite the manifest without running tests")
	flags.StringVar(&o.LCOV, "lcov", "", "skip the lines that this LCOV or Go cover `FILE` says no test covers")
	flags.StringVar(&o.TestCommand, "test-command", "", "run this shell `CMD` instead of go test")
	factor := flags.Float64("timeout-factor", 0, "a test times out after `N` times its baseline, plus 2 s (default 10)")
	workers := flags.Int("max-workers", 0, "run at most `N` test processes at once")
	flags.StringVar(&o.Shard, "shard", "", "evaluate only shard `K/N`; or auto (GitLab), or auto/N (Kubernetes)")
	flags.DurationVar(&o.MaxTime, "max-time", 0, "stop after `DURATION`, such as 70m, and report the results so far")
	flags.BoolVar(&o.Strict, "strict", false, "exit 1 on an undetected mutant or a timeout that is not accepted")
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Mutate, func(paths []string) thresh.MutateOptions {
		o.Options, o.Selection = *common, getSelection(paths)
		o.TimeoutFactor, o.MaxWorkers = getIfSet(command, "timeout-factor", factor), getIfSet(command, "max-workers", workers)
		return o
	})
	return command
}

func newFloorCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "floor",
		Short: "Hold the score to MUTATION_FLOOR",
		Long: `Hold killed / (killed + survived) to MUTATION_FLOOR, else to thresholds.break, else to 0,
and apply the config's [floors] and thresholds.reach.`,
		Example: `  MUTATION_FLOOR=80 thresh floor
  thresh floor --stats web/reports/mutation/mutation.json`,
		Args: cobra.NoArgs,
	}
	var o thresh.FloorOptions
	command.Flags().StringVar(&o.Stats, "stats", "", "read this `FILE`: stats of thresh or mutmut, or a Stryker report")
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Floor, func([]string) thresh.FloorOptions {
		o.Options = *common
		return o
	})
	return command
}

func newScanCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "List mutants without running tests",
		Example: `  thresh scan pkg/billing/invoice.go
  thresh scan --func Reader.Read --json`,
	}
	var o thresh.ScanOptions
	getSelection := addSelectionFlags(command, &o.Functions)
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Scan, func(paths []string) thresh.ScanOptions {
		o.Options, o.Selection = *common, getSelection(paths)
		return o
	})
	return command
}

func newMergeCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:     "merge DIR...",
		Short:   "Join the reports of shards into the report of one whole run",
		Example: "  thresh merge shards/* && thresh floor",
	}
	var o thresh.MergeOptions
	addJSONFlag(command, &o.JSON)
	command.RunE = routeCommand(thresh.Merge, func(dirs []string) thresh.MergeOptions {
		o.Options, o.Dirs = *common, dirs
		return o
	})
	return command
}

func newInitCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a starter config, magefile and CI job",
		Long: `Write a starter mutation.toml and, on request, Mage targets, the Make include and a CI job.
Nothing is overwritten. In a large module, init runs the tests to propose the riskiest packages,
and evaluates a few mutants to estimate the run time.`,
		Example: `  thresh init
  thresh init --mage --ci github`,
		Args: cobra.NoArgs,
	}
	var o thresh.InitOptions
	command.Flags().BoolVar(&o.Mage, "mage", false, "write Mage targets that run thresh and leave go.mod unchanged")
	command.Flags().BoolVar(&o.Make, "make", false, "write thresh.mk, and a Makefile if there is none")
	command.Flags().StringVar(&o.CI, "ci", "", "write the CI jobs for `SYSTEM`: github or gitlab")
	command.RunE = routeCommand(thresh.Init, func([]string) thresh.InitOptions {
		o.Options = *common
		return o
	})
	return command
}
