package cmdexec

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
	"github.com/thresh-go/thresh/pkg/report"
)

const buildFailure = "FAIL\texample.com/m/a [build failed]"

var (
	errSandbox = errors.New("the sandbox failed")

	passed     = sandbox.Result{Wall: 3 * time.Second}
	hung       = sandbox.Result{ExitCode: -1, Hung: true}
	hostFailed = sandbox.Result{ExitCode: 1, HostFailure: "disk full"}
)

func newFailure(output string) sandbox.Result {
	return sandbox.Result{ExitCode: 1, Output: []byte(output)}
}

// scriptedRuns returns results in order, and errSandbox after the last. It logs each run.
type scriptedRuns struct {
	results  []sandbox.Result
	log      []string
	setupErr error
}

var timestamp = regexp.MustCompile(`\d{10,}`)

func (s *scriptedRuns) runCommand(_ context.Context, run commandRun) (sandbox.Result, error) {
	entry := fmt.Sprintf("%s@%d", run.words[0], run.demand.Worker)
	if run.edit != nil {
		entry += " " + strings.Join(strings.Fields(timestamp.ReplaceAllString(string(run.edit.GetText()), "TIME")), " ")
	}
	if run.Limit != nil {
		_, limit := run.Limit()
		entry += fmt.Sprint(" ", limit, " ", run.MemoryCap>>20, "MiB")
	}
	if run.isUncached {
		entry += " uncached"
	}
	if run.demand.IsExclusive {
		entry += " exclusive"
	}
	if s.log = append(s.log, entry); len(s.log) > len(s.results) {
		return sandbox.Result{}, errSandbox
	}
	return s.results[len(s.log)-1], nil
}

func (s *scriptedRuns) evaluateEdit(ctx context.Context, path string, base *commandBaseline) (Result, error) {
	e := evaluator{
		runCommand: s.runCommand, pool: workerpool.New(1, false, 1<<30), timeoutFactor: 10,
		packages: map[string]*load.Package{"example.com/m/a": {Rel: "a"}, "example.com/m/b": {Rel: "b"}},
		repeatSetup: func(_ context.Context, worker int) error {
			s.log = append(s.log, fmt.Sprint("setup@", worker))
			return s.setupErr
		},
	}
	edit := Edit{Path: path, GetText: func() []byte { return []byte("edited") }, Command: []string{"test"}, BuildCommand: []string{"build"}}
	return e.evaluateEdit(ctx, edit, 2, base)
}

func newBaseline() *commandBaseline {
	return &commandBaseline{command: []string{"test"}, wall: time.Second}
}

func TestRunResultsDecideTheStatus(t *testing.T) {
	const first, control, build = "test@2 edited 12s 1024MiB", "test@2 uncached", "build@2 edited"
	for name, c := range map[string]struct {
		results []sandbox.Result
		status  report.Status
		reason  string
		log     []string
	}{
		"pass":                   {[]sandbox.Result{passed}, report.Survived, "", []string{first}},
		"failure":                {[]sandbox.Result{newFailure("wrong sum"), passed}, report.Killed, "wrong sum", []string{first, control}},
		"failing control":        {[]sandbox.Result{newFailure("wrong sum"), newFailure("no database")}, report.RuntimeError, "the command also fails without the edit:\nno database", []string{first, control, "setup@2"}},
		"memory cap":             {[]sandbox.Result{{ExitCode: -1, OverMemory: true}, passed}, report.Timeout, report.MemoryCapReason, []string{first, control}},
		"repeated hang":          {[]sandbox.Result{hung, hung, passed}, report.Timeout, "", []string{first, first, control}},
		"transient host failure": {[]sandbox.Result{hostFailed, passed}, report.Survived, "", []string{first, first}},
		"repeated host failure":  {[]sandbox.Result{hostFailed, hostFailed}, report.RuntimeError, "the host failed: disk full", []string{first, first}},
		"port collision":         {[]sandbox.Result{newFailure("address already in use"), passed}, report.Survived, "", []string{first, first + " exclusive"}},
		"logged collision":       {[]sandbox.Result{{Output: []byte("address already in use")}}, report.Survived, "", []string{first}},
		"build failure":          {[]sandbox.Result{newFailure(buildFailure), newFailure(buildFailure)}, "", buildFailure, []string{first, build}},
		"printed build failure":  {[]sandbox.Result{newFailure(buildFailure), {Output: []byte(buildFailure)}, passed}, report.Killed, "", []string{first, build, control}},
		"failing TestMain":       {[]sandbox.Result{newFailure(buildFailure), newFailure("panic"), passed}, report.Killed, "", []string{first, build, control}},
	} {
		t.Run(name, func(t *testing.T) {
			runs := &scriptedRuns{results: c.results}
			result, err := runs.evaluateEdit(t.Context(), "missing.go", newBaseline())
			expect.NoError(t, err)
			expect.Equal(t, result.Status, c.status)
			expect.Contains(t, result.StatusReason+result.BuildError, c.reason)
			expect.Elements(t, runs.log, c.log...)

			for count := range len(c.results) {
				_, err := (&scriptedRuns{results: c.results[:count]}).evaluateEdit(t.Context(), "missing.go", newBaseline())
				expect.Equal(t, err, errSandbox)
			}
		})
	}
}

func TestFirstHangOfAGoFileTimesAnUncachedRun(t *testing.T) {
	dir, base := loadtest.Module(t, "-- a.go --\noriginal\n"), newBaseline()
	expectRuns := func(name string, results []sandbox.Result, expected ...string) {
		t.Helper()
		runs := &scriptedRuns{results: results}
		_, err := runs.evaluateEdit(t.Context(), filepath.Join(dir, name), base)
		expect.NoError(t, err)
		expect.Elements(t, runs.log, expected...)
	}
	const short, long = "test@2 edited 12s 1024MiB", "test@2 edited 32s 1024MiB"
	expectRuns("go.mod", []sandbox.Result{hung, passed}, short, short)
	expectRuns("a.go", []sandbox.Result{passed}, short)
	expectRuns("a.go", []sandbox.Result{hung, passed, passed}, short, "test@2 original // TIME uncached", long)
	expectRuns("a.go", []sandbox.Result{hung, passed}, long, long)

	runs := &scriptedRuns{results: []sandbox.Result{hung}}
	_, err := runs.evaluateEdit(t.Context(), filepath.Join(dir, "a.go"), newBaseline())
	expect.Equal(t, err, errSandbox)
	expect.Equal(t, len(runs.log), 2)
}

func TestFailedTestsAreReadFromTheOutputOfGoTest(t *testing.T) {
	const output = "--- FAIL: TestA (0s)\n    --- FAIL: TestA/sub\n--- FAIL: TestA\nFAIL\texample.com/m/a\t0s\n--- FAIL: TestX\nFAIL\tother\n--- FAIL: TestB\nFAIL\texample.com/m/b\n"
	result, err := (&scriptedRuns{results: []sandbox.Result{newFailure(output), passed}}).evaluateEdit(t.Context(), "a.go", newBaseline())
	expect.NoError(t, err)
	expect.Elements(t, result.KilledBy, "a:TestA", "b:TestB")
}

func TestFailedSetupOrCancellationGivesNoStatus(t *testing.T) {
	errCause := errors.New("stopped")
	_, err := (&scriptedRuns{results: []sandbox.Result{newFailure(""), newFailure("")}, setupErr: errCause}).evaluateEdit(t.Context(), "a.go", newBaseline())
	expect.Equal(t, err, errCause)

	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errCause)
	_, err = (&scriptedRuns{results: []sandbox.Result{passed}}).evaluateEdit(ctx, "a.go", newBaseline())
	expect.Equal(t, err, errCause)
}
