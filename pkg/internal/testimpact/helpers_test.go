package testimpact

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestEditedCodeAffectsItsUsersOnlyIfItIsTestSupport(t *testing.T) {
	const (
		user      = "-- a/a_test.go --\npackage a\nimport \"example.com/m/DIR\"\nfunc TestA() { p.Get() }\n"
		product   = "-- a/a.go --\npackage a\n"
		ownTests  = "-- DIR/p_test.go --\npackage p\n"
		importsIt = "import \"example.com/m/DIR\"\n"
	)
	for name, c := range map[string]struct {
		path, otherFiles string
		isAffected       bool
	}{
		"serves the tests of a product":  {"util/p.go", user + product, true},
		"under integration tests":        {"util/p.go", user, false},
		"has its own tests":              {"util/p.go", user + product + ownTests, false},
		"imports testing":                {"util/p.go", user + ownTests + "-- DIR/t.go --\npackage p\nimport \"testing\"\n", true},
		"out of scope":                   {"util/excluded.go", user + ownTests, true},
		"named as a helper":              {"fakes/p.go", user + ownTests, true},
		"imported by a product":          {"fakes/p.go", user + product + importsIt, false},
		"imported by a helper":           {"fakes/p.go", strings.Replace(user, "DIR", "stubs", 1) + "-- stubs/s.go --\npackage p\n" + importsIt + "func Get() { p.Get() }\n", true},
		"imported only by its own tests": {"fakes/p.go", "-- DIR/p_test.go --\npackage p_test\n" + importsIt + "func TestA() { p.Get() }\n", false},
		"mock out of scope":              {"a/mock_excluded.go", user, true},
		"mock in scope":                  {"a/mock.go", user, false},
		"other file out of scope":        {"a/excluded.go", user, false},
	} {
		t.Run(name, func(t *testing.T) {
			dir, _, _ := strings.Cut(c.path, "/")
			archive := "-- " + c.path + " --\npackage p\nfunc Get() int { return 1 }\n" + strings.ReplaceAll(c.otherFiles, "DIR", dir)
			impact := impactCase{old: "return 1", replacement: "return 2"}.analyze(t, archive)
			expect.Equal(t, len(impact.Suites) > 0, c.isAffected)
		})
	}
}

func TestProductFileThatImportsTestingIsTestSupport(t *testing.T) {
	runImpactCases(t, `
-- a/support.go --
package a

import "testing"

func TestLike() { print(1) }
-- a/a_test.go --
package a

func TestA() { TestLike() }
`, map[string]impactCase{"edited": {old: "(1)", replacement: "(2)", expected: "a: TestA"}})
}
