package cmdexec_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/cmdexec"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
	"github.com/thresh-go/thresh/pkg/report"
)

// A fixture runs shell scripts against edits of the file "input", whose text is "original". Every worker can write to sharedDir.
type fixture struct {
	*cmdexec.Runner
	sharedDir string
	phases    []string
	progress  []int
}

// newFixture runs setup, if it is not empty, as worker_setup. Scripts get sharedDir as their first argument.
func newFixture(t *testing.T, workerCount int, setup string) *fixture {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the commands are shell scripts")
	}
	f := &fixture{sharedDir: t.TempDir()}
	root := loadtest.Module(t, "-- input --\noriginal\n")
	options := sandbox.Options{Root: root, Writable: []string{f.sharedDir}}
	if setup != "" {
		options.Setup = f.newCommand(setup)
	}
	box, err := sandbox.Open(options)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, box.Close()) })
	f.Runner = &cmdexec.Runner{
		Graph: loadtest.BuildGraph(t, root, ""), Sandbox: box, Pool: workerpool.New(workerCount, false, 1<<30), TimeoutFactor: 10,
		Phase: func(text string) { f.phases = append(f.phases, text) }, Progress: func(done, _ int) { f.progress = append(f.progress, done) },
	}
	return f
}

func (f *fixture) newCommand(script string) []string {
	return []string{"sh", "-c", script, "sh", f.sharedDir}
}

func (f *fixture) newEdits(script string, texts ...string) (edits []cmdexec.Edit) {
	for _, text := range texts {
		edits = append(edits, cmdexec.Edit{Path: filepath.Join(f.Graph.Root, "input"), GetText: func() []byte { return []byte(text) }, Command: f.newCommand(script)})
	}
	return edits
}

func (f *fixture) runEdits(t *testing.T, edits []cmdexec.Edit) (results []cmdexec.Result, statuses []report.Status) {
	t.Helper()
	results, err := f.Run(t.Context(), edits)
	expect.NoError(t, err)
	for _, result := range results {
		statuses = append(statuses, result.Status)
	}
	return results, statuses
}

func TestEachEditGetsTheStatusOfItsCommand(t *testing.T) {
	f := newFixture(t, 2, "")
	results, statuses := f.runEdits(t, f.newEdits("! grep wrong input", "harmless", "wrong sum", "harmless"))
	expect.Elements(t, statuses, report.Survived, report.Killed, report.Survived)
	expect.Equal(t, results[1].StatusReason, "wrong sum")
	expect.Elements(t, f.phases, "running sh -c without a mutant")
	expect.Elements(t, f.progress, 1, 2, 3)
	text, err := os.ReadFile(filepath.Join(f.Graph.Root, "input"))
	expect.NoError(t, err)
	expect.Equal(t, string(text), "original\n")
}

func TestSerialCommandsUseOneWorker(t *testing.T) {
	for isSerial, expected := range map[bool]int{true: 1, false: 2} {
		f := newFixture(t, 2, "")
		f.IsSerial = isSerial
		f.runEdits(t, f.newEdits(`touch "$1/$THRESH_WORKER"`, "a", "b", "c"))
		workers, err := os.ReadDir(f.sharedDir)
		expect.NoError(t, err)
		expect.Equal(t, len(workers), expected)
	}
}

func TestEachDistinctCommandHasOneBaselineRunWithoutTheTestCache(t *testing.T) {
	f := newFixture(t, 1, "")
	f.Graph.Tool.Env["GOFLAGS"] = "-race"
	edits := f.newEdits(`echo "$GOFLAGS" >> "$1/log"`, "a", "b", "c")
	edits[2].Command = []string{"true"}
	f.runEdits(t, edits)
	expect.Elements(t, f.phases, "running sh -c without a mutant", "running true without a mutant")
	log, err := os.ReadFile(filepath.Join(f.sharedDir, "log"))
	expect.NoError(t, err)
	expect.Equal(t, string(log), "-race -vet=off -count=1\n-race -vet=off\n-race -vet=off\n")
}

func TestOnPassIsCalledOnlyAfterAPassingBaseline(t *testing.T) {
	f, errRead := newFixture(t, 1, ""), errors.New("cannot read the profile")
	for command, expected := range map[string]string{"true": "cannot read the profile", "false": "fails without any mutant"} {
		_, err := f.RunBaseline(t.Context(), []string{command}, func(*sandbox.Worker) error { return errRead })
		expect.ErrorContains(t, err, expected)
	}
}

func TestFailingWorkerSetupIsAnError(t *testing.T) {
	f := newFixture(t, 1, "echo no database; exit 1")
	_, err := f.Run(t.Context(), f.newEdits("true", "a"))
	expect.ErrorContains(t, err, "no database")
	expect.NotContains(t, err.Error(), "fails without any mutant")
}

func TestCommandThatFailsWithoutAnEditIsAnError(t *testing.T) {
	f := newFixture(t, 1, "")
	_, err := f.Run(t.Context(), f.newEdits("! cat input", "edited"))
	expect.ErrorContains(t, err, "`sh -c ! cat input", "fails without any mutant; fix that first:\noriginal")
}

func TestFailureThatOutlastsItsEditIsSuspiciousUntilWorkerSetupRepairsIt(t *testing.T) {
	const script = `if grep -q breaks input; then touch "$1/broken"; fi; ! ls "$1/broken"`
	for setup, expected := range map[string]report.Status{"": report.RuntimeError, `rm -f "$1/broken"`: report.Survived} {
		f := newFixture(t, 1, setup)
		results, statuses := f.runEdits(t, f.newEdits(script, "breaks", "harmless"))
		expect.Elements(t, statuses, report.RuntimeError, expected)
		expect.Equal(t, strings.HasPrefix(results[0].StatusReason, "the command also fails without the edit:\n"), true)
	}
}

func TestCommandThatNeverEndsIsATimeout(t *testing.T) {
	loadtest.SkipIfShort(t)
	f := newFixture(t, 1, "")
	_, statuses := f.runEdits(t, f.newEdits("grep -q original input || sleep 600", "edited"))
	expect.Elements(t, statuses, report.Timeout)
}

func TestCancelledRunReturnsTheResultsSoFar(t *testing.T) {
	f := newFixture(t, 1, "")
	ctx, cancel := context.WithCancel(t.Context())
	f.Progress = func(_, _ int) { cancel() }
	results, err := f.Run(ctx, f.newEdits("true", "a", "b"))
	expect.Equal(t, errors.Is(err, context.Canceled), true)
	expect.Elements(t, []report.Status{results[0].Status, results[1].Status}, report.Survived, "")
}
