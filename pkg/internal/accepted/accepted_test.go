package accepted

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

func read(t *testing.T, text string) (List, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(root)
}

func TestWriteKeepsASymlinkAndUpdatesItsTarget(t *testing.T) {
	root, targetDir := t.TempDir(), t.TempDir()
	if err := os.Symlink(filepath.Join(targetDir, FileName), filepath.Join(root, FileName)); err != nil {
		t.Skip(err)
	}
	list := List{}
	// The first write creates the target, and the second replaces it.
	for _, id := range []string{"000000000001", "000000000002"} {
		list.Add("a.go", &report.Mutant{ID: id}, "equivalent")
		if err := list.Write(root); err != nil {
			t.Fatal(err)
		}
		if actual, err := Read(targetDir); err != nil || !reflect.DeepEqual(actual, list) {
			t.Errorf("the target holds %v, %v; expected %v", actual, err, list)
		}
	}
}

func TestFileIsSortedByLocationAndReadsBack(t *testing.T) {
	root := t.TempDir()
	list, err := Read(root)
	if err != nil || len(list) != 0 {
		t.Fatalf("with no file: %v, %v", list, err)
	}
	add := func(id, path string, line int, reason string) {
		list.Add(path, &report.Mutant{
			ID: id, Operator: "boundary", Subject: "F", Description: "< becomes <=", Location: report.Location{Start: report.Position{Line: line}},
		}, reason)
	}
	add("000000000001", "b.go", 1, "\"quoted\"\n[[mutant]] \x1b \xff")
	add("000000000002", "a.go", 10, "r")
	add("000000000004", "a.go", 9, "r")
	add("000000000003", "a.go", 9, "équivalent")
	if err := list.Write(root); err != nil {
		t.Fatal(err)
	}
	if back, err := Read(root); err != nil || !reflect.DeepEqual(back, list) {
		t.Errorf("read back %v, %v", back, err)
	}
	if actual := list["000000000002"].String(); actual != "000000000002 a.go:10 boundary" {
		t.Errorf("entry reads as %q", actual)
	}
	text, _ := os.ReadFile(filepath.Join(root, FileName))
	const start = heading + "version = 1\n\n[[mutant]]\nid = \"000000000003\"\nfile = \"a.go\"\nline = 9\nsubject = \"F\"\n" +
		"kind = \"boundary\"\nedit = \"< becomes <=\"\nreason = \"équivalent\"\n\n[[mutant]]\nid = \"000000000004\""
	if actual := string(text); !strings.HasPrefix(actual, start) || strings.Index(actual, "000000000002") > strings.Index(actual, "000000000001") {
		t.Errorf("file:\n%s", actual)
	}
}

func TestHandEditedAndMergedFilesAreRead(t *testing.T) {
	entry := func(reason string) string {
		return "[[mutant]]\r\nid = ' ABCDEF012345 '\r\nreason = '" + reason + "'\r\n"
	}
	actual, err := read(t, "\ufeff"+entry("one")+entry("one")+entry("two"))
	if expected := (List{"abcdef012345": {ID: "abcdef012345", Reason: "one; two"}}); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %v, %v", actual, err)
	}
}

func TestBadFilesAreUsageErrors(t *testing.T) {
	for text, expected := range map[string]string{
		"version = 2\nmutant = 1":           "upgrade thresh",
		"version = 1\n<<<<<<< HEAD":         "line 2",
		"[[mutant]]\nline = 'x'":            "mutant.line",
		"[[mutant]]\nreson = 'x'":           "unknown key mutant.reson",
		"[[mutant]]\nid = 'abc'":            `number 1 has the id "abc"`,
		"[[mutant]]\nid = 'abcdef012345'\n": "abcdef012345 has no reason",
	} {
		if _, err := read(t, text); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), expected) || !strings.HasPrefix(err.Error(), FileName) {
			t.Errorf("%q: error = %v, expected %q", text, err, expected)
		}
	}
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, FileName), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(root); exitcode.FromError(err) != exitcode.Usage {
		t.Errorf("a directory: error = %v", err)
	}
}

func TestEntriesMarkSurvivorsAndGoStaleWithThem(t *testing.T) {
	r, list := report.New(), List{"gone": {ID: "gone"}}
	file := &report.File{Mutants: []*report.Mutant{{ID: "new", Result: report.Result{Status: report.Survived}}}}
	r.Files["a.go"] = file
	for _, status := range []report.Status{report.Survived, report.NoCoverage, report.Timeout, report.Killed, report.Ignored, report.RuntimeError, report.Pending} {
		m := &report.Mutant{ID: string(status), Result: report.Result{Status: status, Accepted: "earlier"}}
		file.Mutants = append(file.Mutants, m)
		list.Add("a.go", m, string(status))
	}
	list.Mark(r)
	marks := ""
	for _, m := range r.All() {
		marks += m.Accepted
	}
	if marks != "SurvivedNoCoverageTimeout" {
		t.Errorf("marked %s", marks)
	}
	for complete, expected := range map[bool]string{false: "IgnoredKilled", true: "goneIgnoredKilled"} {
		actual := ""
		for _, entry := range list.Stale(r, func(path string) bool { return complete && path != "other.go" }) {
			actual += entry.ID
		}
		if actual != expected {
			t.Errorf("complete %v: stale = %s, expected %s", complete, actual, expected)
		}
	}
}
