// Package testexec implements testrun.Runner on the sandbox.
package testexec

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// maxInstalledBinaries bounds the disk space of a worker, whatever the number of packages.
const maxInstalledBinaries = 24

// Workers are the sandbox's workers, each with the memory that it shares with its tests.
type Workers struct {
	Sandbox *sandbox.Sandbox
	Pool    *workerpool.Pool
	// slots is indexed by worker number. Only the holder of a lease touches its slot.
	slots []slot
}

type slot struct {
	worker *sandbox.Worker
	shared *probe.Shared
	// installed lists binaries, most recently used last.
	installed []string
}

// NewWorkers returns workers that are created when first used. Close them before the sandbox.
func NewWorkers(box *sandbox.Sandbox, pool *workerpool.Pool) *Workers {
	return &Workers{box, pool, make([]slot, pool.WorkerCount+1)}
}

func (w *Workers) openSlot(ctx context.Context, number int) (s *slot, err error) {
	if s = &w.slots[number]; s.shared != nil {
		return s, nil
	}
	if s.worker, err = w.Sandbox.Worker(ctx, number); err != nil {
		return nil, err
	}
	if err := os.Truncate(s.worker.ControlFile(), int64(probe.Size)); err != nil {
		return nil, err
	}
	s.shared, err = probe.Map(s.worker.ControlFile())
	return s, err
}

// install returns the worker's copy of a binary, and removes the one that it has used least recently.
func (s *slot) install(binary string) (string, error) {
	s.installed = append(slices.DeleteFunc(s.installed, func(old string) bool { return old == binary }), binary)
	if len(s.installed) > maxInstalledBinaries {
		s.worker.Uninstall(s.installed[0])
		s.installed = s.installed[1:]
	}
	return s.worker.Install(binary)
}

// Close releases the shared memory.
func (w *Workers) Close() error {
	var errs []error
	for _, s := range w.slots {
		if s.shared != nil {
			errs = append(errs, probe.Unmap(s.shared))
		}
	}
	return errors.Join(errs...)
}
