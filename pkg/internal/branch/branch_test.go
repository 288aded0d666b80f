package branch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
)

const sampleModule = `
-- a/a.go --
package a

func Add(x, y int) int { return x + y }

func Next(x int) int { return x + 1 }

func Twice(x int) int { return x + x }
-- a/a_test.go --
package a

func TestAdd() { Add(1, 2) }

func TestNext() { Next(1) }

func TestTwice() { Twice(1) }
-- b/b.go --
package b

func Skip(x int) int { return x + 2 }
-- b/b_test.go --
package b

func TestSkip() { Skip(1) }
-- untested/u.go --
package untested

func Pad(x int) int { return x + 3 }
`

// moveAndEdit moves the code of a/a.go down by one line, and edits Next.
var moveAndEdit = []string{"func Add", "// Add adds.\nfunc Add", "x + 1", "x - 1 + 2"}

func TestBaseIsNotLoadedUnlessProductCodeUnderTheRootChanged(t *testing.T) {
	f := newFixture(t, sampleModule, "Add(1, 2)", "Add(2, 2)")
	f.changes.GoFiles["../other/o.go"] = gitdiff.GoFile{}
	expect.NoError(t, f.compareCode(t.Context()))
	mapped, err := f.MapMutants(t.Context(), func(string) bool { return true })
	expect.NoError(t, err)
	expect.Equal(t, len(mapped), 0)
	expect.Equal(t, f.loadBaseCount, 0)
}

func TestBrokenBaseIsAWarning(t *testing.T) {
	const prefix = "moved and renamed code counts as changed, and no hunk is reverted, because "
	f := newFixture(t, sampleModule, moveAndEdit...)
	f.loadBaseErr = errBaseUnusable
	expect.NoError(t, f.compareCode(t.Context()))
	expect.Elements(t, f.warnings, prefix+"the base version cannot be listed")

	f = newComparedFixture(t, "-- a.go --\npackage a\n\nvar x = missing\n", "missing", "1")
	expect.Contains(t, fmt.Sprint(f.warnings), prefix+"the base version does not type-check", "undefined: missing")
}

func TestBrokenHeadIsAnErrorUnlessItIsOutOfScope(t *testing.T) {
	for expected, replacement := range map[string]string{"undefined: missing": "missing", "mismatched types": `x + ""`} {
		f := newFixture(t, sampleModule, "x + 3", replacement)
		expect.ErrorContains(t, f.compareCode(t.Context()), "example.com/m/untested does not build", expected)
		expect.Elements(t, f.warnings)

		f.Config.DoNotMutate = config.Patterns{"untested"}
		expect.NoError(t, f.compareCode(t.Context()))
		expect.Contains(t, fmt.Sprint(f.warnings), "no hunk is reverted", expected)
	}
}

func TestDeletedFileThatItsPackageNeedsIsAnError(t *testing.T) {
	const deleted = "-- limit.go --\npackage a\n\nconst limit = 1\n"
	f := newFixture(t, "-- a.go --\npackage a\n\nvar x = limit\n"+deleted, deleted, "")
	expect.ErrorContains(t, f.compareCode(t.Context()), "undefined: limit")
}

func TestFailureToExportTheBaseIsAnError(t *testing.T) {
	f := newFixture(t, sampleModule, moveAndEdit...)
	f.loadBaseErr = errInjected
	expectErrorIs(t, f.compareCode(t.Context()), errInjected)
}

func TestCancellationIsNotBlamedOnTheBase(t *testing.T) {
	f := newFixture(t, sampleModule, moveAndEdit...)
	f.loadBaseErr = errBaseUnusable
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errInjected)
	expectErrorIs(t, f.compareCode(ctx), errInjected)
	expect.Elements(t, f.warnings)
}

func TestSelectedMutantsOfUnchangedCodeAreMapped(t *testing.T) {
	f := newComparedFixture(t, sampleModule, moveAndEdit...)
	mapped, err := f.MapMutants(t.Context(), func(id string) bool { return id != "base a/a.go:7" })
	expect.NoError(t, err)
	expect.Elements(t, slices.Collect(maps.Keys(mapped)), "base a/a.go:3")
	expect.Equal(t, mapped["base a/a.go:3"].ID, "head a/a.go:4")
	expect.Equal(t, mapped["base a/a.go:3"].Path, "a/a.go")
}

func TestHeadIsNotScannedWhenNoMutantIsSelected(t *testing.T) {
	f := newComparedFixture(t, sampleModule, moveAndEdit...)
	f.fakeHead.scanErr = errInjected
	mapped, err := f.MapMutants(t.Context(), func(string) bool { return false })
	expect.NoError(t, err)
	expect.Equal(t, len(mapped), 0)
}

func TestMapMutantsReturnsTheErrorOfEachStep(t *testing.T) {
	f := newComparedFixture(t, sampleModule, moveAndEdit...)
	for _, stepErr := range []*error{&f.loadBaseErr, &f.fakeBase.scanErr, &f.fakeHead.scanErr} {
		*stepErr = errInjected
		_, err := f.MapMutants(t.Context(), func(string) bool { return true })
		expectErrorIs(t, err, errInjected)
		*stepErr = nil
	}
}
