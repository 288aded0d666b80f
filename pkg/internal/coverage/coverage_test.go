package coverage

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/report"
)

// read lays out a workspace in a directory called svc, and reads text as its coverage file.
func read(t *testing.T, text string) (Profile, error) {
	t.Helper()
	root := filepath.Join(t.TempDir(), "svc")
	for name, content := range map[string]string{
		"go.mod": "module example.com/app\n", "lib/go.mod": "module example.com/lib\n",
		"a.go": "package a; func f() { one()\néé(x)\nthree()\nfour()\nfive()\n}\n", "sub/a.go": "", "lib/deep/b.go": "", "mocks/a.go": "",
		"cover.out": strings.ReplaceAll(text, "$ROOT", root),
	} {
		if err := textfile.Write(filepath.Join(root, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return Read(filepath.Join(root, "cover.out"), root, []string{"a.go", "sub/a.go", "lib/deep/b.go", "gone.go"})
}

func mustRead(t *testing.T, text string) Profile {
	t.Helper()
	profile, err := read(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

func at(line, column int) *report.Mutant {
	return &report.Mutant{Location: report.Location{Start: report.Position{Line: line, Column: column}}}
}

func TestOnlyLinesWithAZeroCountAreUnreached(t *testing.T) {
	const lcov = "TN:\n# note\nSF:a.go\nFN:1,f\nFNDA:0,f\nDA:1,0\nDA:2,1e+06,sum\nDA:3,0\nBRDA:4,0,0,0\nDA:5,2\nend_of_record\n" +
		"SF:./a.go\nDA:3,1\nend_of_record\nSF:a.go\nDA:5,0\nend_of_record\n"
	for name, text := range map[string]string{
		"clean":   lcov,
		"windows": "\ufeff" + strings.ReplaceAll(lcov, "\n", "\r\n"),
		"old mac": strings.ReplaceAll(lcov, "\n", "\r"),
		"spaced":  strings.NewReplacer("\n", " \n\n\t", ":", " : ", ",", " , ").Replace(lcov),
	} {
		profile := mustRead(t, text)
		for m, expected := range map[*report.Mutant]bool{at(1, 23): true, at(2, 1): false, at(3, 1): false, at(4, 1): false, at(5, 1): false} {
			if actual := profile.IsUncovered("a.go", m); actual != expected {
				t.Errorf("%s: line %d uncovered = %v", name, m.Location.Start.Line, actual)
			}
		}
		if profile.IsUncovered("sub/a.go", at(1, 1)) {
			t.Errorf("%s: a file that is not mentioned is uncovered", name)
		}
	}
}

func TestGoProfileIsReadByColumn(t *testing.T) {
	profile := mustRead(t, "\nmode: count\r\nexample.com/app/a.go:2.1,2.7 1 0 \r\nexample.com/app/a.go:3.1,4.3 2 0\n\n"+
		"mode: count\nexample.com/app/a.go:3.1,4.3 2 7\nexample.com/app/a.go:5.1,5.3 4 0\n")
	for column, expected := range map[int]bool{2: true, 3: true, 4: true, 5: false} {
		if actual := profile.IsUncovered("a.go", at(2, column)); actual != expected {
			t.Errorf("column %d uncovered = %v", column, actual)
		}
	}
	if profile.IsUncovered("a.go", at(4, 1)) {
		t.Error("a block that ran in the second profile is uncovered")
	}
	for lines, expected := range map[[2]int]report.Ratio{{1, 6}: {Part: 2, Whole: 7}, {2, 6}: {}, {0, 0}: {}} {
		if actual := profile.Share("a.go", lines[0], lines[1]); actual != expected {
			t.Errorf("share of lines %v = %#v, expected %#v", lines, actual, expected)
		}
	}
	if actual := profile.Share("sub/a.go", 1, 9); actual.Whole != 0 {
		t.Errorf("share of a file that is not mentioned = %#v", actual)
	}
}

// findUncovered returns the lines of source on which a mutant at the first "1" is uncovered.
func findUncovered(t *testing.T, profile Profile, source string) (lines []string) {
	t.Helper()
	for i, line := range strings.Split(source, "\n") {
		if column := strings.Index(line, "1"); column >= 0 && profile.IsUncovered("m.go", at(i+1, column+1)) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func TestZeroCountOfALineSaysNothingOfCodeOutsideItsBlocks(t *testing.T) {
	const source = `package m

var limit, hook = 1, func() {}

func F(n int, c []chan int) {
	switch {
	case n > 1:
		n = 11
	}
	select {
	case <-c[1]:
	default:
	}
	call(func() {
	}, n+1)
	if n > 9 {
		switch n {
		case 111:
		}
	}
}
`
	root := loadtest.Module(t, "-- m.go --\n"+source)
	profile, err := Parse("SF:m.go\nDA:3,0\nDA:6,1\nDA:7,0\nDA:8,0\nDA:10,1\nDA:11,0\nDA:14,1\nDA:15,0\nDA:16,1\nDA:17,0\nDA:18,0\n", root, []string{"m.go"})
	expect.NoError(t, err)
	expect.Equal(t, strings.Join(findUncovered(t, profile, source), "; "), "n = 11; case 111:")
}

// measureCoverage returns go test's profile of source, as m.go, for a test with testBody.
func measureCoverage(t *testing.T, source, testBody string) Profile {
	t.Helper()
	loadtest.SkipIfShort(t)
	root := loadtest.Module(t, "-- m.go --\n"+source+"-- m_test.go --\npackage m\n\nimport \"testing\"\n\nfunc Test(*testing.T) { "+testBody+" }\n")
	command := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-coverprofile=cover.out")
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	profile, err := Read(filepath.Join(root, "cover.out"), root, []string{"m.go"})
	expect.NoError(t, err)
	return profile
}

func TestShareFollowsLineDirectivesAtAnyColumn(t *testing.T) {
	const source = `package m

/*line first.y:100:1*/func First(n int) int {
	if n > 1 {
		return 1
	}
	return n
}

/*line first.y:200*/ func Single(n int) int { return n }

var Literal = /*line literal.y:300:1*/ func(n int) int { return n }

func Inner(n int) int { /*line :400:1*/ if n > 1 { /*line :500:1*/ return 1 }
//line inner.y:600
	return n
}

/*line same.y:10:1*/func Left() { print() }
/*line same.y:10:50*/func Right() { print() }
`
	profile := measureCoverage(t, source, "First(0); Single(0); Literal(0); Inner(0); Left()")
	for lines, expected := range map[[2]int]report.Ratio{
		{3, 8}: {Part: 2, Whole: 3}, {10, 10}: {Part: 1, Whole: 1}, {12, 12}: {Part: 1, Whole: 1}, {14, 17}: {Part: 2, Whole: 3},
		{19, 19}: {Part: 1, Whole: 1}, {20, 20}: {Whole: 1},
	} {
		if actual := profile.Share("m.go", lines[0], lines[1]); actual != expected {
			t.Errorf("share of lines %v = %#v, expected %#v", lines, actual, expected)
		}
	}
}

func TestGoProfileIsReadThroughLineDirectives(t *testing.T) {
	const source = `package m

//line m.go:300:2
func Tested(n int) int {
	return n + 1 // tested
}

//line m.go:4:2
func Untested(n int) int {
	return n + 1 // untested
}

//line grammar/m.y:70
func WithoutColumns(n int) int {
	if n > 1 {
		return 1 // untested branch
	}
	return n
}

func Interrupted(n int) int {
	n++
//line m.go:5
	return n + 1 // tested after a directive
}
`
	profile := measureCoverage(t, source, "Tested(0); WithoutColumns(0); Interrupted(0)")
	expect.Equal(t, strings.Join(findUncovered(t, profile, source), "; "), "return n + 1 // untested; return 1 // untested branch")
	expect.Equal(t, profile.Share("m.go", 4, 6), report.Ratio{Part: 1, Whole: 1})
	expect.Equal(t, profile.Share("m.go", 9, 11), report.Ratio{Whole: 1})
}

func TestNamesAreMatchedToSources(t *testing.T) {
	for names, expected := range map[string]string{
		`.\sub\a.go`:                              "sub/a.go",
		"svc/a.go other/sub/a.go":                 "a.go",
		"example.com/app/sub/a.go":                "sub/a.go",
		"example.com/lib/deep/b.go":               "lib/deep/b.go",
		"$ROOT/sub/a.go":                          "sub/a.go",
		"/ci/job/sub/a.go":                        "sub/a.go",
		`C:\job\a.go`:                             "a.go",
		"/z/a.go /z/sub/a.go /a/a.go":             "a.go sub/a.go",
		"/z/mocks/a.go /z/sub/a.go":               "sub/a.go",
		"./other/a.go /ci/sub/a.go":               "sub/a.go",
		"$ROOT/lib/deep/b.go /z/a.go /z/sub/a.go": "lib/deep/b.go",
	} {
		profile := mustRead(t, "SF:"+strings.ReplaceAll(names, " ", "\nSF:"))
		if actual := strings.Join(slices.Sorted(maps.Keys(profile)), " "); actual != expected {
			t.Errorf("%s matched %q, expected %q", names, actual, expected)
		}
	}
}

func TestBadFilesAreUsageErrorsThatNameTheCause(t *testing.T) {
	for text, expected := range map[string]string{
		"":                               "is neither LCOV",
		"<coverage/>":                    "is neither LCOV",
		"mode: set\n":                    "names no file",
		"mode: set\na.go:1.1,2":          "not a valid Go cover profile",
		"SF:a.go\nDA:1":                  `"DA:1" on line 2`,
		"SF:a.go\r\nDA:x,1":              `"DA:x,1" on line 2`,
		"SF:a.go\nend_of_record\nDA:1,0": "on line 3",
		"SF:gone.go":                     "cannot be read",
		"SF:src/index.ts\nDA:1,0":        `matches none of the sources: it names files such as "src/index.ts"`,
		"mode: set\nexample.com/other/a.go:1.1,2.1 1 0": "matches none of the sources",
	} {
		if _, err := read(t, text); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: error = %v, expected %q", text, err, expected)
		}
	}
	if _, err := Read(filepath.Join(t.TempDir(), "missing"), os.TempDir(), nil); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), "cannot read") {
		t.Errorf("missing file: error = %v", err)
	}
}

func TestBlocksAreFoundUnderThePathAndLinesOfADirective(t *testing.T) {
	for _, directive := range []string{"//line grammar/m.y:70\n", "/*line grammar/m.y:69*/\n"} {
		source := "package m\n" + directive + `func F(n int) int {
	if n > 1 {
		return 1 // untested
	}
	return n
}

func Interrupted(n int) int {
	// A comment is no directive.
//line m.y:90
	return n + 1 // after a directive
}
`
		profile, err := Parse("mode: set\nm.y:70.0,71.0 1 1\nm.y:71.0,73.0 2 0\nm.y:74.0,74.0 4 1\nm.y:90.0,90.0 8 0\n", loadtest.Module(t, "-- m.go --\n"+source), []string{"m.go"})
		expect.NoError(t, err)
		expect.Elements(t, findUncovered(t, profile, source), "return 1 // untested")
		expect.Equal(t, profile.Share("m.go", 3, 8), report.Ratio{Part: 5, Whole: 7})
	}
}

func TestCountAtThePhysicalLineOverridesAZeroCountAtTheDirectivesLine(t *testing.T) {
	const source = "package m\n\n//line m.go:100\nfunc F() {\n\t// Both calls have a zero count.\n\tran(1)\n\tskipped(1)\n}\n"
	profile, err := Parse("SF:m.go\nDA:102,0\nDA:103,0\nDA:6,1\n", loadtest.Module(t, "-- m.go --\n"+source), []string{"m.go"})
	expect.NoError(t, err)
	expect.Elements(t, findUncovered(t, profile, source), "skipped(1)")
}

func TestHeaderPartIsUncoveredOnlyWithItsStatement(t *testing.T) {
	const source = `package m

func F(c chan int) {
	for n := 0;
		n < 9; n += 1 {
	}
	if
	n := 1; n > 0 {
	} else if n < 1 {
	}
	select {
	case c <- 1:
		body(1)
	}
label:
	labeled(1)
}
`
	profile, err := Parse("SF:m.go\nDA:4,1\nDA:5,0\nDA:7,1\nDA:8,0\nDA:9,0\nDA:11,1\nDA:12,0\nDA:13,0\nDA:15,1\nDA:16,0\n", loadtest.Module(t, "-- m.go --\n"+source), []string{"m.go"})
	expect.NoError(t, err)
	expect.Elements(t, findUncovered(t, profile, source), "} else if n < 1 {", "body(1)", "labeled(1)")
}

func TestSourceOutsideAnyModuleIsMatchedByItsPath(t *testing.T) {
	root := t.TempDir()
	loadtest.Write(t, root, "p/a.go", "package p\nfunc f() { g() }\n")
	profile, err := Parse("SF:p/a.go\nDA:2,1\n", root, []string{"p/a.go"})
	expect.NoError(t, err)
	expect.Equal(t, profile.Share("p/a.go", 2, 2), report.Ratio{Part: 1, Whole: 1})
}
