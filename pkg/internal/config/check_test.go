package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

func TestEachProblemIsNamedOnceWithItsKey(t *testing.T) {
	const edit = `mutation = [{id = "m", find = "a", replace = "b"}]`
	seam := func(keys string) string { return `seam = [{name = "s", file = "main.go", ` + keys + `}]` }
	for _, test := range [][2]string{
		{`path_to_mutate = []`, `: path_to_mutate: unknown key; did you mean "paths_to_mutate"?`},
		{`TEST_ARGS = []`, `: TEST_ARGS: unknown key; did you mean "test_args"?`},
		{`Root = "/"`, `: Root: unknown key`},
		{`"-" = "/"`, `: -: unknown key`},
		{`break = 60`, `: break: unknown key; move it under [thresholds]`},
		{"[thresholds]\ntest_args = []", `: thresholds.test_args: unknown key; move it above the first [heading]`},
		{"[thresholds]\nbraek = 1", `: thresholds.braek: unknown key; did you mean "break"?`},
		{`test_args = "-short"`, `: test_args: must be a list of strings such as ["a", "b"], not the string "-short"`},
		{`paths_to_mutate = ["pkg", 3]`, `: paths_to_mutate[2]: must be a string, not 3`},
		{`enable_operators = [true]`, `: enable_operators[1]: must be a string, not true`},
		{`paths_to_mutate = ["docs/notes.go"]`, `: paths_to_mutate: "docs/notes.go" matches no Go file`},
		{`fail_untested = 1`, `: fail_untested: must be true or false, not 1`},
		{`max_workers = 1.5`, `: max_workers: must be a whole number, not 1.5`},
		{`timeout_factor = []`, `: timeout_factor: must be a number, not a list`},
		{`thresholds = 80`, `: thresholds: must be a table, not 80`},
		{`floors = 80`, `: floors: must be a table, not 80`},
		{"[floors]\npkg.auth = 80", `: floors."pkg": must be a number, not a table`},
		{"[seam]", `: seam: must be a list of tables, each under a [[double-bracket]] heading, not a table`},
		{`seam = [1]`, `: seam[1]: must be a table, not 1`},
		{`version = 0`, `: version: must be 1, not 0`},
		{"version = 2\nnew_key = 1", ` has version 2, but this thresh reads up to version 1; upgrade thresh`},
		{"\ntest_args = ]", `:2: expected value but found ']' instead`},
		{`serial = ["pkg\auth"]`, `:1: invalid escape in string '\a'; write a path with / or put it in 'single quotes'`},
		{`serial = ["pkg\util"]`, `:1: expected four hexadecimal digits after '\u', but got "pkg\\ut" instead; write a path with / or put it in 'single quotes'`},
		{`paths_to_mutate = []`, `: paths_to_mutate: is empty; leave the key out to mean "./..."`},
		{`tests_dir = []`, `: tests_dir: is empty; leave the key out to mean "./..."`},
		{`paths_to_mutate = [" "]`, `: paths_to_mutate: " " is empty`},
		{`paths_to_mutate = ["pkg/biling"]`, `: paths_to_mutate: "pkg/biling" matches no Go file; did you mean "billing"?`},
		{`paths_to_mutate = ["mian.go"]`, `: paths_to_mutate: "mian.go" matches no Go file; did you mean "main.go"?`},
		{`paths_to_mutate = ["docs"]`, `: paths_to_mutate: "docs" matches no Go file`},
		{`paths_to_mutate = ["no/such/*.go"]`, `: paths_to_mutate: "no/such/*.go" matches no Go file`},
		{`paths_to_mutate = ["e2e"]`, `: paths_to_mutate: "e2e" matches only test files, which get no mutants`},
		{`do_not_mutate = ["pkg/[a"]`, `: do_not_mutate: "pkg/[a" is not a valid glob; check its [ ] and { }`},
		{`tests_dir = ["e2e/all_test.go"]`, `: tests_dir: "e2e/all_test.go" names files, but tests run by package; name the directory`},
		{`tests_dir = ["own", "e2e"]`, `: tests_dir: "own" must stand alone; write "./own" for a directory of that name`},
		{`serial = ["integration"]`, `: serial: "integration" matches no Go file`},
		{`serial = [""]`, `: serial: "" is empty`},
		{`disable_operators = ["bounds"]`, `: disable_operators: unknown operator "bounds"; did you mean "boundary"?`},
		{"enable_operators = ['logical']\ndisable_operators = ['logical', 'bitwise']", `: disable_operators: "logical" is also in enable_operators; keep one`},
		{`timeout_factor = 0.9`, `: timeout_factor: must be from 1 to 10000, not 0.9`},
		{`timeout_factor = nan`, `: timeout_factor: must be from 1 to 10000, not NaN`},
		{`max_workers = -1`, `: max_workers: must be from 1 to 1024, or 0 to let thresh choose, not -1`},
		{`max_workers = 1025`, `: max_workers: must be from 1 to 1024, or 0 to let thresh choose, not 1025`},
		{`test_command = [""]`, `: test_command[1]: must name a program`},
		{`worker_setup = [" ", "x"]`, `: worker_setup[1]: must name a program`},
		{`worker_teardown = [""]`, `: worker_teardown[1]: must name a program`},
		{`writable = [""]`, `: writable[1]: "" is empty`},
		{`writable = ["~/$THRESH_UNSET/x"]`, `: writable[1]: "~/$THRESH_UNSET/x" uses $THRESH_UNSET, which is not set`},
		{`thresholds = {high = 101}`, `: thresholds.high: must be from 0 to 100, not 101`},
		{`thresholds = {low = -1}`, `: thresholds.low: must be from 0 to 100, not -1`},
		{`thresholds = {high = 50, low = 51}`, `: thresholds.low: 51 is above thresholds.high, 50`},
		{`thresholds = {break = 100.5}`, `: thresholds.break: must be from 0 to 100, not 100.5`},
		{`thresholds = {reach = nan}`, `: thresholds.reach: must be from 0 to 100, not NaN`},
		{`floors = {pkg = -5}`, `: floors."pkg": must be from 0 to 100, not -5`},
		{`floors = {"" = 5}`, `: floors."": "" is empty`},
		{`floors = {pkg = 5, "pkg/" = 6}`, `: floors."pkg/": is a second floor for "pkg"; keep one`},
		{`seam = [{name = "s", ` + edit + `}]`, `: seam[1].file: is missing`},
		{`seam = [{name = " ", file = "x", ` + edit + `}]`, `: seam[1].name: is empty`},
		{`seam = [{name = "s", file = "", ` + edit + `}]`, `: seam[1].file: "" is empty`},
		{`seam = [{name = "s", file = "x", ` + edit + `}, {name = "s", file = "y", ` + edit + `}]`, `: seam[2].name: "s" is used twice`},
		{seam(`declaration = "F", markers = ["a", "b"], ` + edit), `: seam[1]: has both declaration and markers; keep one`},
		{seam(`markers = ["a"], ` + edit), `: seam[1].markers: must be a start and an end, such as ["BEGIN x", "END x"]`},
		{seam(`markers = ["a", ""], ` + edit), `: seam[1].markers: must be a start and an end, such as ["BEGIN x", "END x"]`},
		{seam(`tests = "T", command = ["x"], ` + edit), `: seam[1]: has both tests and command; keep one`},
		{seam(`tests = "(", ` + edit), ": seam[1].tests: error parsing regexp: missing closing ): `(`"},
		{seam(`command = [""], ` + edit), `: seam[1].command[1]: must name a program`},
		{seam(`declaration = "F"`), `: seam[1].mutation: is missing`},
		{seam(`mutation = []`), `: seam[1].mutation: is empty; add a [[seam.mutation]]`},
		{seam(`mutation = ["x"]`), `: seam[1].mutation[1]: must be a table, not the string "x"`},
		{seam(`mutation = [{id = "m", find = "a"}]`), `: seam[1].mutation[1].replace: is missing`},
		{seam(`mutation = [{id = "m", find = "", replace = ""}]`), `: seam[1].mutation[1].find: is empty`},
		{seam(`mutation = [{id = "m", find = "a", replace = "a"}]`), `: seam[1].mutation[1].replace: is the same as find, so it changes nothing`},
		{seam(`mutation = [{id = "m", find = "a", replace = "b"}, {id = "m", find = "a", replace = "c"}]`), `: seam[1].mutation[2].id: "m" is used twice`},
	} {
		_, err := loadText(t, test[0])
		if expected := FileName + test[1]; exitcode.FromError(err) != exitcode.Usage || err.Error() != expected {
			t.Errorf("%s\n actual %v\nwant %s", test[0], err, expected)
		}
	}
}

func TestAllProblemsComeInOneMessage(t *testing.T) {
	_, err := loadText(t, "max_workers = 'two'\ncolour = true\npaths_to_mutate = ['.', 'nowhere']\nseam = [1, {name = 's', file = 'f', mutation = [1, {id = '', find = 'a', replace = ''}]}]")
	same(t, "message", fmt.Sprint(err), `mutation.toml has 6 problems:
  max_workers: must be a whole number, not the string "two"
  seam[1]: must be a table, not 1
  seam[2].mutation[1]: must be a table, not 1
  colour: unknown key
  paths_to_mutate: "nowhere" matches no Go file
  seam[2].mutation[2].id: is empty`)
}

func TestAFloodOfProblemsIsCutShort(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "k%d = 1\n", i)
	}
	_, err := loadText(t, text.String())
	if message := fmt.Sprint(err); !strings.Contains(message, "has 200 problems") || strings.Count(message, "\n") != 50 {
		t.Errorf("actual %s", message)
	}
}

func TestAnOperatorLikeNoOtherListsThemAll(t *testing.T) {
	if _, err := loadText(t, `enable_operators = ["zzzzzzzzzzzz"]`); !strings.Contains(fmt.Sprint(err), "choose from arithmetic, ") {
		t.Errorf("actual %v", err)
	}
}

func TestTheTimeoutFactorsBoundsAreInclusive(t *testing.T) {
	for factor, valid := range map[float64]bool{1: true, 10000: true, 10001: false} {
		same(t, fmt.Sprint(factor), CheckTimeoutFactor(factor) == nil, valid)
	}
}

func TestOnlyNearNamesAreSuggested(t *testing.T) {
	for typo, expected := range map[string]string{"lxx": "low", "xxx": "", "thresXXXXX": "thresholds", "threXXXXXX": ""} {
		if expected != "" {
			expected = fmt.Sprintf("; did you mean %q?", expected)
		}
		same(t, typo, Suggest(typo, []string{"low", "thresholds"}), expected)
	}
}

func TestKeysAreDottedWithTheirTables(t *testing.T) {
	for key, expected := range map[string]bool{"test_args": true, "floors": true, "seam.mutation.find": true, "seam": false, "-": false} {
		same(t, key, slices.Contains(Keys(), key), expected)
	}
}
