// Package sandbox runs tests in disposable copies of a checkout, so that mutated code can harm
// neither the machine nor another mutant's status.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/process"
)

// Options describe the project to be copied. Their paths are absolute.
type Options struct {
	// Root is the config's directory.
	Root string
	// Needed holds the files and directories that builds need, in Root or not. A directory stands for its direct files.
	Needed []string
	// Overlaid holds the files that every build supplies itself, which the build copy therefore lacks.
	Overlaid []string
	// Writable holds what tests may write to, besides their own copy.
	Writable []string
	// GoEnv is the output of go env.
	GoEnv map[string]string
	// Setup and Teardown are commands that run once for each worker.
	Setup, Teardown []string
	Warn            func(string)
}

// Sandbox is one run's scratch directory, with a copy to build in and a copy for each worker.
type Sandbox struct {
	options  Options
	enforced bool
	// granted is what the tests of every worker may write to.
	granted    []string
	lane       *lane
	supervisor *process.Supervisor
	layout     *mirror.Layout

	plan atomic.Pointer[mirror.Plan]
	// surveyor is nil once the full plan has been made.
	surveyor *mirror.Surveyor
	surveyMu sync.Mutex

	mu      sync.Mutex
	workers map[int]*Worker
	// closing ends when Close is called.
	closing context.Context
	stop    context.CancelCauseFunc
}

var errClosed = errors.New("the sandbox is closed")

// Open takes a scratch directory and fills the build copy.
func Open(options Options) (*Sandbox, error) { return open(options, process.CanConfine()) }

func open(options Options, enforced bool) (*Sandbox, error) {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	s := &Sandbox{options: options, enforced: enforced, workers: map[int]*Worker{}}
	s.closing, s.stop = context.WithCancelCause(context.Background())
	var err error
	if s.layout, err = mirror.NewLayout(options.Root, options.Needed); err != nil {
		return nil, err
	}
	if s.granted, err = listUserGrants(options); err != nil {
		return nil, err
	}
	if s.lane, err = takeLane(chooseTempRoot(options.Root, s.granted), options.Root); err != nil {
		return nil, fmt.Errorf("making a scratch directory (set TMPDIR to choose another location): %w", err)
	}
	s.granted = append(s.granted, listSystemGrants(options, s.lane.dir)...)
	if err := s.fill(); err != nil {
		return nil, errors.Join(fmt.Errorf("copying the project to %s: %w", s.lane.dir, err), s.Close())
	}
	return s, nil
}

func (s *Sandbox) fill() (err error) {
	if s.supervisor, err = process.NewSupervisor(s.lane.dir); err != nil {
		return err
	}
	home, _ := os.UserHomeDir()
	s.surveyor = mirror.NewSurveyor(s.layout, mirror.Policy{
		Link:   s.enforced,
		Skip:   newOwnFileMatcher(s.options.Root),
		Shared: []string{mirror.Resolve(os.TempDir()), filepath.Dir(s.lane.dir), mirror.Resolve(home)},
		Extra:  listPrivateFiles(s.options.GoEnv),
	})
	plan, err := s.surveyor.Lean()
	if err != nil {
		return err
	}
	s.plan.Store(plan)
	omit := map[string]bool{}
	for _, path := range s.options.Overlaid {
		omit[s.BuildPath(path)] = true
	}
	return errors.Join(os.Mkdir(s.Scratch(), 0o700), os.MkdirAll(s.BuildPath(s.options.Root), 0o700), mirror.Fill(s.getBoxDir(0), plan, omit))
}

// newOwnFileMatcher recognises what thresh itself writes.
func newOwnFileMatcher(root string) func(path string) bool {
	reports := filepath.Join(root, "out", "reports", "mutation")
	return func(path string) bool {
		name := filepath.Base(path)
		return name == ".thresh" || path == reports || laneName.MatchString(name)
	}
}

// directory returns the directory of worker n, or to the build copy for 0. All names have one length, so Install can replace them in a binary.
func (s *Sandbox) getWorkerDir(n int) string {
	return filepath.Join(s.lane.dir, fmt.Sprintf("%04d", n))
}

// getBoxDir is the part of a directory that tests may change.
func (s *Sandbox) getBoxDir(n int) string { return filepath.Join(s.getWorkerDir(n), "box") }

// Scratch returns a directory of thresh's own, at the same path in every run. Tests cannot write there.
func (s *Sandbox) Scratch() string { return filepath.Join(s.lane.dir, "own") }

// BuildPath returns where abs lies in the build copy.
func (s *Sandbox) BuildPath(abs string) string { return s.layout.Path(s.getBoxDir(0), abs) }

// Enforced reports whether the kernel keeps tests from writing outside their copy.
func (s *Sandbox) Enforced() bool { return s.enforced }

// Worker returns worker n, counted from 1. The first call makes its copy and runs Setup.
func (s *Sandbox) Worker(ctx context.Context, n int) (*Worker, error) {
	if n < 1 || n > config.MaxWorkerCount {
		return nil, exitcode.NewUsageError("cannot start worker %d: max_workers must be from 1 to %d", n, config.MaxWorkerCount)
	}
	s.mu.Lock()
	w := s.workers[n]
	if w == nil {
		w = &Worker{sandbox: s, number: n}
		s.workers[n] = w
	}
	s.mu.Unlock()
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	return w, nil
}

// CopyEverything makes copies hold, from their next Restore, what was linked or left out.
// It reports whether that changes anything.
func (s *Sandbox) CopyEverything() bool {
	s.surveyMu.Lock()
	defer s.surveyMu.Unlock()
	if s.surveyor == nil {
		return false
	}
	full, err := s.surveyor.Full()
	s.surveyor = nil
	if err != nil {
		s.options.Warn("cannot copy the whole project: " + err.Error())
		return false
	}
	if len(full.Heavy) > 0 {
		s.options.Warn("too large to copy for each worker: " + strings.Join(full.Heavy[:min(len(full.Heavy), 5)], ", "))
	}
	if !full.Adds(s.plan.Load()) {
		return false
	}
	s.plan.Store(full)
	return true
}

// Close stops running commands, tears the workers down, ends every process and removes the scratch directory.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Err() != nil {
		return nil
	}
	s.stop(errClosed)
	var (
		done     sync.WaitGroup
		failures = make([]error, config.MaxWorkerCount+1)
	)
	for n, w := range s.workers {
		done.Go(func() { failures[n] = w.close() })
	}
	done.Wait()
	for _, failure := range slices.DeleteFunc(failures, func(err error) bool { return err == nil }) {
		s.options.Warn(failure.Error())
	}
	if s.supervisor != nil {
		s.supervisor.Close()
	}
	return s.lane.release()
}

// MemoryBudget returns the bytes that all workers together may use. A fifth of what is available is left
// for thresh, the compiler, and the growth of a runaway between two looks at it.
func MemoryBudget() int64 { return process.AvailableMemory() / 5 * 4 }
