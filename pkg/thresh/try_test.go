package thresh

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/seam"
)

func TestTryRefusesAnEditThatItCannotLocate(t *testing.T) {
	w := newWorkbench(t, "shop/shop.go", shopSource)
	outside := filepath.Join(t.TempDir(), "outside.go")
	w.expectExit(os.WriteFile(outside, []byte(shopSource), 0o600), 0)
	replacement := pointerTo("x")
	const sourceDiff = "--- shop/shop.go\n+++ shop/shop.go\n@@ -1 +1 @@\n-package shop\n+package store\n"
	const moduleDiff = "--- go.mod\n+++ go.mod\n@@ -3 +3 @@\n-go 1.22\n+go 1.23\n"
	for expected, o := range map[string]TryOptions{
		"needs a FILE":                    {Find: ">=", Replace: replacement},
		"--replace TEXT":                  {File: "shop/shop.go", Find: ">="},
		"takes no --find":                 {Patch: "-", Find: ">="},
		"--run: error parsing":            {Patch: "-", Run: "Test("},
		`"shop/cart.go" is not a file`:    {File: "shop/cart.go", Find: ">=", Replace: replacement},
		"outside the project":             {File: outside, Find: ">=", Replace: replacement},
		"0 times in shop/shop.go":         {File: "shop/shop.go", Find: "<=", Replace: replacement},
		"(lines 3, 4), and must match":    {File: "shop/shop.go", Find: "limit", Replace: replacement},
		"0 times in Free of shop/shop.go": {File: "shop/shop.go", Function: "Free", Find: "package", Replace: replacement},
		"several diffs for shop/shop.go":  {Patch: "-", Stdin: strings.NewReader(sourceDiff + sourceDiff)},
		"must change only Go files":       {Patch: "-", Stdin: strings.NewReader(sourceDiff + moduleDiff)},
		"--patch absent.diff":             {Patch: "absent.diff"},
		"name the file before --patch":    {Patch: "-", Stdin: strings.NewReader("--- a/../x.go\n+++ b/../x.go\n@@ -1 +1 @@\n-a\n+b\n")},
	} {
		o.Options = w.options()
		_, err := Try(t.Context(), o)
		w.expectExit(err, 2, expected)
		w.expectEqual(w.stdout.String(), "")
	}
}

// newLimitsWorkbench has a test command that detects a change to the first line of limits.txt, and not to the second.
func newLimitsWorkbench(t *testing.T) *workbench {
	t.Helper()
	return newAgeWorkbench(t, "test_command = ['grep', '-q', 'adult 18', 'limits.txt']\n", "limits.txt", "adult 18\nsenior 65\n")
}

func TestTryPassesWhenTheTestsDetectTheEdit(t *testing.T) {
	w := newLimitsWorkbench(t)
	result, err := Try(t.Context(), TryOptions{Options: w.options(), File: "limits.txt", Find: "18", Replace: pointerTo(""), JSON: true})
	w.checkOutput("try-killed", err)
	expect.Equal(t, result.Detected, true)
	expect.Equal(t, w.readFile("limits.txt"), "adult 18\nsenior 65\n")
}

func TestTryFailsWhenTheTestsPassWithAPatch(t *testing.T) {
	w := newLimitsWorkbench(t)
	w.writeFile("edit.diff", "--- a/limits.txt\n+++ b/limits.txt\n@@ -2 +2 @@\n-senior 65\n+senior 66\n")
	result, err := Try(t.Context(), TryOptions{Options: w.options(), Patch: "edit.diff"})
	w.checkOutput("try-survived", err)
	expect.DeepEqual(t, result, &TryResult{File: "limits.txt", Line: 2, Status: Survived, KilledBy: []string{}})
}

func TestTryRefusesARunPatternThatMatchesNoTest(t *testing.T) {
	w := newLimitsWorkbench(t)
	_, err := Try(t.Context(), TryOptions{Options: w.options(), File: "limits.txt", Find: "18", Replace: pointerTo(""), Run: "TestAge"})
	w.expectExit(err, 2, `"TestAge" matches no test`)
}

func TestTryTakesEitherAPatchOrAReplacement(t *testing.T) {
	for expected, options := range map[string][]TryOptions{
		"--patch is the whole edit": {{Patch: "-", Find: "a"}, {Patch: "-", Replace: pointerTo("")}, {Patch: "-", Function: "F"}},
		"try needs a FILE":          {{}, {File: "a.go", Replace: pointerTo("")}},
	} {
		for _, o := range options {
			expect.ErrorContains(t, o.validate(), expected)
		}
	}
}

func TestNamedFileOverridesTheNameInAPatch(t *testing.T) {
	w := newLimitsWorkbench(t)
	locateEdits := func(file, oldLine string) ([]seam.Edit, error) {
		patch := "--- old\n+++ new\n@@ -1 +1 @@\n-" + oldLine + "\n+adult 21\n"
		return w.newSession().locateEdits(t.Context(), TryOptions{File: file, Patch: "-", Stdin: strings.NewReader(patch)})
	}
	edits, err := locateEdits("limits.txt", "adult 18")
	expect.NoError(t, err)
	expect.Elements(t, edits, seam.Edit{File: "limits.txt", Line: 1, Text: "adult 21\nsenior 65\n"})
	expect.ErrorContains(t, getError(locateEdits("limits.txt", "child 13")), "limits.txt")
	expect.ErrorContains(t, getError(locateEdits("missing.txt", "adult 18")), `"missing.txt" is not a file`)
}

func TestPatchedFileIsNamedFromTheRepositoryOrTheWorkingDirectory(t *testing.T) {
	w := newWorkbench(t, "svc/go.mod", "module example.com/svc\n", "svc/shop/shop.go", shopSource)
	runGit(t, w.root, initRepository)
	w.root = filepath.Join(w.root, "svc", "shop")
	for _, name := range []string{"svc/shop/shop.go", "b/svc/shop/shop.go", "shop.go"} {
		file, err := w.newSession().resolvePatchedFile(t.Context(), name)
		expect.NoError(t, err)
		expect.Equal(t, file, "shop/shop.go")
	}
}
