package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/process"
)

// Command is a process to run in a worker's copy. Its Path may also be relative to Dir, or a bare name to be found on PATH.
// Dir is an absolute path in the checkout, and Env is added to the worker's environment.
type Command = process.Command

// Result is how a command ended.
type Result = process.Result

// FileUse is what a command did to the worker's copy.
type FileUse struct {
	// Reads holds the checkout's paths of the files opened and the directories listed.
	Reads      []string
	ReadsKnown bool
	// IsCopyIntact is set if the copy and the home directory are known to be as Restore left them.
	IsCopyIntact bool
}

// Worker is a copy of the checkout with its own home and temp directories. It does one thing at a time.
type Worker struct {
	sandbox *Sandbox
	number  int

	mu       sync.Mutex
	prepared bool
	// failure is why the worker cannot be used.
	failure     error
	copy        *mirror.Copy
	tempDir     *tempDir
	runner      *process.Runner
	environment []string
	// installed is keyed by the path of the private copy.
	installed map[string]installation
	// interrupted is set while the last command is one that was cancelled.
	interrupted bool
}

func (w *Worker) prepare(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.sandbox.closing.Err() != nil {
		return errClosed
	}
	if !w.prepared {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		w.prepared = true
		if w.failure = w.create(); w.failure == nil {
			w.failure = w.setUp(ctx)
		}
	}
	return w.failure
}

func (w *Worker) create() (err error) {
	s := w.sandbox
	w.copy = mirror.NewCopy(s.getBoxDir(w.number), s.plan.Load())
	if err := errors.Join(os.Mkdir(s.getWorkerDir(w.number), 0o700), os.WriteFile(w.ControlFile(), nil, 0o600), w.copy.Restore()); err != nil {
		return fmt.Errorf("copying the project for worker %d: %w", w.number, err)
	}
	if w.tempDir, err = s.lane.createTempDir(w.number, s.getWorkerDir(w.number)); err != nil {
		return fmt.Errorf("creating the temporary directory of worker %d: %w", w.number, err)
	}
	w.environment, w.installed = w.buildTestEnvironment(), map[string]installation{}
	var writable []string
	if s.enforced {
		writable = append([]string{s.getBoxDir(w.number), w.TempDir(), w.ControlFile()}, s.granted...)
	}
	w.runner, err = s.supervisor.NewRunner(w.number, writable)
	return err
}

// Path returns where abs lies in this worker's copy.
func (w *Worker) Path(abs string) string {
	return w.sandbox.layout.Path(w.sandbox.getBoxDir(w.number), abs)
}

// Origin undoes Path. It reports false for a path outside this worker's copy.
func (w *Worker) Origin(path string) (string, bool) {
	return w.sandbox.layout.Origin(w.sandbox.getBoxDir(w.number), path)
}

// CleanOutput makes output name paths as in the checkout, so that it is the same from every worker.
func (w *Worker) CleanOutput(output []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(output), "\uFFFD"), w.Path(w.sandbox.options.Root)+string(filepath.Separator), "")
}

// Contains reports whether path lies in one of this worker's directories.
func (w *Worker) Contains(path string) bool {
	return mirror.Within(w.sandbox.getWorkerDir(w.number), path) || mirror.Within(w.TempDir(), path)
}

// TempDir returns the directory that is TMPDIR to this worker's tests.
func (w *Worker) TempDir() string { return w.tempDir.path }

// ControlFile returns a file that tests can write to and not remove. Its directory is above
// the installed binaries and the worker's home directory, and TempDir holds a link to it.
func (w *Worker) ControlFile() string {
	return filepath.Join(w.sandbox.getWorkerDir(w.number), controlFileName)
}

const controlFileName = "thresh.control"

// use does one thing with a worker that is still open.
func (w *Worker) use(do func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return w.failure
	}
	return do()
}

// Write gives the copy of abs another text, until the next Restore.
func (w *Worker) Write(abs string, text []byte) error {
	return w.use(func() error { return w.copy.Write(abs, text) })
}

// RepeatSetup runs the Setup command again, in a restored copy.
func (w *Worker) RepeatSetup(ctx context.Context) error {
	if err := w.Restore(); err != nil {
		return err
	}
	return w.use(func() error { return w.setUp(ctx) })
}

// Restore makes the copy and the home and temp directories as new.
func (w *Worker) Restore() error {
	return w.use(func() error {
		w.copy.Follow(w.sandbox.plan.Load())
		return w.restoreFiles()
	})
}

func (w *Worker) restoreFiles() error { return errors.Join(w.copy.Restore(), w.tempDir.clear()) }

// Run runs the command, and then ends every process that it started.
// The error says that ctx ended, or that the command could not start.
func (w *Worker) Run(ctx context.Context, command Command) (Result, error) {
	result, _, err := w.RunObserved(ctx, command, false)
	return result, err
}

// RunObserved is Run, and also returns what the command did to the copy. Reads are known only with watchesReads.
func (w *Worker) RunObserved(ctx context.Context, command Command, watchesReads bool) (result Result, files FileUse, err error) {
	err = w.use(func() error {
		if err := w.repairInstalled(command.Path); err != nil {
			return err
		}
		if watchesReads {
			w.copy.RecordReads()
		}
		command.Env, command.Poll = override(w.environment, command.Env...), w.copy.Poll
		result, err = w.runUntilClosed(ctx, command)
		if files.IsCopyIntact = w.copy.IsIntact(); watchesReads {
			files.Reads, files.ReadsKnown = w.copy.Reads()
		}
		return err
	})
	return result, files, err
}

func (w *Worker) runUntilClosed(ctx context.Context, command process.Command) (process.Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(w.sandbox.closing, func() { cancel(errClosed) })()
	result, err := w.run(ctx, command)
	w.interrupted = err != nil && errors.Is(ctx.Err(), context.Canceled)
	return result, err
}

// run moves the command into the copy, and runs it.
func (w *Worker) run(ctx context.Context, command process.Command) (result process.Result, err error) {
	if command.Dir == "" {
		command.Dir = w.sandbox.options.Root
	}
	command.Dir = w.Path(command.Dir)
	command.Env = override(command.Env, "PWD="+command.Dir)
	if command.Path, err = findProgram(command.Path, command.Dir, command.Env); err != nil {
		return result, err
	}
	return w.runner.Run(ctx, command)
}

func (w *Worker) close() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = errClosed
	if w.runner != nil {
		err = w.tearDown()
		w.runner.Close()
	}
	if w.tempDir != nil {
		err = errors.Join(err, w.tempDir.clear()) // The last test may have removed the link to the control file.
	}
	if w.copy != nil {
		go w.copy.Close() // The kernel takes milliseconds over it, and nothing depends on it.
	}
	return err
}
