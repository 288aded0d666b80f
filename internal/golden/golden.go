// Package golden compares a test's output with a file in its testdata directory.
package golden

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Check fails the test unless testdata/name holds actual. With -update, it writes the file first.
func Check(t *testing.T, name, actual string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(actual), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expected, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if actual != string(expected) {
		t.Errorf("differs from %s (rewrite it with -update):\n%s", path, udiff.Unified("expected", "actual", string(expected), actual))
	}
}
