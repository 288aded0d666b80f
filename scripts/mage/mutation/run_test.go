package mutation

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func getExitCode(err error) int {
	var exit exitError
	errors.As(err, &exit)
	return exit.ExitStatus()
}

func TestARunEndsWithItsParent(t *testing.T) {
	var parent, polls atomic.Int32
	ctx, stop := watchParent(t.Context(), func() int { polls.Add(1); return int(parent.Load()) })
	defer stop()
	select {
	case <-ctx.Done():
		t.Fatal("ended while the parent lived")
	case <-time.After(20 * time.Millisecond):
	}
	parent.Store(1)
	select {
	case <-ctx.Done():
	case <-time.After(5 * time.Second):
		t.Error("outlived the parent")
	}
	if polls.Load() > 100 {
		t.Errorf("watching the parent kept a core busy: %d polls", polls.Load())
	}
}

func TestListsSplitAtCommasOutsideBraces(t *testing.T) {
	text := "a,pkg/{b,c}/*.go,,my dir"
	if actual := SplitList(&text); !slices.Equal(actual, []string{"a", "pkg/{b,c}/*.go", "my dir"}) || len(SplitList(nil)) != 0 {
		t.Errorf("actual %q", actual)
	}
}

func TestAPathOrIDInPlaceOfATargetIsRefusedUpFront(t *testing.T) {
	for line, code := range map[string]int{
		"mage mutate ./pkg": 2, "mage -v Mutate -strict a.go floor": 2, "mage mutate 3f9a1c07b2de": 2,
		"mage mutate": 0, "mage mutate -paths=./pkg floor": 0, "mage mutate deploy ./site": 0, "./mage other ./pkg": 0,
	} {
		if err := CheckOperands(strings.Fields(line), "mutate", "paths"); getExitCode(err) != code {
			t.Errorf("%s: actual %v", line, err)
		}
	}
}

func TestAMissingBinaryIsNotAFailedGate(t *testing.T) {
	t.Setenv("THRESH", filepath.Join(t.TempDir(), "absent"))
	if err := Run(t.Context(), "floor", nil); getExitCode(err) != exitUntrusted || !strings.Contains(err.Error(), "install thresh on PATH") {
		t.Errorf("actual error %v, exit code %d", err, getExitCode(err))
	}
}
