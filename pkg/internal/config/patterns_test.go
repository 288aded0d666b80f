package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

func TestPatternsCoverFilesAndDirs(t *testing.T) {
	for _, test := range []struct{ pattern, covered, left string }{
		{"./...", ". a.go pkg pkg/a/b.go", ""},
		{"**", ". a.go pkg/a", ""},
		{"pkg/a", "pkg/a pkg/a/x.go pkg/a/b/y.go", ". pkg pkg/ab pkg/ab/x.go other/pkg/a /pkg/a"},
		{"./pkg/a/...", "pkg/a pkg/a/b", "pkg pkg/ab"},
		{"pkg/a...", "pkg/a pkg/ab/x.go", "pkg/b"},
		{"pkg/.../db", "pkg/db pkg/a/b/db/x.go", "pkg/a"},
		{"pkg/a/x.go", "pkg/a/x.go", "pkg/a pkg/a/y.go"},
		{"**/*_mock.go", "a_mock.go pkg/a/b_mock.go", ". pkg/a pkg/a/b.go"},
		{"*.go", "a.go", ". pkg/a.go"},
		{"*", "a.go pkg/a.go", "."},
		{"**/mocks/", "mocks/a.go pkg/mocks pkg/mocks/deep/a.go", "pkg/mocks.go"},
		{"pkg/{a,b}", "pkg/a pkg/b/x.go", "pkg/c"},
		{"app/[id]", "app/[id]/x.go", "app/id"},
	} {
		patterns := Patterns{"unrelated", test.pattern}
		for _, path := range strings.Fields(test.covered) {
			same(t, test.pattern+" on "+path, patterns.Match(path), true)
		}
		for _, path := range strings.Fields(test.left) {
			same(t, test.pattern+" on "+path, patterns.Match(path), false)
		}
	}
	same(t, "no patterns", Patterns{}.Match("."), false)
}

func TestTypedPathsStartAtTheWorkingDirectory(t *testing.T) {
	root := tree(t, "go.mod", "main.go", "pkg/a/x.go", "pkg/b/y.go")
	c := Default(root)
	c.Dir = filepath.Join(root, "pkg", "a")
	actual, err := c.Paths([]string{"x.go", "./...", "../b/", filepath.Join(root, "main.go")})
	same(t, "error", err, nil)
	same(t, "patterns", actual, Patterns{"pkg/a/x.go", "pkg/a", "pkg/b", "main.go"})

	for typed, expected := range map[string]string{"y.go": "matches no Go file", "../../..": "is outside the project", "../../../absent": "is outside the project"} {
		if _, err := c.Paths([]string{typed}); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", typed, err, expected)
		}
	}
}

func TestPathsMayComeThroughALinkToTheProject(t *testing.T) {
	root, link := tree(t, "go.mod", "main.go"), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(root, link); err != nil {
		t.Skip(err)
	}
	c, err := Load(Flags{Cwd: link})
	if err != nil {
		t.Fatal(err)
	}
	actual, _ := c.Paths([]string{filepath.Join(link, "main.go")})
	same(t, "root", c.Root, root)
	same(t, "patterns", actual, Patterns{"main.go"})
}
