// Package gitdiff is the one home of git. It finds the lines that a branch changed, and writes nothing in the checkout.
package gitdiff

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Repo is a git checkout, seen from one directory inside it.
type Repo struct {
	// Top is the absolute directory of the checkout, with symlinks resolved.
	Top string
	// Prefix leads from Top to the directory that was opened: "" or, say, "services/api/".
	Prefix string
}

// Open finds the checkout that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	out, err := git{dir: dir}.run(ctx, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, err
	}
	top, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	return &Repo{Top: top, Prefix: prefix}, nil
}

// git says where and how to run a command.
type git struct {
	dir   string
	env   []string
	stdin string
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	// The first setting fixes how names are printed. The others keep git from writing in .git
	// and from starting the user's programs.
	settings := []string{
		"-c", "core.quotePath=true",
		"-c", "core.splitIndex=false", "-c", "core.ignoreStat=false", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Dir = g.dir
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), misleadsGit), g.env...)
	cmd.Stdin = strings.NewReader(g.stdin)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(fmt.Sprintf("%s (%v)", &stderr, err)), " "))
	}
	return string(out), nil
}

// misleadsGit picks out the variables that would override our arguments, and those that git sets
// for its hooks, which hold only in the hook's own directory.
func misleadsGit(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS") ||
		slices.Contains([]string{"GIT_DIFF_OPTS", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name)
}

// readLine runs a command at the top of the checkout and returns its one line of output.
func (r *Repo) readLine(ctx context.Context, args ...string) (string, error) {
	out, err := git{dir: r.Top}.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}
