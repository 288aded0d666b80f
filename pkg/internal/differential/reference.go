package differential

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing/fstest"
)

// files is the text of a module's files, by slash-separated path.
type files map[string]string

func (f files) writeTo(dir string) error {
	tree := fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return os.CopyFS(dir, tree)
}

// testResult is the result of a module's tests, as the report of a disagreement prints it.
type testResult string

const (
	passed   testResult = "passes"
	failed   testResult = "fails"
	timedOut testResult = "times out"
)

// workspace is a new copy of a module with an empty temporary directory, for one run of its tests.
type workspace struct{ moduleDir, tempDir string }

func createWorkspace(scratchDir string, module files) (workspace, error) {
	dir, err := os.MkdirTemp(scratchDir, "run")
	if err != nil {
		return workspace{}, err
	}
	w := workspace{filepath.Join(dir, "module"), filepath.Join(dir, "tmp")}
	return w, errors.Join(module.writeTo(w.moduleDir), os.Mkdir(w.tempDir, 0o700))
}

// newCommand returns a command that runs in the module's subdirectory dir.
func (w workspace) newCommand(ctx context.Context, dir, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir = filepath.Join(w.moduleDir, dir)
	command.Env = append(command.Environ(), "TMPDIR="+w.tempDir, "TMP="+w.tempDir)
	return command
}

// runGoTest is the definition of the correct status: plain go test on a copy of module.
func runGoTest(ctx context.Context, scratchDir string, module files) (testResult, error) {
	w, err := createWorkspace(scratchDir, module)
	if err != nil {
		return "", err
	}
	// A generated suite that ends takes under 0.2 s, so the timeout allows for a machine that is 25 times slower.
	output, err := w.newCommand(ctx, ".", "go", "test", "-vet=off", "-count=1", "-timeout=5s", "./...").CombinedOutput()
	switch {
	case err == nil:
		return passed, nil
	case !bytes.Contains(output, []byte("FAIL\t")), bytes.Contains(output, []byte(" failed]")):
		return "", fmt.Errorf("go test did not run the tests: %w\n%s", err, output)
	case bytes.Contains(output, []byte("panic: test timed out")):
		return timedOut, nil
	}
	return failed, nil
}
