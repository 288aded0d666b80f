package workerpool_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

type task = func(context.Context) error

// runWithEachScheduler calls check, on a fake clock, with a function that runs tasks through ForEach and one that uses a Group.
func runWithEachScheduler(t *testing.T, check func(t *testing.T, run func(ctx context.Context, limit int, tasks ...task) error)) {
	t.Helper()
	for name, run := range map[string]func(context.Context, int, ...task) error{
		"ForEach": func(ctx context.Context, limit int, tasks ...task) error {
			return workerpool.ForEach(ctx, limit, tasks, func(ctx context.Context, do task) error { return do(ctx) })
		},
		"Group": func(ctx context.Context, limit int, tasks ...task) error {
			group := workerpool.NewGroup(ctx, limit)
			for _, do := range tasks {
				group.Go(do)
			}
			return group.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { check(t, run) }) })
	}
}

func sleepOneSecond(context.Context) error { time.Sleep(time.Second); return nil }

func TestTasksRunInOrderUpToTheLimit(t *testing.T) {
	runWithEachScheduler(t, func(t *testing.T, run func(context.Context, int, ...task) error) {
		t.Helper()
		start, startTimes := time.Now(), make([]time.Duration, 5)
		var tasks []task
		for i := range startTimes {
			tasks = append(tasks, func(ctx context.Context) error {
				startTimes[i] = time.Since(start) / time.Second
				return sleepOneSecond(ctx)
			})
		}
		expect.NoError(t, run(t.Context(), 2, tasks...))
		expect.Elements(t, startTimes, 0, 0, 1, 1, 2)
		expect.Equal(t, time.Since(start), 3*time.Second)
	})
}

func TestFirstErrorCancelsRunningTasksAndSkipsTheRest(t *testing.T) {
	runWithEachScheduler(t, func(t *testing.T, run func(context.Context, int, ...task) error) {
		t.Helper()
		errFailed := errors.New("failed")
		expect.Equal(t, run(t.Context(), 2,
			func(ctx context.Context) error { <-ctx.Done(); return nil },
			func(context.Context) error { time.Sleep(time.Second); return errFailed },
			func(context.Context) error { t.Error("a task began after the error"); return nil },
		), errFailed)
	})
}

func TestCauseOfTheContextWinsOverErrorsOfTasks(t *testing.T) {
	runWithEachScheduler(t, func(t *testing.T, run func(context.Context, int, ...task) error) {
		t.Helper()
		errStopped := errors.New("stopped")
		ctx, cancel := context.WithCancelCause(t.Context())
		expect.Equal(t, run(ctx, 1, func(ctx context.Context) error { cancel(errStopped); return ctx.Err() }), errStopped)
	})
}

func TestTaskOutsideTheLimitCanAddTasksAtAnyTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, group := time.Now(), workerpool.NewGroup(t.Context(), 1)
		var doneCount atomic.Int32
		group.Run(func(context.Context) error {
			for range 2 {
				time.Sleep(10 * time.Second)
				for range 3 {
					group.Go(func(ctx context.Context) error { doneCount.Add(1); return sleepOneSecond(ctx) })
				}
			}
			return nil
		})
		expect.NoError(t, group.Wait())
		expect.Equal(t, doneCount.Load(), 6)
		expect.Equal(t, time.Since(start), 23*time.Second)
	})
}
