//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// workspace is a directory to run commands in, with its own build cache and temp directory.
type workspace struct {
	dir string
	env []string
	// own holds the directories that go with the workspace.
	own []string
	// watch, if set, runs beside each command until done is closed.
	watch func(pid int, done <-chan struct{})
}

// ran is what a command took and printed.
type ran struct {
	wall, cpu time.Duration
	stdout    []byte
}

func (w *workspace) run(ctx context.Context, words ...string) (ran, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), w.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = 5 * time.Second
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return ran{}, err
	}
	done, watched := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(watched)
		if w.watch != nil {
			w.watch(cmd.Process.Pid, done)
		}
	}()
	err := cmd.Wait()
	result := ran{time.Since(started), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), stdout.Bytes()}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // A hung test that is left would slow the next tool.
	close(done)
	<-watched
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	} else if err != nil {
		output := stdout.String() + stderr.String()
		return result, fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, output[max(0, len(output)-2000):])
	}
	return result, nil
}

// ignoreFindings drops the error of a tool that exits with 1 to say that mutants survived.
func ignoreFindings(err error) error {
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 1 {
		return nil
	}
	return err
}

func (b *bench) warmCache() string { return filepath.Join(b.kept, "cache") }

// getClonesDir holds this run's copies of the warm cache. They are hard links, so they lie on its disk.
func (b *bench) getClonesDir() string { return filepath.Join(b.kept, filepath.Base(b.temp)) }

// listGoSettings leaves out the user's GOFLAGS: -trimpath would let a subject's own packages hit the warm cache.
func listGoSettings(cache string) []string {
	return []string{"GOCACHE=" + cache, "GOFLAGS=-buildvcs=false", "GOWORK=off"}
}

// newWorkspace lays a subject out at a new path. Go's cache is keyed on the path, so only dependencies are warm.
func (b *bench) newWorkspace(ctx context.Context, name string) (*workspace, error) {
	master, err := b.prepare(ctx, name)
	if err != nil {
		return nil, err
	}
	top, err := os.MkdirTemp(b.temp, "")
	if err != nil {
		return nil, err
	}
	cache, temp := filepath.Join(b.getClonesDir(), filepath.Base(top)), filepath.Join(top, "tmp")
	w := &workspace{
		dir: filepath.Join(top, "home", "work", "subject"), own: []string{top, cache},
		env: slices.Concat(b.env, listGoSettings(cache), []string{"TMPDIR=" + temp}),
	}
	if err := errors.Join(os.Mkdir(temp, 0o700), os.CopyFS(w.dir, os.DirFS(master)), linkTree(b.warmCache(), cache)); err != nil {
		return nil, err
	}
	return w, w.commit(ctx)
}

// commit makes the workspace a clean git checkout.
func (w *workspace) commit(ctx context.Context) error {
	git := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false", "-c", "gc.auto=0"}
	for _, step := range [][]string{{"init"}, {"add", "--all"}, {"commit", "--no-verify", "--message=Subject"}} {
		if _, err := w.run(ctx, slices.Concat(git, step)...); err != nil {
			return err
		}
	}
	return nil
}

func (w *workspace) remove() {
	for _, dir := range w.own {
		_ = os.RemoveAll(dir) // What stays goes at the end of the run.
	}
}

// measureDiskUse is the room that the workspace takes, which for a sparse file is less than its size.
func (w *workspace) measureDiskUse() (size int64) {
	for _, dir := range w.own {
		_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				size += info.Sys().(*syscall.Stat_t).Blocks * 512
			}
			return nil // Files come and go while a tool runs.
		})
	}
	return size
}

func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, path), 0o700)
		}
		return os.Link(filepath.Join(from, path), filepath.Join(to, path))
	})
}

func writeFiles(dir string, files map[string]string) (err error) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	return err
}
