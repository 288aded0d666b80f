package main

import (
	"github.com/spf13/cobra"

	"github.com/thresh-go/thresh/pkg/thresh"
)

func newSurvivorsCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "survivors",
		Short: "Fail when a branch leaves behaviour less tested",
		Long: `Fail on survivors in the code changed since the merge base, whether committed or not, and on mutants
that only the base's tests kill. Moved or renamed code is not changed code.
Standard output is one JSON outcome; a table goes to standard error.

Without --since, the base is the pull request's, else the remote's default branch, else main or master.`,
		Example: `  thresh survivors
  thresh survivors --revert
  thresh survivors --since origin/release --advisory`,
		Args: cobra.NoArgs,
	}
	since := command.Flags().String("since", "", "compare with the merge base of `REF`")
	advisory := command.Flags().Bool("advisory", false, "report survivors without failing")
	revert := command.Flags().Bool("revert", false, "also undo each changed hunk, and fail if no test notices")
	command.RunE = routeCommand(thresh.Survivors, func([]string) thresh.SurvivorsOptions {
		return thresh.SurvivorsOptions{Options: *common, Since: *since, Advisory: *advisory, Revert: *revert}
	})
	return command
}

func newAcceptCommand(common *thresh.Options) *cobra.Command {
	command := &cobra.Command{
		Use:   "accept [ID...]",
		Short: "Record known survivors, so that gates fail only on new ones",
		Long: `Record known survivors and timeouts in mutation-accepted.toml, so that gates fail only on new ones.
With no ID and no --prune, all of the project's are recorded.`,
		Example: `  thresh accept 3f9a1c07b2de --reason "only changes the order of a log line"
  thresh accept --reason "was here before the gate"
  thresh accept --prune`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	reason := command.Flags().String("reason", "", "record this `TEXT` as the reason (default: what the tests lack)")
	prune := command.Flags().Bool("prune", false, "remove the entries that no longer survive, and follow moved or renamed code")
	command.RunE = routeCommand(thresh.Accept, func(ids []string) thresh.AcceptOptions {
		return thresh.AcceptOptions{Options: *common, IDs: ids, Reason: *reason, Prune: *prune}
	})
	return command
}
