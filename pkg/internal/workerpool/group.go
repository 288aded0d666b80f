package workerpool

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// ForEach calls do for the items in order, up to limit at a time, until one fails or ctx ends.
func ForEach[T any](ctx context.Context, limit int, items []T, do func(context.Context, T) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(func() error {
			if groupCtx.Err() != nil {
				return context.Cause(groupCtx)
			}
			return do(groupCtx, item)
		})
	}
	err := group.Wait()
	return cmp.Or(context.Cause(ctx), err)
}

// Group runs tasks that may add more tasks. The first error cancels the rest.
type Group struct {
	parent, ctx context.Context
	group       *errgroup.Group

	mu        sync.Mutex
	queue     []func(context.Context) error
	freeCount int
}

// NewGroup returns a group in which Go runs up to limit tasks at a time.
func NewGroup(ctx context.Context, limit int) *Group {
	g := &Group{parent: ctx, freeCount: limit}
	g.group, g.ctx = errgroup.WithContext(ctx)
	return g
}

// Run starts a task that does not count towards the limit.
func (g *Group) Run(task func(context.Context) error) {
	g.group.Go(func() error { return task(g.ctx) })
}

// Go queues a task, and never blocks.
func (g *Group) Go(task func(context.Context) error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.queue = append(g.queue, task); g.freeCount > 0 {
		g.freeCount--
		g.Run(g.drainQueue)
	}
}

func (g *Group) drainQueue(ctx context.Context) error {
	for task := g.takeTask(); task != nil && ctx.Err() == nil; task = g.takeTask() {
		if err := task(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (g *Group) takeTask() (task func(context.Context) error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.queue) == 0 {
		g.freeCount++
		return nil
	}
	task, g.queue = g.queue[0], g.queue[1:]
	return task
}

// Wait returns the first error, once every task has ended.
func (g *Group) Wait() error {
	err := g.group.Wait()
	return cmp.Or(context.Cause(g.parent), err)
}
