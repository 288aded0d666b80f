// Package gotool is the one home of the go command.
package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// Tool runs the go command in one directory with the user's build flags.
type Tool struct {
	Dir string
	// Env is the output of go env.
	Env   map[string]string
	Flags Flags
	// OwnModules are compiled afresh in a copy, so flags that only save time cost nothing there.
	OwnModules []string
	// overrides are added to the environment.
	overrides []string
	// moduleFiles is nil unless -mod=mod lets the go command update go.mod.
	moduleFiles *moduleFiles
}

// New asks the go command on PATH for its settings in dir.
func New(ctx context.Context, dir string, testArgs []string) (*Tool, error) {
	t := &Tool{Dir: dir}
	out, err := t.run(ctx, "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE", "GOPATH", "GOENV", "GOWORK", "GOMOD", "GOFLAGS",
		"GOVERSION", "GOOS", "GOARCH", "GOEXE", "GOEXPERIMENT", "GOAMD64", "GOARM64", "CGO_ENABLED")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the go command is not on PATH; install Go from https://go.dev/dl")
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &t.Env); err != nil {
		return nil, fmt.Errorf("reading go env: %w", err)
	}
	if mod := t.Env["GOMOD"]; (mod == "" || mod == os.DevNull) && t.Workspace() == "" {
		return nil, exitcode.NewUsageError("%s is not in a Go module; run thresh beside go.mod or go.work, or pass --cwd", dir)
	}
	// GOFLAGS is passed as arguments from here on. An empty value would fall back to go env -w.
	t.overrides = []string{"GOFLAGS= "}
	if t.Flags, err = ParseFlags(t.Env["GOFLAGS"], testArgs); err != nil {
		return nil, err
	}
	t.moduleFiles = t.findWritableModuleFiles()
	return t, nil
}

// Workspace returns the path of go.work, or "".
func (t *Tool) Workspace() string {
	if t.Env["GOWORK"] == "off" {
		return ""
	}
	return t.Env["GOWORK"]
}

// InCopy returns a Tool for a copy of the project; path says where a path lies in the copy.
func (t *Tool) InCopy(path func(string) string, tempDir string) *Tool {
	work := "off"
	if t.Workspace() != "" {
		work = path(t.Workspace())
	}
	copied := *t
	copied.Dir = path(t.Dir)
	copied.overrides = append([]string{"GOWORK=" + work, "GOTMPDIR=" + tempDir, "TMPDIR=" + tempDir}, t.overrides...)
	if t.Env["GOMODCACHE"] == "" {
		// Without HOME there is no module cache, and the go command then rejects every overlay as lying inside it.
		copied.overrides = append(copied.overrides, "GOMODCACHE="+filepath.Join(tempDir, "modcache"))
	}
	if t.moduleFiles != nil {
		copied.moduleFiles = &moduleFiles{modPath: path(t.moduleFiles.modPath)}
	}
	return &copied
}

// Failure is a go command that ran and failed.
type Failure struct {
	Verb   string
	Output string
}

// BlamesSource reports whether the compiler refused the code, as opposed to running out of disk or memory.
func (f *Failure) BlamesSource() bool { return sourcePosition.MatchString(f.Output) }

var sourcePosition = regexp.MustCompile(`\.\w+:\d+(:\d+)?: `)

func (f *Failure) Error() string { return "go " + f.Verb + " failed:\n" + f.Output }

func (t *Tool) run(ctx context.Context, args ...string) ([]byte, error) {
	stdout, _, err := t.runWithStderr(ctx, args)
	return stdout, err
}

func (t *Tool) runWithStderr(ctx context.Context, args []string) (stdout, stderr []byte, err error) {
	if t.moduleFiles == nil {
		return t.execute(ctx, args)
	}
	err = t.moduleFiles.withTempCopy(func(modPath string) (err error) {
		// The flag follows the verb, so the user's own -modfile, which would override it, is removed.
		flags := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-modfile=") })
		stdout, stderr, err = t.execute(ctx, slices.Concat(args[:1], []string{"-modfile=" + modPath}, flags))
		return err
	})
	return stdout, stderr, err
}

func (t *Tool) execute(ctx context.Context, args []string) (stdout, stderr []byte, err error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = t.Dir
	cmd.Env = append(cmd.Environ(), t.overrides...)
	cmd.WaitDelay = time.Second
	endWithChildren(cmd)
	var messages bytes.Buffer
	cmd.Stderr = &messages
	stdout, err = cmd.Output()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.As(err, &exit):
		err = &Failure{args[0], overlayPrefix.ReplaceAllString(strings.TrimSpace(messages.String()), "$1")}
	}
	return stdout, messages.Bytes(), err
}
