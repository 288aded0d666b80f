package thresh

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestRunMakesAnErrorSafeToPrint(t *testing.T) {
	w := newWorkbench(t)
	w.expectExit(Run(t.Context(), func(context.Context) error { return nil }), 0)
	err := Run(t.Context(), func(context.Context) error { return UsageError("bad\n::error::\x1b[2J") })
	w.expectExit(err, 2, `\::error::\x1b[2J`)
}

func TestAnInterruptedRunExits130WhateverFollowedFromIt(t *testing.T) {
	w := newWorkbench(t)
	for expected, result := range map[string]func(context.Context) error{
		"interrupted with work saved": func(ctx context.Context) error { return fmt.Errorf("%w with work saved", context.Cause(ctx)) },
		"interrupted":                 func(context.Context) error { return errors.New("go list: killed") },
	} {
		ctx, interrupt := context.WithCancel(t.Context())
		err := Run(ctx, func(ctx context.Context) error {
			interrupt()
			<-ctx.Done()
			return result(ctx)
		})
		w.expectExit(err, 130)
		w.expectEqual(err, expected)
	}
}
