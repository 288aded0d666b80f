package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected files in the scenarios")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"thresh": main})
}

// TestScript runs the scenarios in testdata/script; the README there lists what they can use.
func TestScript(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	caches := strings.Split(string(goEnv), "\n")
	bin := t.TempDir()
	buildMage := sync.OnceValue(func() error { return compileTargets(repo, bin) })
	toolDir := t.TempDir()
	buildMageTool := sync.OnceValue(exec.Command("go", "build", "-o", toolDir, "github.com/magefile/mage").Run)

	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(repo, "testdata", "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Condition: func(name string) (bool, error) {
			if name != "landlock" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return hasLandlock(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":       exits,
			"capture":     capture,
			"checkschema": checkSchema,
			"usemage": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(buildMage())
				ts.Setenv("PATH", bin+string(os.PathListSeparator)+ts.Getenv("PATH"))
			},
			"usemagetool": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(buildMageTool())
				ts.Setenv("PATH", toolDir+string(os.PathListSeparator)+ts.Getenv("PATH"))
			},
		},
		Setup: func(env *testscript.Env) error {
			// HOME and TMPDIR lie outside $WORK, which is often the checkout under test.
			home, temp := t.TempDir(), t.TempDir()
			env.Vars = append(env.Vars,
				"HOME="+home, "USERPROFILE="+home, "TMPDIR="+temp, "TMP="+temp,
				"GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off", "GOTOOLCHAIN=local",
				"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
				"REPO="+repo, "THRESH=thresh", "THRESH_MK="+filepath.Join(repo, "scripts", "thresh.mk"),
			)
			// The go command would otherwise start a telemetry process that outlives the scenario.
			off := exec.Command("go", "telemetry", "off")
			off.Env = env.Vars
			return off.Run()
		},
	})
}

// compileTargets builds this repository's magefiles into a program named mage, which runs in any directory.
func compileTargets(repo, bin string) error {
	program := filepath.Join(bin, "mage")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	compile := exec.Command("go", "tool", "mage", "-compile", program)
	compile.Dir = repo
	if output, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("compiling the magefiles: %w\n%s", err, output)
	}
	return nil
}

// exits is exec for a program that must end with one exact code.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, expected %s", code, args[0])
	}
}

// capture sets a variable to the first group of a pattern's first match in a file, or in stdout or stderr.
func capture(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 3 {
		ts.Fatalf("usage: capture VARIABLE PATTERN FILE")
	}
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile(args[2]))
	if len(match) < 2 {
		ts.Fatalf("no match for %#q in %s", args[1], args[2])
	}
	ts.Setenv(args[0], match[1])
}

// checkSchema requires stdout to be exactly one JSON value that is valid under docs/schemas/NAME.json.
func checkSchema(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: checkschema NAME")
	}
	var schema jsonschema.Schema
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(filepath.Join(ts.Getenv("REPO"), "docs", "schemas", args[0]+".json"))), &schema))
	resolved, err := schema.Resolve(nil)
	ts.Check(err)
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	ts.Check(resolved.Validate(document))
}
