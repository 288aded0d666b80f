package targets

import (
	"context"
	"os/exec"

	"github.com/thresh-go/thresh/pkg/thresh"
	"github.com/thresh-go/thresh/scripts/mage/mutation"
)

// runTarget calls a library function as a target. Mage reads the exit code from the very error that thresh.Run returns.
func runTarget[Options, Result any](ctx context.Context, command func(context.Context, Options) (Result, error), options Options) error {
	ctx, stop := mutation.WatchMage(ctx)
	defer stop()
	return thresh.Run(ctx, func(ctx context.Context) error {
		_, err := command(ctx, options)
		return err
	})
}

func buildOptions(cwd, config, out *string) thresh.Options {
	launcher := thresh.Mage
	if _, err := exec.LookPath("mage"); err != nil {
		launcher = thresh.GoToolMage
	}
	return thresh.Options{Cwd: getValue(cwd), Config: getValue(config), Out: getValue(out), Launcher: launcher}
}

// getValue returns an optional argument, or its zero value.
func getValue[T any](argument *T) (given T) {
	if argument != nil {
		given = *argument
	}
	return given
}
