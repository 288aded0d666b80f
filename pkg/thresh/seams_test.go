package thresh

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestSeamsFailsOnASurvivor(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	w := newWorkbench(t, "shop/shop.go", shopSource, "shop/shop_test.go", shopTest)
	runSeams := func(config string) error {
		w.writeFile("mutation.toml", config)
		_, err := Seams(t.Context(), SeamsOptions{Options: w.options()})
		return err
	}
	w.expectExit(runSeams(""), 0)
	w.expectContains(w.stderr.String()+w.stdout.String(), "seams skipped", "0 mutant(s)")

	const config = "[[seam]]\nname = 'free'\nfile = 'shop/shop.go'\n[[seam.mutation]]\nid = 'strict'\nreplace = '>'\n"
	w.expectExit(runSeams(config+"find = 'limit'"), 2, "matches 2 times")
	w.expectExit(runSeams(config+"find = '>='"), 1, "strict at shop/shop.go:4")
	w.expectContains(w.stdout.String(), "SURVIVED free strict\n")
}

func TestSeamsPassesAnAllowedSurvivorAndWarnsOfAnAllowedKill(t *testing.T) {
	w := newWorkbench(t)
	w.expectExit(w.newSession().concludeSeams([]SeamVerdict{
		{Seam: "s", ID: "dead", Status: Killed}, {Seam: "s", ID: "hangs", Status: Timeout, Allow: "old"}, {Seam: "s", ID: "known", Status: Survived, Allow: "why"},
	}), 0)
	w.expectContains(w.stdout.String(), "killed s dead", "SURVIVED s known (allowed: why)", "3 mutant(s), 2 killed, 1 survived (66.6% mutation score)")
	w.expectContains(w.stderr.String(), `"hangs" is killed; remove its allow`)
	w.expectAbsent(w.stderr.String(), `"dead"`)
}

func TestAnEditThatTheTestsNeverRanIsAnError(t *testing.T) {
	w := newWorkbench(t)
	w.expectExit(checkEditResult("the edit", engine.EditResult{BuildError: "undefined: x"}), 2, "does not compile:\nundefined: x")
	w.expectExit(checkEditResult("the edit", engine.EditResult{Result: report.Result{Status: RuntimeError, StatusReason: "disk full"}}), 3, "no trustworthy", "disk full")
}

func TestSeamsReportsEachMutantAndFailsOnASurvivor(t *testing.T) {
	const config = `[[seam]]
name = 'limits'
file = 'limits.txt'
command = ['grep', '-q', '18', 'limits.txt']
mutation = [{id = 'adult', find = '18', replace = '19'}, {id = 'senior', find = '65', replace = '66'}]
`
	for name, asJSON := range map[string]bool{"seams": false, "seams-json": true} {
		t.Run(name, func(t *testing.T) {
			w := newLimitsWorkbench(t)
			w.writeFile("mutation.toml", config)
			results, err := Seams(t.Context(), SeamsOptions{Options: w.options(), JSON: asJSON})
			w.checkOutput(name, err)
			expect.Equal(t, len(results), 2)
		})
	}
}

func TestSeamsPassesWithoutASeam(t *testing.T) {
	w := newWorkbench(t)
	w.checkOutput("seams-none", getError(Seams(t.Context(), SeamsOptions{Options: w.options(), JSON: true})))
}

func TestSeamsRefusesTextThatDoesNotOccur(t *testing.T) {
	w := newCommandWorkbench(t, "")
	w.writeFile("limits.txt", "21\n")
	w.expectExit(getError(Seams(t.Context(), SeamsOptions{Options: w.options()})), 2, "0 times")
}
