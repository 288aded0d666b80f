package thresh

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// cleanupTimeout leaves time for a slow worker_teardown, yet ends a command that is stuck reading a pipe.
const cleanupTimeout = 30 * time.Second

var errInterrupted = &exitcode.Error{Code: exitcode.Interrupted, Err: errors.New("interrupted")}

// Run runs a command as the main job of a process. A signal cancels the command's context. Further
// signals change nothing, since one Ctrl-C can arrive twice and the results so far must be saved.
//
// The error is safe to print, and has the ExitStatus method that Mage looks for.
func Run(ctx context.Context, command func(context.Context) error) error {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	signalled, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	running, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)

	done := make(chan error, 1)
	go func() { done <- command(running) }()
	select {
	case err := <-done:
		if err == nil || signalled.Err() == nil {
			return sanitizeError(err)
		}
	case <-signalled.Done():
		cancel(errInterrupted)
		select {
		case err := <-done:
			if ExitCode(err) == exitcode.Interrupted {
				return sanitizeError(err)
			}
		case <-time.After(cleanupTimeout):
		}
	}
	// Whatever else went wrong, such as a go command that died of the same Ctrl-C, follows from this.
	return errInterrupted
}

func sanitizeError(err error) error {
	if err == nil {
		return nil
	}
	return &exitcode.Error{Code: exitcode.FromError(err), Err: errors.New(safetext.Sanitize(err.Error()))}
}
