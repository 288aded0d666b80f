package gotool

import (
	"context"
	"errors"
	"slices"
)

// CheckCompiles reports whether the packages compile, without their tests, under the -overlay file at overlay.
func (t *Tool) CheckCompiles(ctx context.Context, overlay string, importPaths []string) (bool, error) {
	_, err := t.run(ctx, slices.Concat([]string{"list", "-export", "-overlay=" + overlay}, t.Flags.Build, importPaths)...)
	if failure := new(Failure); errors.As(err, &failure) && failure.BlamesSource() {
		return false, nil
	}
	return err == nil, err
}
