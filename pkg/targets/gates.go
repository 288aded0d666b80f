package targets

import (
	"context"
	"os"

	"github.com/thresh-go/thresh/pkg/thresh"
	"github.com/thresh-go/thresh/scripts/mage/mutation"
)

// Survivors fails when a branch leaves behaviour less tested.
func (Mutation) Survivors(ctx context.Context,
	since *string, // compare with the merge base of this ref
	advisory *bool, // report survivors without failing
	revert *bool, // also undo each changed hunk, and fail if no test notices
	cwd, config, out *string,
) error {
	return runTarget(ctx, thresh.Survivors, thresh.SurvivorsOptions{Options: buildOptions(cwd, config, out), Since: getValue(since), Advisory: getValue(advisory), Revert: getValue(revert)})
}

// Accept records known survivors, so that gates fail only on new ones.
func (Mutation) Accept(ctx context.Context,
	id *string, // only these mutants, separated by commas
	reason *string, // record this as the reason
	prune *bool, // remove the entries that no longer survive, and follow moved or renamed code
	cwd, config, out *string,
) error {
	if err := mutation.CheckOperands(os.Args, "mutation:accept", "id"); err != nil {
		return err
	}
	return runTarget(ctx, thresh.Accept, thresh.AcceptOptions{Options: buildOptions(cwd, config, out), IDs: mutation.SplitList(id), Reason: getValue(reason), Prune: getValue(prune)})
}
