package gotool

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

func TestFlagsAreGroupedByConsumer(t *testing.T) {
	for _, c := range []struct{ goflags, args, expected string }{
		{"", "", "{[] [] []  []}"},
		{"-tags=a -short", "--tags b -race -run=X -test.count 2", "{[-tags=a -tags=b -race=true] [-test.short=true -test.run=X -test.count=2] []  []}"},
		{`'-ldflags=-X a=b c'  "-p=1" -cover -u`, "-coverprofile c.out -vet=off -json", "{[-ldflags=-X a=b c -p=1] [] []  []}"},
		{"", "-update -size 3 -v=false -args -race x", "{[] [-test.v=false] [-update -size 3 -race x]  []}"},
		{"-short\t-tags=a\r\n-v\n", "", "{[-tags=a] [-test.short=true -test.v=true] []  []}"},
		{"-skip=A", "-skip B -exec=env", "{[] [] [] B [env]}"},
	} {
		flags, err := ParseFlags(c.goflags, strings.Fields(c.args))
		if actual := fmt.Sprint(flags); err != nil || actual != c.expected || flags.Race() != strings.Contains(c.expected, "-race=true") {
			t.Errorf("%q %q: actual %s, %v; expected %s", c.goflags, c.args, actual, err, c.expected)
		}
	}
}

func TestUnusableFlagsAreUsageErrors(t *testing.T) {
	for _, c := range []struct{ goflags, args, expected string }{
		{"", "./...", `test_args: "./..." is not a flag`},
		{"", "-short -tags", "test_args: -tags needs a value"},
		{"", "-fuzz=X", "cannot run tests with -fuzz"},
		{"", "-c", "cannot run tests with -c"},
		{"-tags integration", "", "GOFLAGS: -tags needs a value"},
		{"-u integration", "", `GOFLAGS: "integration" is not a flag`},
		{"'-tags=a b", "", "GOFLAGS: unterminated ' string"},
		{"-overlay=x", "", "GOFLAGS: thresh cannot run tests with -overlay"},
	} {
		if _, err := ParseFlags(c.goflags, strings.Fields(c.args)); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%q %q: %v", c.goflags, c.args, err)
		}
	}
}

func TestLastValueOfABuildFlagApplies(t *testing.T) {
	for _, c := range []struct {
		goflags, args       string
		expectedParallelism int
		expectedRace        bool
	}{
		{"", "-parallel=1", 0, false},
		{"-p=1 -race=1", "", 1, true},
		{"-p=1 -race", "--p 4 -race=false", 4, false},
		{"", "-args -p=1", 0, false},
	} {
		flags, err := ParseFlags(c.goflags, strings.Fields(c.args))
		if err != nil || flags.GetPackageParallelism() != c.expectedParallelism || flags.Race() != c.expectedRace {
			t.Errorf("%+v: actual -p=%d -race=%t, %v", c, flags.GetPackageParallelism(), flags.Race(), err)
		}
	}
}

func TestLinkIsStrippedAlongWithTheUsersLinkerFlags(t *testing.T) {
	tool := Tool{OwnModules: []string{"m"}, Flags: Flags{Build: []string{"-ldflags=-X a=b", "-ldflags=all=-X c=d"}}}
	if actual := tool.listFastBuildFlags(); !slices.Equal(actual, []string{"-ldflags=-s -w", "-gcflags=m/...=-dwarf=false", "-ldflags=-s -w -X a=b", "-ldflags=all=-X c=d"}) {
		t.Errorf("%q", actual)
	}
}

func TestLastNameLeavesOutTheMajorVersion(t *testing.T) {
	for importPath, expected := range map[string]string{"fmt": "fmt", "math/rand/v2": "rand", "a/b/v12": "b", "a/v1": "v1", "a/v2x": "v2x"} {
		if actual := LastName(importPath); actual != expected {
			t.Errorf("%s: %s", importPath, actual)
		}
	}
}

func TestOnlyAPositionBlamesTheSource(t *testing.T) {
	for output, expected := range map[string]bool{"./a.go:3:9: undefined: x": true, "write /tmp/b001/_pkg_.a: no space left on device": false} {
		if failure := (&Failure{"test", output}); failure.BlamesSource() != expected || !strings.Contains(failure.Error(), output) {
			t.Error(failure)
		}
	}
}

func TestDirectoryOutsideAModuleIsAUsageError(t *testing.T) {
	if _, err := New(t.Context(), t.TempDir(), nil); exitcode.FromError(err) != exitcode.Usage {
		t.Error(err)
	}
	t.Setenv("PATH", "")
	if _, err := New(t.Context(), ".", nil); err == nil || !strings.Contains(err.Error(), "install Go") {
		t.Error(err)
	}
}
