//go:build unix

package gotool

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes cancelling end the compilers and linkers too.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
