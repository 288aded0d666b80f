package testexec

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// resolvePaths makes the path of each event absolute, and sets its location.
func (r resultReader) resolvePaths(log trace.Log) {
	dir := r.slot.worker.Path(r.pkg.Dir)
	for _, entry := range log {
		for i := range entry.Events {
			switch event := &entry.Events[i]; event.Kind {
			case probe.ChangeDirectory:
				dir = resolvePath(dir, event.Text)
			case probe.ReadFile, probe.StatFile, probe.WriteFile:
				event.Text = resolvePath(dir, event.Text)
				event.Location = r.locatePath(event.Text)
			case probe.Connect:
				if strings.Trim(event.Text, "0123456789") != "" && !strings.HasPrefix(event.Text, "@") { // A path, not a port.
					event.Location = r.locatePath(resolvePath(dir, event.Text))
				}
			case probe.StartProcess:
				if len(r.Writable) > 0 { // What the child writes is not seen.
					event.Location = trace.Shared
				}
			}
		}
	}
}

func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (r resultReader) locatePath(path string) trace.Location {
	isWithin := func(dir string) bool { return dir != "" && mirror.Within(dir, path) }
	env := r.Graph.Tool.Env
	if origin, isCopy := r.slot.worker.Origin(path); isCopy {
		if _, err := os.Lstat(origin); err == nil {
			return trace.InCheckout
		}
	}
	switch {
	case r.slot.worker.Contains(path):
		return trace.InWorker
	case slices.ContainsFunc([]string{"/dev", "/proc", "/sys", env["GOROOT"], env["GOCACHE"], env["GOMODCACHE"]}, isWithin):
		return trace.Ignored
	case !r.IsConfined() || slices.ContainsFunc(r.Writable, isWithin):
		return trace.Shared
	}
	return trace.ReadOnly
}

var denialMessage = regexp.MustCompile(`(/[^\s:'"]+)['"]?: [Pp]ermission denied`)

// listDeniedWrites returns the paths outside the sandbox that the tests opened for writing, or that their output
// reports as denied, where the user may write.
func (r resultReader) listDeniedWrites(log trace.Log, output []byte) (denied []string) {
	if !r.IsConfined() || r.request.IsUnconfined {
		return nil
	}
	paths := log.ListEvents(probe.WriteFile)
	for _, match := range denialMessage.FindAllSubmatch(output, -1) {
		paths = append(paths, filepath.Clean(string(match[1])))
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return r.locatePath(path) != trace.ReadOnly || !canUserWrite(path)
	})
}

// canUserWrite reports whether a process outside the sandbox could write or create the file.
func canUserWrite(path string) bool {
	if _, err := os.Lstat(path); os.IsNotExist(err) {
		path = filepath.Dir(path)
	}
	return hasWriteAccess(path)
}
