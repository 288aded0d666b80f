//go:build unix

package gotool

import (
	"context"
	"io"
	"os/exec"
	"testing"
)

func TestCancellingACommandEndsItsChildren(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cmd := exec.CommandContext(ctx, "sh", "-c", "(echo; sleep 1; echo outlived) & wait")
	endWithChildren(cmd)
	output, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start sh")
	}
	_, _ = output.Read(make([]byte, 1))
	cancel()
	if rest, _ := io.ReadAll(output); cmd.Wait() == nil || len(rest) > 0 {
		t.Errorf("after the end: %q", rest)
	}
}
