package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// tree makes a directory of empty files.
func tree(t *testing.T, names ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		put(t, root, name, "")
	}
	return root
}

func put(t *testing.T, root, name, content string) {
	t.Helper()
	if err := textfile.Write(filepath.Join(root, name), []byte(content)); err != nil {
		t.Fatal(err)
	}
}

// loadText loads a config in a small module.
func loadText(t *testing.T, text string) (*Config, error) {
	t.Helper()
	root := tree(t, "go.mod", "main.go", "pkg/billing/bill.go", "pkg/billing/bill_mock.go", "pkg/auth/auth.go",
		"e2e/all_test.go", "docs/notes.md", ".hidden/secret_gen.go", "app/[id/page.go")
	put(t, root, FileName, text)
	return Load(Flags{Cwd: root})
}

func mustLoad(t *testing.T, text string) *Config {
	t.Helper()
	c, err := loadText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func same[T any](t *testing.T, what string, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s:\n actual %+v\nwant %+v", what, actual, expected)
	}
}

func TestNoFileGivesTheDefaults(t *testing.T) {
	root := tree(t, "go.mod")
	c, err := Load(Flags{Cwd: root})
	same(t, "error", err, nil)
	same(t, "config", c, &Config{
		Root: root, Dir: root, Out: filepath.Join(root, "out", "reports", "mutation"), Version: 1,
		PathsToMutate: Patterns{"."}, TestsDir: Patterns{"."}, TimeoutFactor: 10, Thresholds: Thresholds{High: 80, Low: 60},
	})
}

func TestTheRootIsFoundFromBelow(t *testing.T) {
	for _, test := range []struct {
		name, files, cwd, flag, gowork string
		root, file                     string
	}{
		{name: "module", files: "go.mod mutation.toml a/b/x.go", cwd: "a/b", root: ".", file: "mutation.toml"},
		{name: "no file", files: "go.mod a/x.go", cwd: "a", root: "."},
		{name: "no module", files: "a/x.js", cwd: "a", root: "a"},
		{name: "no module but a config", files: "mutation.toml a/x.js", cwd: "a", root: ".", file: "mutation.toml"},
		{name: "inner module", files: "go.mod mutation.toml a/go.mod", cwd: "a", root: "a"},
		{name: "workspace", files: "go.work mutation.toml a/go.mod", cwd: "a", root: ".", file: "mutation.toml"},
		{name: "workspace off", files: "go.work mutation.toml a/go.mod", cwd: "a", gowork: "off", root: "a"},
		{name: "workspace without a file", files: "go.work a/go.mod", cwd: "a", root: "a"},
		{name: "module's own file", files: "go.work mutation.toml a/go.mod a/mutation.toml", cwd: "a", root: "a", file: "a/mutation.toml"},
		{name: "named elsewhere", files: "go.mod ci/nightly.toml", cwd: "ci", flag: "nightly.toml", root: ".", file: "ci/nightly.toml"},
		{name: "named beside a module", files: "go.mod a/go.mod a/x.toml", cwd: ".", flag: "a/x.toml", root: "a", file: "a/x.toml"},
		{name: "named with no module", files: "a/x.toml", cwd: ".", flag: "a/x.toml", root: "a", file: "a/x.toml"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Setenv("GOWORK", test.gowork)
			top := tree(t, strings.Fields(test.files)...)
			c, err := Load(Flags{Cwd: filepath.Join(top, test.cwd), File: test.flag})
			if err != nil {
				t.Fatal(err)
			}
			if test.file != "" {
				test.file = filepath.Join(top, test.file)
			}
			same(t, "root and file", []string{c.Root, c.File}, []string{filepath.Join(top, test.root), test.file})
		})
	}
}

func TestDirsFollowTheFlags(t *testing.T) {
	root := tree(t, "go.mod", "a/x.go")
	c, err := Load(Flags{Cwd: filepath.Join(root, "a"), Out: "reports"})
	same(t, "error", err, nil)
	same(t, "partial", c.PartialOut(), filepath.Join(root, "a", "reports", "partial"))
	same(t, "inside", c.Display(c.Out), "reports")
	same(t, "outside", c.Display(c.StateDir()), filepath.Join(root, ".thresh"))
	same(t, "absolute", c.Abs(root+"/a/.."), root)
}

func TestBadFlagsAreUsageErrors(t *testing.T) {
	root := tree(t, "go.mod")
	for expected, flags := range map[string]Flags{
		"--cwd: ":                {Cwd: filepath.Join(root, "absent")},
		"is not a directory":     {Cwd: filepath.Join(root, "go.mod")},
		"cannot read the config": {Cwd: root, File: "absent.toml"},
	} {
		if _, err := Load(flags); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), expected) {
			t.Errorf("%+v: actual %v, expected %q", flags, err, expected)
		}
	}
}

func TestTheStateDirIgnoresItself(t *testing.T) {
	c := Default(tree(t))
	for _, expected := range []string{"*\n", "edited"} {
		same(t, "error", c.MakeStateDir(), nil)
		actual, _ := os.ReadFile(filepath.Join(c.StateDir(), ".gitignore"))
		same(t, ".gitignore", string(actual), expected)
		put(t, c.StateDir(), ".gitignore", "edited")
	}
}

func TestValuesAreReadAndPathsCleaned(t *testing.T) {
	c := mustLoad(t, `
version = 1
paths_to_mutate = ["./pkg/billing/", " pkg/auth/**/*.go ", "main.go", "app/[id"]
do_not_mutate = ["**/*_mock.go", "gone/"]
tests_dir = ["./pkg/...", "e2e"]
test_args = ["-short"]
enable_operators = [" error_wrap"]
timeout_factor = 2
max_workers = 1024
fail_untested = true
cache_inputs = ['sql\*.sql', "$DSN"]
[thresholds]
high = 100
low = 0
break = 72.5
reach = 0
[floors]
"./pkg/billing/..." = 100
[[seam]]
name = "s"
file = "./docs/notes.md"
markers = ["a", "b"]
command = ["make"]
mutation = [{id = "m", find = "x", replace = "", allow = "known"}]
`)
	same(t, "paths", c.PathsToMutate, Patterns{"pkg/billing", "pkg/auth/**/*.go", "main.go", "app/[id"})
	same(t, "exclusions", c.DoNotMutate, Patterns{"**/*_mock.go", "gone"})
	same(t, "tests", c.TestsDir, Patterns{"pkg", "e2e"})
	same(t, "lists", [][]string{c.TestArgs, c.EnableOperators, c.CacheInputs}, [][]string{{"-short"}, {"error_wrap"}, {"sql/*.sql", "$DSN"}})
	same(t, "numbers", []float64{c.TimeoutFactor, float64(c.MaxWorkers), *c.Thresholds.Break, *c.Thresholds.Reach}, []float64{2, 1024, 72.5, 0})
	same(t, "switches", []bool{c.FailUntested, c.OwnTestsOnly}, []bool{true, false})
	same(t, "floors", c.Floors, map[string]float64{"pkg/billing": 100})
	same(t, "warnings", c.Warnings, nil)
	same(t, "seams", c.Seams, []Seam{{
		Name: "s", File: "docs/notes.md", Markers: []string{"a", "b"}, Command: []string{"make"},
		Mutations: []Mutation{{ID: "m", Find: "x", Allow: "known"}},
	}})
}

func TestOwnTestsMayBeAStringOrAList(t *testing.T) {
	for _, text := range []string{`tests_dir = "own"`, `tests_dir = ["own"]`} {
		c := mustLoad(t, text)
		same(t, text, c.OwnTestsOnly, true)
		same(t, text, c.TestsDir, Patterns{"."})
	}
}

func TestOneColourThresholdMovesTheOthersDefault(t *testing.T) {
	for text, expected := range map[string]Thresholds{
		"high = 50": {High: 50, Low: 50},
		"high = 0":  {},
		"low = 90":  {High: 90, Low: 90},
		"low = 100": {High: 100, Low: 100},
		"low = 70":  {High: 80, Low: 70},
	} {
		same(t, text, mustLoad(t, "[thresholds]\n"+text).Thresholds, expected)
	}
}

func TestAFileSavedOnWindowsReadsLikeACleanOne(t *testing.T) {
	c := mustLoad(t, "\ufeff"+strings.ReplaceAll(`paths_to_mutate = ['.\pkg\auth\', "pkg\\auth", "pkg\billing"]
[[seam]]
name = "s"
file = 'pkg\auth\auth.go'
[[seam.mutation]]
id = "m"
find = """
a
b"""
replace = "c"
`, "\n", "\r\n"))
	same(t, "paths", c.PathsToMutate, Patterns{"pkg/auth", "pkg/auth", "pkg/billing"})
	same(t, "seam", []string{c.Seams[0].File, c.Seams[0].Mutations[0].Find}, []string{"pkg/auth/auth.go", "a\nb"})
}

func TestWritablePathsAreExpanded(t *testing.T) {
	home := tree(t)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("DATA", filepath.Join(home, "data"))
	c := mustLoad(t, `writable = ["~", "~/.cache", "$DATA/x", "tmp", "~tilde"]`)
	same(t, "writable", c.Writable, []string{
		home, filepath.Join(home, ".cache"), filepath.Join(home, "data", "x"), filepath.Join(c.Root, "tmp"), filepath.Join(c.Root, "~tilde"),
	})
}

func TestAGlobMeantToCrossDirsIsWarnedOf(t *testing.T) {
	c := mustLoad(t, `do_not_mutate = ["*_mock.go", "*.go", "*_none.go", "*_gen.go", "billing"]`)
	same(t, "warnings", c.Warnings, []string{`do_not_mutate: "*_mock.go" matches nothing, as * stays within one directory; write "**/*_mock.go"`})
}
