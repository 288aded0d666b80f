package exitcode_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

func TestExitCodeSurvivesWrapping(t *testing.T) {
	for expected, err := range map[int]error{1: exitcode.NewGateError("low"), 2: exitcode.NewUsageError("bad"), 3: errors.New("other"), 130: context.Canceled} {
		if actual := exitcode.FromError(fmt.Errorf("while evaluating: %w", err)); actual != expected {
			t.Errorf("%v: exit %d, expected %d", err, actual, expected)
		}
	}
	if exitcode.FromError(nil) != 0 {
		t.Error("success has a code")
	}
}

func TestErrorKeepsItsCauseAndGivesMageItsCode(t *testing.T) {
	err := exitcode.NewUsageError("reading %s: %w", "x", fs.ErrNotExist)
	var forMage interface{ ExitStatus() int }
	if err.Error() != "reading x: file does not exist" || !errors.Is(err, fs.ErrNotExist) || !errors.As(err, &forMage) || forMage.ExitStatus() != 2 {
		t.Error(err)
	}
}
