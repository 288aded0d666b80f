package thresh

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/report"
)

const (
	// grepConfig tests ageSource without compiling it: the command kills Adult's mutant, and Senior's survives.
	grepConfig = boundariesOnly + "test_command = ['grep', '-q', '>= 18', 'age.go']\n"
	// failingConfig has a test command that fails without any mutant.
	failingConfig     = boundariesOnly + "test_command = ['false']\n"
	malformedModule   = "modul example.com/m\n"
	adultID, seniorID = "b9206ed06055", "99f9ff20cfd7"
	childSource       = "package child\n\nfunc Child(n int) bool { return n < 13 }\n"

	wholeDir   = "out/reports/mutation"
	partialDir = wholeDir + "/partial"

	initRepository = "init --template= --initial-branch=main"
	addFiles       = "add ."
	commitFiles    = "-c user.name=test -c user.email=test@example.com -c maintenance.auto=false commit --message=base"
)

// newAgeWorkbench returns a module with age.go, no test files and the given config.
func newAgeWorkbench(t *testing.T, config string, files ...string) *workbench {
	t.Helper()
	return newWorkbench(t, append([]string{"age.go", ageSource, "mutation.toml", config}, files...)...)
}

func runGit(t *testing.T, dir string, commands ...string) {
	t.Helper()
	for _, args := range commands {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir, git.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
}

func (w *workbench) commitBase() {
	w.t.Helper()
	runGit(w.t, w.root, initRepository, addFiles, commitFiles)
}

func (w *workbench) replaceInFile(name, find, replacement string) {
	w.t.Helper()
	w.writeFile(name, strings.Replace(w.readFile(name), find, replacement, 1))
}

func (w *workbench) runMutate(o MutateOptions) (*Report, error) {
	o.Options = w.options()
	return Mutate(w.t.Context(), o)
}

// checkOutput compares a command's exit code, error and streams with testdata/output/name.txt.
func (w *workbench) checkOutput(name string, err error) {
	w.t.Helper()
	text := fmt.Sprintf("exit %d: %v\n-- stdout --\n%s-- stderr --\n%s", ExitCode(err), err, &w.stdout, &w.stderr)
	golden.Check(w.t, "output/"+name+".txt", strings.ReplaceAll(text, w.root, "ROOT"))
}

// listWarnings returns the warnings of the last command.
func (w *workbench) listWarnings() (warnings []string) {
	for line := range strings.Lines(w.stderr.String()) {
		if _, warning, found := strings.Cut(line, "warning: "); found {
			warnings = append(warnings, strings.TrimSpace(warning))
		}
	}
	return warnings
}

// describeResults returns the declaration and the status of each mutant.
func describeResults(r *Report) (results []string) {
	for _, m := range r.All() {
		results = append(results, m.Subject+" "+string(m.Status))
	}
	return results
}

func getError[T any](_ T, err error) error { return err }

// projectCommands holds each command that lists the packages of a module from newCommandWorkbench.
var projectCommands = map[string]func(context.Context, Options) error{
	"accept": func(ctx context.Context, o Options) error { return getError(Accept(ctx, AcceptOptions{Options: o})) },
	"audit":  func(ctx context.Context, o Options) error { return getError(Audit(ctx, AuditOptions{Options: o})) },
	"hotspots": func(ctx context.Context, o Options) error {
		return getError(Hotspots(ctx, HotspotsOptions{Options: o}))
	},
	"mutate": func(ctx context.Context, o Options) error { return getError(Mutate(ctx, MutateOptions{Options: o})) },
	"scan":   func(ctx context.Context, o Options) error { return getError(Scan(ctx, ScanOptions{Options: o})) },
	"seams":  func(ctx context.Context, o Options) error { return getError(Seams(ctx, SeamsOptions{Options: o})) },
	"show id": func(ctx context.Context, o Options) error {
		return getError(Show(ctx, ShowOptions{Options: o, ID: seniorID}))
	},
	"show line": func(ctx context.Context, o Options) error {
		return getError(Show(ctx, ShowOptions{Options: o, ID: "age.go:5"}))
	},
	"tests": func(ctx context.Context, o Options) error { return getError(Tests(ctx, TestsOptions{Options: o})) },
	"try": func(ctx context.Context, o Options) error {
		return getError(Try(ctx, TryOptions{Options: o, File: "limits.txt", Find: "18", Replace: pointerTo("19")}))
	},
}

// newCommandWorkbench has a report to audit, a seam, and a file to edit.
func newCommandWorkbench(t *testing.T, config string) *workbench {
	t.Helper()
	const seam = "[[seam]]\nname = 'limits'\nfile = 'limits.txt'\n[[seam.mutation]]\nid = 'adult'\nfind = '18'\nreplace = '19'\n"
	w := newAgeWorkbench(t, config+seam, "shop/shop.go", shopSource, "limits.txt", "18\n")
	w.writeReport(wholeDir, report.Run{}, Survived)
	return w
}

func TestEveryCommandRefusesABadConfig(t *testing.T) {
	w := newAgeWorkbench(t, "typo = 1\n")
	for _, run := range projectCommands {
		w.expectExit(run(t.Context(), w.options()), 2, "typo")
	}
	w.expectExit(w.merge("shard"), 2, "typo")
}

func TestEveryCommandRefusesAMissingDirectory(t *testing.T) {
	w := newWorkbench(t)
	w.root = filepath.Join(w.root, "missing")
	for _, run := range projectCommands {
		w.expectExit(run(t.Context(), w.options()), 2, "missing")
	}
	w.expectExit(getError(w.init(InitOptions{})), 2, "missing")
}

func TestEveryCommandReportsAMalformedModule(t *testing.T) {
	for name, run := range projectCommands {
		t.Run(name, func(t *testing.T) {
			w := newCommandWorkbench(t, boundariesOnly)
			w.writeFile("go.mod", malformedModule)
			w.expectExit(run(t.Context(), w.options()), 3, "go.mod:1")
			expect.Equal(t, w.stdout.String(), "")
		})
	}
}

func TestCommandsThatListMutantsReportATypeError(t *testing.T) {
	for _, name := range []string{"accept", "mutate", "scan", "show id", "show line", "tests"} {
		t.Run(name, func(t *testing.T) {
			w := newAgeWorkbench(t, boundariesOnly)
			w.replaceInFile("age.go", "65", "retirement")
			w.expectExit(projectCommands[name](t.Context(), w.options()), 3, "undefined: retirement")
			expect.Equal(t, w.stdout.String()+w.stderr.String(), "")
		})
	}
}

func TestCommandsThatRunTestsReportAFailingBaseline(t *testing.T) {
	for _, name := range []string{"accept", "audit", "mutate", "seams", "try"} {
		t.Run(name, func(t *testing.T) {
			w := newCommandWorkbench(t, failingConfig)
			w.expectExit(projectCommands[name](t.Context(), w.options()), 3, "`false` fails without any mutant")
			expect.Equal(t, w.stdout.String(), "")
		})
	}
}

type closedWriter struct{}

func (closedWriter) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestEveryCommandReportsAFailedWriteToStdout(t *testing.T) {
	for name, run := range projectCommands {
		t.Run(name, func(t *testing.T) {
			config := boundariesOnly
			if name == "audit" || name == "seams" || name == "try" {
				config = grepConfig
			}
			options := newCommandWorkbench(t, config).options()
			options.Stdout = closedWriter{}
			if err := run(t.Context(), options); !errors.Is(err, os.ErrClosed) {
				t.Errorf("actual error %v, expected %v", err, os.ErrClosed)
			}
		})
	}
}

func TestConfigWarningsGoToStderr(t *testing.T) {
	w := newWorkbench(t)
	cfg := w.config()
	cfg.Warnings = []string{"first", "second"}
	newSession(w.options(), cfg)
	expect.Elements(t, w.listWarnings(), "first", "second")
}

func TestOptionsDefaultToTheStreamsAndVariablesOfTheProcess(t *testing.T) {
	t.Setenv("MUTATION_FLOOR", "77")
	s := newSession(Options{}, newWorkbench(t).config())
	expect.Equal(t, s.Getenv("MUTATION_FLOOR"), "77")
	expect.Elements[any](t, []any{s.Stdout, s.Stderr}, os.Stdout, os.Stderr)
}
