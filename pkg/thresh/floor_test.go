package thresh

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/report"
)

func TestFloorShowsPathFloorsInOneTable(t *testing.T) {
	w := newWorkbench(t, "shop/shop.go", shopSource, "mutation.toml", "thresholds = {reach = 80}\nfloors = {shop = 80, '**/*.go' = 75}")
	w.writeReport(filepath.Dir(wholeStats), report.Run{}, Killed, Killed, Killed, Survived, NoCoverage)
	result, err := Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 1, "the score of shop is 75.0%")
	w.expectEqual(result.Reach.Passed(), true)
	w.expectContains(strings.Join(strings.Fields(w.stdout.String()), " "),
		"scored 4 of 5", "**/*.go 3 1 75.0% 75% passed shop 3 1 75.0% 80% failed; 1 more kill would pass")
	w.expectContains(w.stderr.String(), "no floor is set")
}

func TestFloorRefusesAStaleReportUnlessItIsNamed(t *testing.T) {
	w := newWorkbench(t, "shop/shop.go", shopSource+"// edited\n")
	w.env["MUTATION_FLOOR"] = "100"
	w.writeReport(filepath.Dir(wholeStats), report.Run{}, Killed)
	_, err := Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 3, "stale: shop/shop.go changed")
	_, err = Floor(t.Context(), FloorOptions{Options: w.options(), Stats: wholeStats})
	w.expectExit(err, 0)
	w.expectEqual(w.stderr.String(), "")
	w.expectEqual(strings.Count(w.stdout.String(), "\n"), 3)
}

func TestFloorSaysWhenItIsGivenANarrowedRun(t *testing.T) {
	w := newWorkbench(t)
	w.writeReport("partial", report.Run{Scope: report.Scope{Lines: "4"}}, Killed)
	_, err := Floor(t.Context(), FloorOptions{Options: w.options(), Stats: "partial/" + report.StatsFile})
	w.expectExit(err, 0)
	w.expectContains(w.stderr.String(), "narrowed run")
}

func TestFloorTellsBadSettingsFromBadStats(t *testing.T) {
	w := newWorkbench(t, "unfinished.json", `{"killed":1,"survived":0,"check_was_interrupted_by_user":1}`)
	_, err := Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 3, "no stats")
	_, err = Floor(t.Context(), FloorOptions{Options: w.options(), Stats: "unfinished.json"})
	w.expectExit(err, 3, "unfinished")
	w.env["MUTATION_FLOOR"] = "most"
	_, err = Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 2, "MUTATION_FLOOR")
	w.writeFile("mutation.toml", "typo = 1")
	_, err = Floor(t.Context(), FloorOptions{Options: w.options()})
	w.expectExit(err, 2, "typo")
}
