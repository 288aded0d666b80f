package gotool

import (
	"os/exec"
	"strconv"
)

// endWithChildren makes cancelling end the compilers and linkers too.
func endWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
