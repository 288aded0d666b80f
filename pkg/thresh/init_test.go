package thresh

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func (w *workbench) init(o InitOptions) (written int, err error) {
	o.Options = w.options()
	paths, err := Init(w.t.Context(), o)
	return len(paths), err
}

func (w *workbench) config() *config.Config {
	w.t.Helper()
	cfg, err := config.Load(config.Flags{Cwd: w.root})
	w.expectExit(err, 0)
	return cfg
}

func TestInitWritesAConfigWithAFloorAndNoMocks(t *testing.T) {
	t.Parallel()
	w := newWorkbench(t, "shop/shop.go", shopSource, "fakes/shop.go", shopSource)
	written, err := w.init(InitOptions{})
	w.expectExit(err, 0)
	cfg := w.config()
	w.expectEqual([]any{written, cfg.PathsToMutate, cfg.DoNotMutate, *cfg.Thresholds.Break}, "[1 [.] [**/*_mock.go **/mock_*.go **/mocks **/fakes] 60]")
	w.expectEqual(w.stdout.String(), "wrote mutation.toml\n  the module has 4 mutant(s) in 1 package(s)\nnext: "+findings.Invocation{Cwd: w.root}.FormatMutate("", "")+"\n")
}

func TestInitAddsWhatIsAskedForAndOverwritesNothing(t *testing.T) {
	w := newWorkbench(t, "mutation.toml", "mine", "GNUmakefile", "mine", ".gitlab-ci.yml", "mine")
	written, err := w.init(InitOptions{Mage: true, Make: true, CI: "GitLab"})
	w.expectExit(err, 0)
	w.expectEqual(written, 5)
	w.expectEqual(w.readFile("mutation.toml")+w.readFile("GNUmakefile")+w.readFile(".gitlab-ci.yml")+w.readFile("Makefile"), "mineminemine")
	w.expectContains(w.readFile("magefiles/thresh.go")+w.readFile("thresh.mk")+w.readFile(".gitlab/mutation.yml"), "//mage:import", "THRESH ?=", "MODULE_DIR: . ")
	w.expectContains(w.stdout.String(), "kept mutation.toml", "include thresh.mk", "    - local: .gitlab/mutation.yml\n", "Mage 1.17")

	// Mage would ignore magefiles/ here.
	w.writeFile("build.go", "//go:build mage\n\npackage main\n")
	_, err = w.init(InitOptions{Mage: true, CI: "github"})
	w.expectExit(err, 0)
	w.expectContains(w.readFile("magefile_thresh.go")+w.readFile(".github/workflows/mutation.yml"), "//mage:import", "runs-on")
}

func TestInitRefusesBeforeWritingAnything(t *testing.T) {
	w := newWorkbench(t)
	_, err := w.init(InitOptions{CI: "jenkins"})
	w.expectExit(err, 2, "github or gitlab")
	w.expectEqual(w.readFile("mutation.toml"), "")
	w.root = t.TempDir()
	_, err = w.init(InitOptions{})
	w.expectExit(err, 2, "no go.mod")
}

func TestInitKeepsALargeModuleInScopeAndProposesItsRiskiestPackages(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	w := newWorkbench(t, "tested/shop.go", shopSource, "tested/shop_test.go", shopTest,
		"risky/a.go", "package risky\n\nfunc All(a, b, c bool) bool { return a && b && c }\n")
	for i := range 18 {
		w.writeFile(fmt.Sprintf("risky/p%02d/shop.go", i), shopSource)
	}
	_, err := w.init(InitOptions{})
	w.expectExit(err, 0)
	w.expectEqual(w.config().PathsToMutate, "[.]")
	w.expectContains(w.stdout.String(), "(risky, risky/p00, risky/p01, risky/p02, risky/p03)", "next: thresh mutate 'risky/*.go'")
	w.expectContains(w.stdout.String(), "in 20 package(s), an estimated", "in 5 package(s), an estimated")
}

func TestTheEstimateGrowsWithPackagesAndMutants(t *testing.T) {
	w := newWorkbench(t)
	found := &moduleScan{mutants: map[string]int{"a": 100, "b": 1899}, proposed: []string{"a"}}
	w.expectEqual(found.isLarge(), false)
	found.mutants["b"]++
	w.expectEqual(found.isLarge(), true)
	w.expectEqual((&moduleScan{mutants: map[string]int{"only": 5000}}).isLarge(), false)

	// Of 14 s, two workers spent 4 s on 40 mutants.
	found.recordTiming(report.Timing{Kills: 1000, Survivors: 3000, Hangs: 4000}, 14*time.Second, 40, 2)
	w.expectEqual(strings.Split(found.formatAdvice(), "\n"), []string{
		"the module has 2000 mutant(s) in 2 package(s), an estimated 4 min for a first run",
		"start with the riskiest (a): 100 mutant(s) in 1 package(s), an estimated 20 s for a first run",
	})
}

// newLargeWorkbench has 20 packages with mutants. Package risky has the highest CRAP score, and package zmany the most mutants.
func newLargeWorkbench(t *testing.T) *workbench {
	t.Helper()
	w := newWorkbench(t,
		"risky/a.go", "package risky\n\nfunc All(a, b, c bool) bool { return a && b && c }\n",
		"risky/p17/shop_mock.go", "package shop\n\nfunc All(a bool) bool { return a && a && a && a }\n",
		"empty/a.go", "package empty\n\nfunc Wait(c chan int) {\n\tselect {\n\tcase <-c:\n\tcase <-c:\n\t}\n}\n",
		"zmany/a.go", "package zmany\n\nfunc Sum(n int) int { return n + 2 + 3 + 4 + 5 + 6 + 7 }\n")
	for i := range largePackages - 2 {
		w.writeFile(fmt.Sprintf("risky/p%02d/shop.go", i), shopSource)
	}
	return w
}

func TestInitProposesTheRiskiestPackagesOfALargeModule(t *testing.T) {
	w := newLargeWorkbench(t)
	expect.NoError(t, getError(w.init(InitOptions{})))
	expect.Contains(t, w.stdout.String(), "in 20 package(s), an estimated", "(risky, risky/p00, risky/p01, risky/p02, risky/p03)", "next: thresh mutate 'risky/*.go'")
	expect.Elements(t, w.listWarnings())
}

func TestInitProposesTheLargestPackagesWhenItCannotMeasure(t *testing.T) {
	w := newLargeWorkbench(t)
	w.writeFile(".thresh", "a file")
	expect.NoError(t, getError(w.init(InitOptions{})))
	expect.Contains(t, w.stdout.String(), "in 20 package(s)\n", "(zmany, risky, risky/p00, risky/p01, risky/p02)", "next: thresh mutate zmany ")
	expect.Contains(t, w.stderr.String(), "the tests could not be measured: ", ".thresh")
}

func TestInitWritesNoConfigForCodeThatDoesNotCompile(t *testing.T) {
	for file, text := range map[string]string{"go.mod": malformedModule, "age.go": "package age; var n = missing\n"} {
		w := newWorkbench(t, file, text)
		w.expectExit(getError(w.init(InitOptions{})), 3, file+":1")
		expect.Equal(t, w.readFile("mutation.toml"), "")
	}
}

func TestSampleHoldsTheLowestIDsOfTheProposedPackages(t *testing.T) {
	r := reporttest.NewUniform(2, sampledMutants+1, reporttest.Survived)
	slices.Reverse(r.Files["p001/a.go"].Mutants)
	sample := (&moduleScan{proposed: []string{"p001"}}).sampleMutants(r)
	expect.Elements(t, []string{sample[0], sample[len(sample)-1]}, "000001000001", "000001000028")
}

func TestProposedPatternsLeaveOutNestedPackages(t *testing.T) {
	scan := &moduleScan{mutants: map[string]int{"a": 1, "a/b": 1, "ab": 1}, proposed: []string{"ab", "a", "a/b"}}
	expect.Elements(t, scan.listProposedPatterns(), "ab", "a/*.go", "a/b")
}

func TestMockPatternsIncludeTheRareNamesInUse(t *testing.T) {
	for path, expected := range map[string]string{
		"a/db_mocks.go": "**/*_mocks.go", "a/mock.go": "**/mock.go", "a/mocks.go": "**/mocks.go", "a/mock/db.go": "**/mock",
		"a/db_fake.go": "**/*_fake.go", "a/fake_db.go": "**/fake_*.go",
	} {
		expect.Elements(t, listMockPatterns([]engine.Source{{Path: path}})[3:], expected)
	}
}

func TestInitWritesCIJobsAtTheTopOfTheRepository(t *testing.T) {
	w := newWorkbench(t, "svc/go.mod", "module example.com/svc\n", "svc/mutation.toml", "")
	runGit(t, w.root, initRepository)
	options := w.options()
	options.Cwd = filepath.Join(w.root, "svc")
	expect.NoError(t, getError(Init(t.Context(), InitOptions{Options: options, CI: "gitlab", Make: true})))
	expect.Contains(t, w.readFile(".gitlab/mutation.yml"), `MODULE_DIR: "svc" `)
	expect.Equal(t, w.readFile(".gitlab-ci.yml"), "include:\n  - local: .gitlab/mutation.yml\n")
	expect.Equal(t, w.readFile("svc/Makefile"), "include thresh.mk\n")
}

func TestInitReturnsWhatItWroteBeforeAnError(t *testing.T) {
	w := newWorkbench(t, "mutation.toml", "")
	expect.NoError(t, os.Symlink("missing", filepath.Join(w.root, ".github")))
	writtenCount, err := w.init(InitOptions{Make: true, CI: "github"})
	w.expectExit(err, 3, ".github")
	expect.Equal(t, writtenCount, 2)
}

func TestMageTargetsGoInTheFirstModuleInsideAWorkspace(t *testing.T) {
	w := newWorkbench(t, "ws/go.work", "go 1.22\n\nuse (\n\t..\n\t./api\n\t./web\n)\n", "ws/api/go.mod", "module example.com/api\n", "ws/mutation.toml", "")
	w.root = filepath.Join(w.root, "ws")
	files, err := listMagefiles(w.root)
	expect.NoError(t, err)
	expect.Contains(t, files[0].text, `"example.com/api/magefiles/_thresh"`)
	expect.Equal(t, filepath.Dir(files[1].path), filepath.Join(w.root, "api", "magefiles", "_thresh"))

	w.writeFile("go.work", "use ./api\n")
	expect.NoError(t, getError(listMagefiles(w.root)))
	for text, expected := range map[string]string{"use ..\n": "uses no module below", "use (\n": "go.work:", "use ./web\n": "go.mod", "use ./bare\n": "no module line"} {
		w.writeFile("go.work", text)
		w.writeFile("bare/go.mod", "go 1.22\n")
		w.expectExit(getError(InitOptions{Mage: true}.listRequestedFiles(t.Context(), w.root)), 2, "--mage needs a module to hold the targets", expected)
	}
}

func TestMagePackageIsLeftOutWhenTheMagefileDoesNotImportIt(t *testing.T) {
	for text, expectedCount := range map[string]int{"package main\n": 1, `import _ "example.com/m/magefiles/_thresh"`: 3} {
		files, err := listMagefiles(newWorkbench(t, "magefiles/thresh.go", text).root)
		expect.NoError(t, err)
		expect.Equal(t, len(files), expectedCount)
	}
}
