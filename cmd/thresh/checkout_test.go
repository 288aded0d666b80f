//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkout is a module for the tests that a scenario cannot express, with a temp directory of its own.
type checkout struct {
	*testing.T
	dir, temp string
	env       []string
}

func newCheckout(t *testing.T, archive string) *checkout {
	t.Helper()
	c := &checkout{T: t, dir: filepath.Join(t.TempDir(), "work", "module"), temp: t.TempDir()}
	c.env = append(os.Environ(), "TMPDIR="+c.temp, "GITHUB_ACTIONS=")
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	must(t, err)
	must(t, os.CopyFS(c.dir, files))
	return c
}

func (c *checkout) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = c.dir, slices.Clone(c.env)
	return cmd
}

// exits runs thresh, which must end with that code.
func (c *checkout) exits(code int, args ...string) {
	c.Helper()
	cmd := c.command("thresh", args...)
	if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code {
		c.Fatalf("thresh %s: %v, expected exit status %d\n%s", args, err, code, output)
	}
}

// readStatuses returns the last report's statuses by mutant id, and how many there are of each.
func (c *checkout) readStatuses() (statuses map[string]string, counts map[string]int) {
	c.Helper()
	text, err := os.ReadFile(filepath.Join(c.dir, "out", "reports", "mutation", "mutation-report.json"))
	must(c.T, err)
	var report struct {
		Files map[string]struct{ Mutants []struct{ ID, Status string } }
	}
	must(c.T, json.Unmarshal(text, &report))
	statuses, counts = map[string]string{}, map[string]int{}
	for _, file := range report.Files {
		for _, m := range file.Mutants {
			statuses[m.ID] = m.Status
			counts[m.Status]++
		}
	}
	return statuses, counts
}

func (c *checkout) tempIsEmpty() {
	c.Helper()
	if left, err := os.ReadDir(c.temp); err != nil || len(left) > 0 {
		c.Errorf("left in the temp directory: %v, %v", left, err)
	}
}
