package thresh

import (
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestHotspotsEndsWithTheCommandForTheRiskiestFunction(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	w := newWorkbench(t, "shop/shop.go", shopSource, "shop/shop_test.go", shopTest,
		"shop/band.go", "package shop\n\nfunc Band(n int) bool {\n\treturn n > 1 && n < 9\n}\n")
	_, err := Hotspots(t.Context(), HotspotsOptions{Options: w.options(), Top: pointerTo(0)})
	w.expectExit(err, 2, "--top")

	ranked, err := Hotspots(t.Context(), HotspotsOptions{Options: w.options(), Top: pointerTo(1)})
	w.expectExit(err, 0)
	w.expectEqual([]any{len(ranked), ranked[1].Name, ranked[1].Coverage}, "[2 Free 100.0%]")
	w.expectContains(w.stdout.String(), "6.0", " 0.0%", "shop/band.go:3", "Of 2 function(s), Band", "thresh mutate shop/band.go --lines 3-5")
	w.expectAbsent(w.stdout.String(), "Free", "undetected")
}

func TestHotspotsCountsOnlyFromARunOfTheWholeFunction(t *testing.T) {
	w, band := newWorkbench(t), Hotspot{File: "band.go", Name: "Band"}
	newReport := func(scope report.Scope, statuses ...Status) *report.Report {
		r, file := report.New(), &report.File{Mutants: []*Mutant{{Subject: "Other", Result: report.Result{Status: Survived}}}}
		r.Run.Scope, r.Files["band.go"] = scope, file
		for _, status := range statuses {
			file.Mutants = append(file.Mutants, &Mutant{Subject: "Band", Result: report.Result{Status: status}})
		}
		return r
	}
	partial := []*report.Report{
		report.New(), newReport(report.Scope{IDs: []string{"x"}}, Killed), newReport(report.Scope{Since: "main"}, Killed), newReport(report.Scope{}, Pending),
	}
	w.expectEqual(countUndetected(partial, band) == nil, true)
	w.expectEqual(*countUndetected(append(partial, newReport(report.Scope{}, Killed, Survived, NoCoverage)), band), 2)
}

const bandSource = "package band\n\nfunc Band(n int) bool {\n\treturn n > 1 && n < 9\n}\n"

func TestHotspotsPrintsTheTopFunctions(t *testing.T) {
	for name, o := range map[string]HotspotsOptions{"hotspots": {}, "hotspots-json": {Top: pointerTo(1), JSON: true}} {
		t.Run(name, func(t *testing.T) {
			w := newAgeWorkbench(t, boundariesOnly, "band/band.go", bandSource)
			o.Options = w.options()
			ranked, err := Hotspots(t.Context(), o)
			w.checkOutput(name, err)
			expect.Equal(t, len(ranked), 3)
		})
	}
}

func TestHotspotsShowsCoverageAndTheUndetectedMutantsOfTheLastReport(t *testing.T) {
	w := newWorkbench(t)
	expect.NoError(t, reporttest.NewSample().Write(filepath.Join(w.root, wholeDir)))
	s := w.newSession()
	s.printHotspots(s.describeHotspots([]Hotspot{
		{File: "billing/invoice.go", Name: "Total", FirstLine: 6, Complexity: 4, Coverage: report.Ratio{Part: 3, Whole: 4}},
		{File: "billing/tax.go", Name: "Rate", FirstLine: 3, Complexity: 1, Coverage: report.Ratio{Part: 1, Whole: 1}},
		{File: "billing/tax.go", Name: "Empty", FirstLine: 9, Complexity: 1},
	}))
	w.checkOutput("hotspots-undetected", nil)
}

func TestHotspotsWarnsWithoutAFunction(t *testing.T) {
	w := newWorkbench(t, "empty.go", "package empty\n")
	w.checkOutput("hotspots-none", getError(Hotspots(t.Context(), HotspotsOptions{Options: w.options(), JSON: true})))
	w.expectExit(getError(Hotspots(t.Context(), HotspotsOptions{Options: w.options(), Top: pointerTo(0)})), 2, "--top must be 1 or more, not 0")
}
