package manifest

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

const source = `package p

const limit = 10

func init() { setUp(1) }
func init() { setUp(2) }

// Fits is documented.
func (b *Box) Fits(n int) bool { log("a b"); return n < limit }

func Other() {}
`

func write(t *testing.T, name, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func take(t *testing.T, text string) Manifest {
	t.Helper()
	m, err := Take(write(t, "p.go", text), []string{"p.go"})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestOnlyEditedDeclarationsChange(t *testing.T) {
	before := take(t, source)
	for _, c := range []struct{ old, edited, expected string }{
		{"n < limit", "n <= limit", "Box.Fits"},
		{`"a b"`, `"a  b"`, "Box.Fits"},
		{"limit = 10", "limit = 11", "limit"},
		{"limit = 10", "size = 10", "size"},
		{"setUp(1)", "setUp(3)", "init"},
		{"setUp(2)", "setUp(3)", "init"},
		{"func Other() {}", "func Other() {}\nfunc New() {}", "New"},
		{"func Other() {}", "", ""},
		{"\n", "\r\n", ""},
		{"is documented", "has\n// a longer comment", ""},
		{`log("a b"); return n < limit `, "\nlog(\n\"a b\", // why\n)\nreturn n < limit\n", ""},
		{"return n < limit ", "return n < limit //thresh:ignore\n", "Box.Fits"},
		{"package p", "//thresh:ignore\npackage p", "Box.Fits Other init limit"},
	} {
		changed := take(t, strings.ReplaceAll(source, c.old, c.edited)).ChangedSince(before)
		if actual := strings.Join(slices.Sorted(maps.Keys(changed["p.go"])), " "); actual != c.expected || (len(changed) == 0) != (c.expected == "") {
			t.Errorf("%q to %q changed %q, expected %q", c.old, c.edited, actual, c.expected)
		}
	}
	if actual := before.ChangedSince(nil); !reflect.DeepEqual(actual, before) {
		t.Errorf("with no earlier manifest, changed = %v", actual)
	}
}

func TestManifestReadsBack(t *testing.T) {
	dir, expected := t.TempDir(), take(t, source)
	if err := expected.Write(dir); err != nil {
		t.Fatal(err)
	}
	if actual, err := Read(dir); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %v, %v; expected %v", actual, err, expected)
	}
}

func TestMissingOrDamagedManifestCanBeReplacedButANewerOneIsRefused(t *testing.T) {
	if _, err := Read(t.TempDir()); !errors.Is(err, ErrUnusable) || !strings.Contains(err.Error(), "written one yet") {
		t.Errorf("missing: error = %v", err)
	}
	for _, text := range []string{`{"version": 1, "files": 3}`, "{}"} {
		if _, err := Read(write(t, fileName, text)); !errors.Is(err, ErrUnusable) {
			t.Errorf("%s: error = %v", text, err)
		}
	}
	if _, err := Read(write(t, fileName, `{"version": 2, "files": []}`)); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), "upgrade thresh") {
		t.Errorf("newer: error = %v", err)
	}
}

func TestUnreadableSourcesAreErrors(t *testing.T) {
	for _, name := range []string{"p.go", "missing.go"} {
		if _, err := Take(write(t, "p.go", "package {"), []string{name}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: error = %v", name, err)
		}
	}
}
