package thresh

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

const rootOnlyConfig = boundariesOnly + "paths_to_mutate = ['age.go']\n"

func TestMutateSelectsFunctionsAndRecordsTheirLines(t *testing.T) {
	for name, c := range map[string]struct {
		functions      []string
		lines          string
		expectedScope  report.Scope
		expectedResult []string
	}{
		"one":      {[]string{"Senior"}, "", report.Scope{Paths: []string{"age.go"}, Lines: "5-5"}, []string{"Senior NoCoverage"}},
		"one file": {[]string{"Senior", "Adult"}, "", report.Scope{Paths: []string{"age.go"}, Lines: "5-5,3-3"}, []string{"Adult NoCoverage", "Senior NoCoverage"}},
		"lines":    {[]string{"Senior", "Adult"}, "3", report.Scope{Paths: []string{"age.go"}, Lines: "3"}, []string{"Adult NoCoverage"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAgeWorkbench(t, boundariesOnly, "child/child.go", childSource)
			w.writeReport(wholeDir, report.Run{}, Killed)
			r, err := w.runMutate(MutateOptions{Functions: c.functions, Selection: Selection{Lines: c.lines}})
			expect.NoError(t, err)
			expect.Elements(t, describeResults(r), c.expectedResult...)
			expect.DeepEqual(t, r.Run.Scope, c.expectedScope)
			expect.Equal(t, len(r.Files), 1)
			expect.Contains(t, w.readFile(wholeStats), `"killed": 1`)
		})
	}
}

func TestUnknownFunctionOrPathIsAUsageError(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	nowhere := Selection{Paths: []string{"nowhere"}}
	w.expectExit(getError(w.runMutate(MutateOptions{Functions: []string{"Infant"}})), 2, "Infant")
	w.expectExit(getError(Scan(t.Context(), ScanOptions{Options: w.options(), Functions: []string{"Infant"}})), 2, "Infant")
	w.expectExit(getError(Scan(t.Context(), ScanOptions{Options: w.options(), Selection: nowhere})), 2, "nowhere")
	w.expectExit(getError(Tests(t.Context(), TestsOptions{Options: w.options(), Paths: nowhere.Paths})), 2, "nowhere")
}

func TestMutateFindsAnIDOutsideTheConfiguredPaths(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly+"paths_to_mutate = ['child']\n", "child/child.go", childSource)
	r, err := w.runMutate(MutateOptions{IDs: []string{seniorID}})
	expect.NoError(t, err)
	expect.Elements(t, describeResults(r), "Senior NoCoverage")
	expect.Elements(t, r.Run.Scope.IDs, seniorID)
	expect.Equal(t, len(r.Files), 2)

	// The first run's report names the file, so the second scans no other.
	r, err = w.runMutate(MutateOptions{IDs: []string{seniorID}})
	expect.NoError(t, err)
	expect.Elements(t, describeResults(r), "Senior NoCoverage")
	expect.Equal(t, len(r.Files), 1)
}

func TestMutateKeepsTheConfiguredPathsForAnIDWithinThem(t *testing.T) {
	w := newAgeWorkbench(t, rootOnlyConfig, "child/child.go", childSource)
	r, err := w.runMutate(MutateOptions{IDs: []string{adultID}})
	expect.NoError(t, err)
	expect.Elements(t, describeResults(r), "Adult NoCoverage")
	expect.Equal(t, len(r.Files), 1)
}

func TestMutateRefusesAnUnknownID(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.expectExit(getError(w.runMutate(MutateOptions{IDs: []string{adultID, "000000000000"}})), 2, "no mutant has the id 000000000000")
	expect.Equal(t, w.stdout.String(), "")
}

func TestPathsDecideWhichReportsAreWritten(t *testing.T) {
	for path, expected := range map[string]struct{ whole, partial string }{
		"age.go": {`"total": 2`, `"total": 5`},
		"./...":  {`"total": 2`, `"total": 3`},
		"child":  {`"total": 4`, `"total": 1`},
	} {
		t.Run(path, func(t *testing.T) {
			w := newAgeWorkbench(t, rootOnlyConfig, "child/child.go", childSource)
			w.writeReport(wholeDir, report.Run{}, Killed, Killed, Killed, Killed)
			w.writeReport(partialDir, report.Run{}, Killed, Killed, Killed, Killed, Killed)
			expect.NoError(t, getError(w.runMutate(MutateOptions{Selection: Selection{Paths: []string{path}}})))
			expect.Contains(t, w.readFile(wholeStats), expected.whole)
			expect.Contains(t, w.readFile(partialDir+"/"+report.StatsFile), expected.partial)
		})
	}
}

func TestFailedRunWithdrawsOnlyTheStatsThatItWouldReplace(t *testing.T) {
	for name, c := range map[string]struct {
		options                  MutateOptions
		keepsWhole, keepsPartial bool
	}{
		"whole":          {MutateOptions{}, false, true},
		"same paths":     {MutateOptions{Selection: Selection{Paths: []string{"age.go"}}}, false, true},
		"wider paths":    {MutateOptions{Selection: Selection{Paths: []string{"./..."}}}, false, false},
		"narrower paths": {MutateOptions{Selection: Selection{Paths: []string{"child"}}}, true, false},
		"function":       {MutateOptions{Functions: []string{"Adult"}}, true, false},
		"since":          {MutateOptions{Since: "main"}, true, false},
		"since last run": {MutateOptions{SinceLastRun: true}, true, false},
		"manifest":       {MutateOptions{UpdateManifest: true}, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAgeWorkbench(t, rootOnlyConfig, "child/child.go", childSource)
			w.writeReport(wholeDir, report.Run{}, Killed)
			w.writeReport(partialDir, report.Run{}, Killed)
			c.options.MaxTime = -1
			w.expectExit(getError(w.runMutate(c.options)), 2, "--max-time")
			expect.Elements(t, []bool{w.readFile(wholeStats) != "", w.readFile(partialDir+"/"+report.StatsFile) != ""}, c.keepsWhole, c.keepsPartial)
		})
	}
}

func TestWholeRunIsExtractedOnlyFromPathsThatCoverTheScope(t *testing.T) {
	cfg := newAgeWorkbench(t, rootOnlyConfig, "child/child.go", childSource).config()
	r := report.New()
	r.Files["age.go"], r.Files["child/child.go"] = &report.File{Mutants: []*Mutant{{}}}, &report.File{Mutants: []*Mutant{{}, {}}}
	for _, scope := range []report.Scope{{}, {Paths: []string{"child"}}, {Paths: []string{"."}, Lines: "3"}} {
		r.Run.Scope = scope
		expect.Equal(t, extractWholeRun(cfg, r), nil)
	}
	r.Run.Scope, r.Run.Reused = report.Scope{Paths: []string{"."}}, 3
	whole := extractWholeRun(cfg, r)
	expect.Elements(t, []int{len(whole.Files), whole.Stats().Total, whole.Run.Reused, len(r.Files)}, 1, 1, 1, 2)
	expect.Equal(t, whole.Run.Scope.Narrowed(), false)
}

func TestMutateSkipsTheLinesThatACoverageFileExcludes(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig, "lcov.info", "SF:age.go\nDA:3,0\nDA:5,1\nend_of_record\n")
	r, err := w.runMutate(MutateOptions{LCOV: "lcov.info"})
	expect.NoError(t, err)
	expect.Elements(t, describeResults(r), "Adult NoCoverage", "Senior Survived")
	w.expectExit(getError(w.runMutate(MutateOptions{LCOV: "missing.info"})), 2, "missing.info")
}

func TestShardLeavesTheOtherMutantsPending(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	r, err := w.runMutate(MutateOptions{Shard: "2/2"})
	expect.NoError(t, err)
	expect.Equal(t, r.Stats(), Stats{NoTests: 1, Interrupted: 1, Total: 2})
	expect.Equal(t, r.Run.Scope.Shard, report.Shard{Index: 2, Count: 2})
}

func TestOnlyMutateAllAndIDsIgnoreTheResultCache(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	for _, o := range []MutateOptions{{}, {MutateAll: true}, {IDs: []string{adultID}}} {
		p, err := w.newSession().planRun(o)
		expect.NoError(t, err)
		expect.Equal(t, p.request.Fresh, o.MutateAll || o.IDs != nil)
	}
}

func TestFileFiltersOfAPickAllApply(t *testing.T) {
	p := &pick{}
	p.filterFiles(func(path string) bool { return strings.HasPrefix(path, "a") })
	p.filterFiles(func(path string) bool { return strings.HasSuffix(path, ".go") })
	expect.Elements(t, []bool{p.request.File("a.go"), p.request.File("b.go"), p.request.File("a.txt")}, true, false, false)
}

func TestMutateSinceSelectsTheChangedLines(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly, "child/child.go", childSource)
	w.commitBase()
	w.replaceInFile("age.go", "65", "67")
	r, err := w.runMutate(MutateOptions{Since: "main"})
	expect.NoError(t, err)
	expect.Elements(t, describeResults(r), "Senior NoCoverage")
	expect.Equal(t, r.Run.Scope.Since, "main")
	expect.Equal(t, len(r.Files), 1)
	expect.Elements(t, w.listWarnings())
}

func TestMutateSinceWarnsWhenNoCodeChanged(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.commitBase()
	expect.NoError(t, getError(w.runMutate(MutateOptions{Since: "main"})))
	expect.Elements(t, w.listWarnings(), "there are no mutants in changed code")
}

func TestMutateSinceNeedsARepository(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.expectExit(getError(w.runMutate(MutateOptions{Since: "main"})), 3, "git")
}

func TestSinceLastRunSelectsTheDeclarationsThatDifferFromTheManifest(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly, "child/child.go", childSource)
	r, err := w.runMutate(MutateOptions{UpdateManifest: true})
	expect.NoError(t, err)
	expect.Equal(t, r, nil)
	expect.Equal(t, w.stdout.String(), "recorded the declarations of 2 file(s); --since-last-run starts from here\n")

	w.replaceInFile("age.go", "65", "67")
	r, err = w.runMutate(MutateOptions{SinceLastRun: true})
	expect.NoError(t, err)
	expect.Elements(t, describeResults(r), "Senior NoCoverage")
	expect.Equal(t, r.Run.Scope.SinceLastRun, true)
	expect.Equal(t, len(r.Files), 1)
	expect.Elements(t, w.listWarnings())
}

func TestSinceLastRunSelectsEverythingWithoutAManifest(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	r, err := w.runMutate(MutateOptions{SinceLastRun: true})
	expect.NoError(t, err)
	expect.Equal(t, r.Stats().Total, 2)
	expect.Contains(t, w.stderr.String(), "manifest", ", so every declaration counts as changed")
}

func TestSinceLastRunRefusesANewerManifest(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly, ".thresh/manifest.json", `{"version": 9}`)
	w.expectExit(getError(w.runMutate(MutateOptions{SinceLastRun: true})), 2, "upgrade thresh")
}

func TestUpdateManifestTakesNoSelection(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	for _, o := range []MutateOptions{
		{Since: "main"},
		{SinceLastRun: true},
		{Shard: "1/2"},
		{JSON: true},
		{Functions: []string{"Adult"}},
		{IDs: []string{adultID}},
		{Selection: Selection{Lines: "3"}},
		{Selection: Selection{Paths: []string{"age.go"}}},
	} {
		o.UpdateManifest = true
		w.expectExit(getError(w.runMutate(o)), 2, "--update-manifest records the whole project")
	}
}
