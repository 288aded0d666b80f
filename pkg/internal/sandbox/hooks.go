package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/sandbox/process"
)

const (
	// teardownLimit is ample for dropping a database or removing a container.
	teardownLimit = time.Minute
	// hurriedTeardownLimit lets an interrupted run be over within three seconds.
	hurriedTeardownLimit = 2 * time.Second
)

// newHookCommand is the user's own command, with no mutant in it, so it has the user's rights and home directory.
// A server that it starts lasts until the sandbox is closed.
func (w *Worker) newHookCommand(words []string) process.Command {
	return process.Command{Path: words[0], Args: words[1:], Env: w.buildHookEnvironment(), Unconfined: true, Lasting: true}
}

func (w *Worker) setUp(ctx context.Context) error {
	words := w.sandbox.options.Setup
	if len(words) == 0 {
		return nil
	}
	result, err := w.runUntilClosed(ctx, w.newHookCommand(words))
	if err := w.newHookError("worker_setup", words, result, err); err != nil {
		return err
	}
	return w.restoreFiles()
}

func (w *Worker) tearDown() error {
	words := w.sandbox.options.Teardown
	if len(words) == 0 {
		return nil
	}
	// The last mutant may have deleted the script.
	if err := w.restoreFiles(); err != nil {
		return w.newHookError("worker_teardown", words, process.Result{}, err)
	}
	limit := teardownLimit
	if w.interrupted {
		limit = hurriedTeardownLimit
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), limit, fmt.Errorf("it was stopped after %v", limit))
	defer cancel()
	result, err := w.run(ctx, w.newHookCommand(words))
	return w.newHookError("worker_teardown", words, result, err)
}

func (w *Worker) newHookError(key string, words []string, result process.Result, err error) error {
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("exit status %d\n%s", result.ExitCode, bytes.TrimSpace(result.Output))
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s (%s) failed for worker %d: %w", key, strings.Join(words, " "), w.number, err)
}
