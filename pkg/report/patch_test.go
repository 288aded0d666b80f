package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

func TestGitAppliesPatches(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	top := t.TempDir()
	git := func(t *testing.T, dir, input string, args ...string) {
		t.Helper()
		command := exec.Command("git", append([]string{"-c", "core.autocrlf=false", "-C", filepath.Join(top, dir)}, args...)...)
		command.Stdin = strings.NewReader(input)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s\n%s", err, output, input)
		}
	}
	git(t, ".", "", "init")
	for _, test := range []struct{ name, path, from, source, replacement string }{
		{"plain", "a.go", ".", "1\n2\n3\n4\nx := OLD\n6\n7\n8\n9\n", "new"},
		{"CRLF", "crlf.go", ".", "1\r\nx := OLD\r\n3\r\n", "new"},
		{"no final newline", "end.go", ".", "1\nx := OLD", "new"},
		{"more lines", "more.go", ".", "\ufeff1\n\"😀\" + OLD\n3", "a\nb\n"},
		{"from the top", "svc/api/a.go", ".", "OLD\n", ""},
		{"from the module", "svc/api/b.go", "svc", "OLD\n", "new"},
		{"spaces and accents", "my dir/é b.go", ".", "OLD\n", "new"},
		{"quotes", `a "b".go`, ".", "OLD\n", "new"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if runtime.GOOS == "windows" && test.name == "quotes" {
				t.Skip("not a file name on Windows")
			}
			file := filepath.Join(top, test.path)
			if err := textfile.Write(file, []byte(test.source)); err != nil {
				t.Fatal(err)
			}
			text, at := NewText(test.source), strings.Index(test.source, "OLD")
			m := &Mutant{Location: Location{text.Position(at), text.Position(at + len("OLD"))}, Replacement: test.replacement}
			git(t, test.from, text.Patch(test.path, m), "apply")
			if got, _ := os.ReadFile(file); string(got) != strings.Replace(test.source, "OLD", test.replacement, 1) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestNamesAreSpelledAsGitSpellsThem(t *testing.T) {
	for path, want := range map[string]string{
		"a.go":    "diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n",
		"a b.go":  "\n--- a/a b.go\t\n+++ b/a b.go\t\n",
		"a\nb.go": `diff --git "a/a\nb.go" "b/a\nb.go"`,
	} {
		if got := NewText("x\n").Patch(path, &Mutant{Replacement: "y"}); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
