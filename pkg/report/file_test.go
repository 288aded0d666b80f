package report

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestAWrittenReportReadsBackWithMutmutsNineKeys(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), withStatuses(Killed, Killed, Survived)
	r.TestFiles = map[string]*TestFile{"a_test.go": {[]Test{{ID: ".:TestA", Name: "TestA"}}}}
	if err := r.Write(dir); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(filepath.Join(dir, ReportFile)); err != nil || !reflect.DeepEqual(got, r) {
		t.Errorf("got %+v, %v", got, err)
	}
	stats, _ := os.ReadFile(filepath.Join(dir, StatsFile))
	want := `{"killed":2,"survived":1,"total":3,"no_tests":0,"skipped":0,"suspicious":0,"timeout":0,"check_was_interrupted_by_user":0,"segfault":0}`
	if got := strings.Join(strings.Fields(string(stats)), ""); got != want {
		t.Errorf("got %s", got)
	}
}

func TestAFailedWriteLeavesNoEarlierStats(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, StatsFile), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Join(dir, ReportFile, "obstacle"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := New().Write(dir); err == nil {
		t.Error("the write did not fail")
	}
	if _, err := os.Stat(filepath.Join(dir, StatsFile)); err == nil {
		t.Error("the stats are still there")
	}
}

func TestUnreadableReportsAreRefusedWithTheCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.json")
	if _, err := Read(path); !os.IsNotExist(err) {
		t.Errorf("absent: got %v", err)
	}
	for _, test := range [][2]string{
		{`{"schemaVersion":"2","files":{`, "not a readable mutation report"},
		{`{"files":{}}`, `needs "schemaVersion" and "files"`},
		{`{"schemaVersion":"2"}`, `needs "schemaVersion" and "files"`},
		{`{"schemaVersion":"3.0","files":{}}`, `schemaVersion "3.0"`},
		{`{"schemaVersion":"2","files":[],"thresh":{"format":2}}`, "format 2, but this thresh reads up to 1"},
		{`{"schemaVersion":"1.7","files":{"a":null}}`, `file "a" is null`},
		{`{"schemaVersion":"2","files":{"a":{"mutants":[null]}}}`, "null mutant"},
		{`{"schemaVersion":"2","files":{},"testFiles":{"t":null}}`, `test file "t" is null`},
		{`{"schemaVersion":"2","files":{"a":{"mutants":[{"id":"7","status":"killed"}]}}}`, `mutant "7" with the unknown status "killed"`},
	} {
		if err := os.WriteFile(path, []byte(test[0]), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := Read(path)
		if message := fmt.Sprint(err); !strings.HasPrefix(message, path) || !strings.Contains(message, test[1]) {
			t.Errorf("%s: got %v, want %q", test[0], err, test[1])
		}
	}
}

func TestFindLooksUpAnID(t *testing.T) {
	r := withStatuses(Killed, Survived, Killed)
	if path, m := r.Find("1"); path != "a.go" || m.Status != Survived {
		t.Errorf("got %s, %+v", path, m)
	}
	if _, m := r.Find("9"); m != nil {
		t.Errorf("got %+v", m)
	}
}

func TestIndexByIDAgreesWithFind(t *testing.T) {
	r := withStatuses(Killed, Survived, Killed)
	mutantsByID := r.IndexByID()
	for _, id := range []string{"0", "1", "2", "9"} {
		if _, expected := r.Find(id); mutantsByID[id] != expected {
			t.Errorf("id %s: actual %+v, expected %+v", id, mutantsByID[id], expected)
		}
	}
}
