package thresh

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestShowTakesTheNewestResultOnTheCurrentSources(t *testing.T) {
	w := newWorkbench(t, "shop/shop.go", shopSource)
	whole := filepath.Dir(wholeStats)
	w.writeReport(whole, report.Run{}, Survived, Killed)
	w.writeReport(whole+"/partial", report.Run{}, Timeout, Pending)
	show := func(id string, wholeAge time.Duration, expected Status) {
		t.Helper()
		w.expectExit(os.Chtimes(filepath.Join(w.root, whole, report.ReportFile), time.Time{}, time.Now().Add(-wholeAge)), 0)
		shown, err := Show(t.Context(), ShowOptions{Options: w.options(), ID: id})
		w.expectExit(err, 0)
		w.expectEqual(shown.Mutant.Status, expected)
		w.expectContains(shown.Patch, "+++ b/shop/shop.go", "+\treturn total > limit\n")
		w.expectContains(w.stdout.String(), shown.Patch)
	}
	show("00000000000a", time.Hour, Timeout)
	show(" 00000000000A\n", -time.Hour, Survived)
	show("00000000000b", time.Hour, Killed)

	w.writeFile("shop/shop.go", "package shop\n")
	_, err := Show(t.Context(), ShowOptions{Options: w.options(), ID: "00000000000a"})
	w.expectExit(err, 2, "no mutant has the id")
}

func TestShowEvaluatesAnIDThatNoReportHas(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	w := newWorkbench(t, "shop/shop.go", shopSource, "shop/shop_test.go", shopTest)
	sites, err := Scan(t.Context(), ScanOptions{Options: w.options()})
	w.expectExit(err, 0)
	shown, err := Show(t.Context(), ShowOptions{Options: w.options(), ID: sites[0].ID})
	w.expectExit(err, 0)
	w.expectEqual(shown.Mutant.Status, Killed)
	w.expectContains(w.stdout.String(), "TestFree")

	// While the tests are broken there is still the patch.
	w.writeFile("shop/shop_test.go", shopTest+"\nfunc TestBroken(t *testing.T) { t.Fail() }\n")
	shown, err = Show(t.Context(), ShowOptions{Options: w.options(), ID: sites[0].ID})
	w.expectExit(err, 0)
	w.expectEqual(shown.Mutant.Status, Pending)
	w.expectContains(w.stderr.String(), "no result", "TestBroken")
}

func TestShowTakesALocationAsToolsPrintIt(t *testing.T) {
	w := newWorkbench(t, "shop/shop.go", shopSource)
	w.writeReport(filepath.Dir(wholeStats), report.Run{}, Survived, Killed)
	for _, location := range []string{"shop/shop.go:4", "./shop/shop.go:4:15:", `shop\shop.go:4:1`, filepath.Join(w.root, "shop", "shop.go:4")} {
		shown, err := Show(t.Context(), ShowOptions{Options: w.options(), ID: location})
		w.expectExit(err, 0)
		w.expectEqual([]any{shown.File, shown.Mutant.Status, len(shown.Others), shown.Others[0].Mutant.Status}, "[shop/shop.go Survived 1 Killed]")
		w.expectContains(w.stdout.String(), "00000000000a", "00000000000b")
	}
	for location, expected := range map[string]string{
		"shop/shop.go": "neither a mutant id nor a location", "shop/shop.go:x": "neither", "shop/cart.go:4": "is not a file", "shop:4": "is not a file",
		"shop/shop.go:40": "the nearest is at shop/shop.go:4", "go.mod:1": "go.mod has no mutants",
	} {
		_, err := Show(t.Context(), ShowOptions{Options: w.options(), ID: location})
		w.expectExit(err, 2, expected)
	}
}

func TestShowEvaluatesTheMutantOfAnIDOrALine(t *testing.T) {
	for _, id := range []string{seniorID, "age.go:5"} {
		t.Run(id, func(t *testing.T) {
			w := newAgeWorkbench(t, boundariesOnly, "child/child.go", "package child\n\n\n\nfunc Child(n int) bool { return n < 13 }\n")
			w.checkOutput("show-json", getError(Show(t.Context(), ShowOptions{Options: w.options(), ID: id, JSON: true})))
			expect.Equal(t, w.readFile(wholeStats), "")
		})
	}
}

func TestShowPrintsThePatchWhileTheTestsFail(t *testing.T) {
	w := newAgeWorkbench(t, failingConfig)
	shown, err := Show(t.Context(), ShowOptions{Options: w.options(), ID: seniorID})
	expect.NoError(t, err)
	expect.Equal(t, shown.Mutant.Status, Pending)
	expect.Contains(t, w.stdout.String(), "+func Senior(n int) bool { return n > 65 }")
	expect.Contains(t, w.stderr.String(), "the mutant has no result: `false` fails")
}

func TestShowNamesTheNearestLineWithAMutant(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.replaceInFile("age.go", "\nfunc Senior", "\n\nfunc Senior")
	for location, expected := range map[string]string{"age.go:4": "line 4 of age.go; the nearest is at age.go:3", "age.go:5": "age.go:6"} {
		w.expectExit(getError(Show(t.Context(), ShowOptions{Options: w.options(), ID: location})), 2, expected)
	}
}

func TestShowRefusesAMalformedID(t *testing.T) {
	w := newWorkbench(t)
	w.expectExit(getError(Show(t.Context(), ShowOptions{Options: w.options(), ID: "abc"})), 2, "12 hex digits")
}

func TestColumnSelectsAmongTheMutantsOfALine(t *testing.T) {
	r := report.New()
	r.Files["a.go"] = &report.File{}
	for _, start := range []report.Position{{Line: 1, Column: 5}, {Line: 2, Column: 5}, {Line: 2, Column: 9}} {
		r.Files["a.go"].Mutants = append(r.Files["a.go"].Mutants, &Mutant{Location: report.Location{Start: start}})
	}
	mutants := r.Files["a.go"].Mutants
	expect.Elements(t, selectMutantsAt(r, "a.go", 2, 5), mutants[1])
	expect.Elements(t, selectMutantsAt(r, "a.go", 2, 6), mutants[1:]...)
	expect.Elements(t, selectMutantsAt(r, "b.go", 2, 5))
}

func TestShowTakesALineOnlyFromAReportWithAllItsResults(t *testing.T) {
	for name, c := range map[string]struct {
		scope            report.Scope
		stored, expected Status
	}{
		"path":    {report.Scope{Paths: []string{"shop"}}, Killed, Killed},
		"ids":     {report.Scope{IDs: []string{"00000000000a"}}, Killed, NoCoverage},
		"pending": {report.Scope{}, Pending, NoCoverage},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkbench(t, "shop/shop.go", shopSource)
			w.writeReport(partialDir, report.Run{Scope: c.scope}, c.stored)
			shown, err := Show(t.Context(), ShowOptions{Options: w.options(), ID: "shop/shop.go:4:15"})
			expect.NoError(t, err)
			expect.Equal(t, shown.Mutant.Status, c.expected)
			expect.Equal(t, shown.Mutant.Location.Start, report.Position{Line: 4, Column: 15})
		})
	}
}
