package gitdiff

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// checkout is a scratch repository.
type checkout struct {
	*testing.T
	dir string
}

// newCheckout commits ten numbered lines in each file on main, and switches to the branch topic.
func newCheckout(t *testing.T, files ...string) checkout {
	t.Helper()
	c := checkout{t, t.TempDir()}
	c.git("init", "--quiet", "--template=", "--initial-branch=main")
	for _, file := range files {
		var text strings.Builder
		for line := range 10 {
			fmt.Fprintf(&text, "// line %d of %q\n", line+1, file)
		}
		c.write(file, text.String())
	}
	c.commit()
	c.git("switch", "--quiet", "--create", "topic")
	return c
}

func (c checkout) git(args ...string) string {
	c.Helper()
	cmd := exec.CommandContext(c.Context(), "git", args...)
	cmd.Dir = c.dir
	for _, entry := range os.Environ() {
		if !misleadsGit(entry) {
			cmd.Env = append(cmd.Env, entry)
		}
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) commit() {
	c.git("add", "--all")
	c.git("commit", "--quiet", "--allow-empty", "--message=step")
}

func (c checkout) path(file string) string { return filepath.Join(c.dir, file) }

func (c checkout) read(file string) string {
	text, err := os.ReadFile(c.path(file))
	c.must(err)
	return string(text)
}

func (c checkout) write(file, text string) {
	c.must(os.MkdirAll(filepath.Dir(c.path(file)), 0o750))
	c.must(os.WriteFile(c.path(file), []byte(text), 0o600))
}

func (c checkout) replace(file, old, replacement string) {
	c.write(file, strings.ReplaceAll(c.read(file), old, replacement))
}

func (c checkout) edit(file string, lines ...int) {
	for _, line := range lines {
		c.replace(file, fmt.Sprintf("line %d ", line), fmt.Sprintf("LINE %d ", line))
	}
}

func (c checkout) open(directory string) *Repo {
	repo, err := Open(c.Context(), c.path(directory))
	c.must(err)
	return repo
}

func noVariables(string) string { return "" }
