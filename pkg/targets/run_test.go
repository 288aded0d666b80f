package targets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/thresh"
)

// mageExit reads an exit code as Mage does: from the error itself, without unwrapping it.
func mageExit(err error) int {
	if coded, ok := err.(interface{ ExitStatus() int }); ok {
		return coded.ExitStatus()
	}
	if err != nil {
		return 1
	}
	return 0
}

func TestExitCodesReachMageUnchanged(t *testing.T) {
	t.Setenv("MAGEFILE_GOCMD", "go")
	for expected, failure := range map[int]error{
		0: nil, 2: fmt.Errorf("wrapped: %w", thresh.UsageError("bad")), 3: errors.New("plain"), 130: context.Canceled,
	} {
		err := runTarget(t.Context(), func(_ context.Context, result error) (struct{}, error) { return struct{}{}, result }, failure)
		if mageExit(err) != expected {
			t.Errorf("%v: actual exit %d, expected %d", failure, mageExit(err), expected)
		}
	}
}

func TestSuggestedCommandsUseGoToolWhenMageIsNotInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	cwd, out := "dir", "reports"
	if actual := buildOptions(&cwd, nil, &out); actual.Launcher != thresh.GoToolMage || actual.Cwd != cwd || actual.Config != "" || actual.Out != out {
		t.Errorf("actual %+v", actual)
	}
	for _, name := range []string{"mage", "mage.exe"} {
		if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if actual := buildOptions(nil, nil, nil).Launcher; actual != thresh.Mage {
		t.Errorf("with mage on PATH: actual %q", actual)
	}
}

// callTarget calls a target as Mage does: with operands first, and nil for every flag but -cwd.
func callTarget(t *testing.T, target any, cwd string, operands ...string) error {
	t.Helper()
	function := reflect.ValueOf(target)
	arguments := []reflect.Value{reflect.ValueOf(t.Context())}
	for _, operand := range operands {
		arguments = append(arguments, reflect.ValueOf(operand))
	}
	for i := len(arguments); i < function.Type().NumIn(); i++ {
		arguments = append(arguments, reflect.Zero(function.Type().In(i)))
	}
	arguments[len(arguments)-3] = reflect.ValueOf(&cwd) // Every target ends with cwd, config and out.
	err, _ := function.Call(arguments)[0].Interface().(error)
	return err
}

func TestEachTargetPassesItsArgumentsOn(t *testing.T) {
	var m Mutation
	for _, target := range []any{Mutate, Floor, m.Scan, m.Tests, m.Survivors, m.Seams, m.Accept, m.Audit, m.Hotspots, m.Init} {
		if err := callTarget(t, target, "absent"); mageExit(err) != 2 || !strings.Contains(err.Error(), "absent") {
			t.Errorf("%T: actual error %v, expected a usage error about -cwd", target, err)
		}
	}
	for _, target := range []any{m.Show, m.Merge} {
		if err := callTarget(t, target, t.TempDir(), "absent"); err == nil || !strings.Contains(err.Error(), "absent") {
			t.Errorf("%T: actual error %v, expected one about the operand", target, err)
		}
	}
}

func TestTargetsThatTakeListsCheckForStrayOperands(t *testing.T) {
	original := os.Args
	defer func() { os.Args = original }()
	os.Args = strings.Fields("mage mutate ./a mutation:scan ./b mutation:accept 3f9a1c07b2de mutation:try c.go")
	for operand, target := range map[string]any{"./a": Mutate, "./b": Mutation{}.Scan, "3f9a1c07b2de": Mutation{}.Accept, "c.go": Mutation{}.Try} {
		if err := callTarget(t, target, t.TempDir()); mageExit(err) != 2 || !strings.Contains(err.Error(), operand) {
			t.Errorf("actual error %v, expected a usage error about %s", err, operand)
		}
	}
}
