package findings

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestCommandsMatchTheLauncher(t *testing.T) {
	for launcher, expected := range map[Launcher][3]string{
		CLI:        {"thresh mutate --id ab", "thresh accept ab", "thresh mutate a.go --lines 3-4"},
		Mage:       {"mage mutate -id=ab", "mage mutation:accept -id=ab", "mage mutate -paths=a.go -lines=3-4"},
		GoToolMage: {"go tool mage mutate -id=ab", "go tool mage mutation:accept -id=ab", "go tool mage mutate -paths=a.go -lines=3-4"},
		Make:       {"make mutate ARGS='--id ab'", "make mutation-accept ARGS=ab", "make mutate ARGS='a.go --lines 3-4'"},
	} {
		in := Invocation{Launcher: launcher}
		expect.Equal(t, [3]string{in.FormatRecheck("ab"), in.FormatAccept("ab"), in.FormatMutate("a.go", "3-4")}, expected)
	}
}

func TestCommandsRepeatThePathFlags(t *testing.T) {
	expect.Equal(t, Invocation{Cwd: "my app", Config: "c.toml", Out: "o"}.FormatMutate("-x.go", ""), "thresh mutate ./-x.go --cwd 'my app' --config c.toml --out o")
}

func TestShellParsesAPathWithMetacharactersAsOneWord(t *testing.T) {
	const path, show = `it's $HOME; "a" $(b) #*.go`, `printf '<%s>'`
	dir := t.TempDir()
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "Makefile"), []byte("mutate:\n\t@"+show+" mutate $(ARGS)\n"), 0o644))
	for program, launcher := range map[string]Launcher{"sh": CLI, "make": Make} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			shell := exec.CommandContext(t.Context(), "sh", "-c", `thresh() { `+show+` "$@"; }; `+Invocation{Launcher: launcher}.FormatMutate(path, ""))
			shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
			out, err := shell.CombinedOutput()
			expect.NoError(t, err)
			expect.Equal(t, string(out), "<mutate><"+path+">")
		})
	}
}

func TestRevertIsRecheckedByTheGate(t *testing.T) {
	r := report.New()
	r.Run.Scope.Since = "main"
	revert := &report.Mutant{ID: "ab", Operator: report.RevertOperator}
	expect.Equal(t, Invocation{}.FormatRecheckFor(r, &report.Mutant{ID: "ab"}), "thresh mutate --id ab")
	expect.Equal(t, Invocation{}.FormatRecheckFor(r, revert), "thresh survivors --revert --since main")
	expect.Equal(t, Invocation{Launcher: Mage}.FormatRecheckFor(r, revert), "mage mutation:survivors -since=main -revert=true")
}

func TestGoTestCommandNamesARelativeDirectory(t *testing.T) {
	expect.Equal(t, FormatGoTest(".", "TestA"), "go test . -run TestA")
	expect.Equal(t, FormatGoTest("my app", "^TestA$"), "go test './my app' -run '^TestA$'")
}
