package floor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestStatsOfEveryShapeAreRead(t *testing.T) {
	const counts = `"killed":1,"survived":2,"no_tests":3,"skipped":4,"suspicious":5,"timeout":6,"check_was_interrupted_by_user":7,"segfault":8`
	all := func(total int) Stats {
		return Stats{Killed: 1, Survived: 2, NoTests: 3, Skipped: 4, Suspicious: 5, Timeout: 6, Interrupted: 7, Segfault: 8, Total: total}
	}
	for _, test := range []struct {
		text     string
		expected Stats
	}{
		{`{` + counts + `,"total":36}`, all(36)},
		{`{` + counts + `,"total":40.0}`, all(40)},
		{"\ufeff{\r\n" + counts + "}\r\n", all(36)},
		{`{"summary":{` + counts + `},"files":[]}`, all(36)},
		{`{` + counts + `,"summary":"text","schemaVersion":"1"}`, all(36)},
		{`{"killed":1000000000,"survived":0}`, Stats{Killed: 1e9, Total: 1e9}},
	} {
		if run, err := Read(writeFile(t, t.TempDir(), report.StatsFile, test.text)); err != nil || run != (Run{Stats: test.expected}) {
			t.Errorf("%s: actual %+v, %v", test.text, run, err)
		}
	}
}

// The sample was written by StrykerJS 8.7.1, which scored it 80. Its paths, settings, logo and stack traces were removed.
func TestAReportOfStrykerJSIsRead(t *testing.T) {
	run, err := Read(filepath.Join("testdata", "strykerjs.json"))
	if err != nil || run.Stats != (Stats{Killed: 4, Survived: 1, Total: 5}) || run.Report.Files["src/price.js"] == nil {
		t.Errorf("actual %+v, %v", run, err)
	}
}

func TestReportsThatDepartFromTheSchemaAreRead(t *testing.T) {
	const mutants = `"mutants":[{"id":1,"status":"Killed","killedBy":[2],"location":null},{"status":"Survived"},{"status":"BuildError"},{"status":"Skipped"}]`
	for _, text := range []string{
		`{"schemaVersion":1,"thresholds":{"high":80.5},"files":{"src/a.cs":{` + mutants + `}}}`,
		`{"files":{"src/a.cs":{` + mutants + `}},"testFiles":[]}`,
		`{"name":"App","childResults":[{"name":"src","childResults":[{"name":"a.cs",` + mutants + `}]}]}`,
	} {
		run, err := Read(writeFile(t, t.TempDir(), "mutation.json", text))
		if err != nil || run.Stats != (Stats{Killed: 1, Survived: 1, Skipped: 1, Total: 4}) || run.Report.Files["src/a.cs"] == nil {
			t.Errorf("%s: actual %+v, %v", text, run, err)
		}
	}
}

func TestBadStatsAreUntrustedWithTheCause(t *testing.T) {
	dir := t.TempDir()
	untrusted := func(path, expected string) {
		t.Helper()
		if _, err := Read(path); exitcode.FromError(err) != exitcode.Untrusted || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
	untrusted(filepath.Join(dir, "absent.json"), "run mutate first")
	untrusted(dir, "cannot read the stats")
	for _, test := range [][2]string{
		{" \n", "it is empty"},
		{`{"killed": 3, "surv`, "cut off"},
		{`{"killed":1,"survived":0} {}`, "is not JSON"},
		{`[]`, "it is a JSON array"},
		{`null`, `needs the counts`},
		{`{}`, `needs the counts`},
		{`{"killed":1}`, `needs the counts`},
		{`{"survived":1}`, `needs the counts`},
		{`{"summary":3}`, `"summary": it is a JSON number`},
		{`{"killed":-1,"survived":0}`, `"killed" is -1`},
		{`{"killed":1.5,"survived":0}`, `"killed" is 1.5`},
		{`{"killed":"1","survived":0}`, `"killed" is "1"`},
		{`{"killed":1,"survived":null}`, `"survived" is null`},
		{`{"killed":1,"survived":0,"segfault":1000000001}`, `"segfault" is 1000000001`},
		{`{"killed":2,"survived":1,"total":2}`, `"total" is 2, but the other counts add up to 3`},
		{`{"files":null}`, `"files" is null`},
		{`{"files":{"a.js":{}}}`, `"a.js" has no list of "mutants"`},
		{`{"files":{"a.js":{"mutants":[null]}}}`, `unknown status ""`},
		{`{"schemaVersion":"2","files":{},"thresh":{"format":2}}`, "upgrade thresh"},
		{`{"schemaVersion":"9","files":{}}`, "upgrade thresh"},
	} {
		untrusted(writeFile(t, dir, "stats.json", test[0]), test[1])
	}
}

func TestStatsBringTheReportBesideThemOnlyWhenItAgrees(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, report.ReportFile, `{"schemaVersion":"2","files":{"a.go":{"mutants":[{"status":"Killed"}]}}}`)
	for _, test := range []struct {
		name, text string
		brought    bool
	}{
		{report.StatsFile, `{"killed":1,"survived":0}`, true},
		{report.StatsFile, `{"killed":2,"survived":0}`, false},
		{"other.json", `{"killed":1,"survived":0}`, false},
	} {
		if run, err := Read(writeFile(t, dir, test.name, test.text)); err != nil || (run.Report != nil) != test.brought {
			t.Errorf("%+v: actual %+v, %v", test, run, err)
		}
	}
	writeFile(t, dir, report.ReportFile, "{")
	if _, err := Read(filepath.Join(dir, report.StatsFile)); err == nil {
		t.Error("a damaged report was passed over")
	}
}
