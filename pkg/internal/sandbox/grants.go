package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
)

// listUserGrants checks the writable key, and returns the paths in it that exist.
func listUserGrants(options Options) (granted []string, err error) {
	for _, path := range options.Writable {
		resolved := mirror.Resolve(path)
		if mirror.Within(resolved, mirror.Resolve(options.Root)) {
			return nil, exitcode.NewUsageError("writable: %s holds the project, so a mutant could destroy it; name only the files or directories that tests write to", path)
		}
		if _, err := os.Stat(resolved); err != nil {
			options.Warn(fmt.Sprintf("writable: %s does not exist, so tests cannot write there; create it first", path))
			continue
		}
		granted = append(granted, resolved)
	}
	return granted, nil
}

// listSystemGrants returns Go's caches and the devices that programs write to. Disks are not among them.
func listSystemGrants(options Options, scratch string) []string {
	paths := []string{options.GoEnv["GOCACHE"], options.GoEnv["GOMODCACHE"]}
	if workspaces := filepath.SplitList(options.GoEnv["GOPATH"]); len(workspaces) > 0 {
		paths = append(paths, filepath.Join(workspaces[0], "pkg", "sumdb"))
	}
	for _, device := range []string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm", "mqueue", "fuse", "kvm", "dri", "net"} {
		paths = append(paths, "/dev/"+device)
	}
	root := mirror.Resolve(options.Root)
	return slices.DeleteFunc(paths, func(path string) bool {
		resolved, err := filepath.EvalSymlinks(path)
		return err != nil || !filepath.IsAbs(path) || mirror.Within(resolved, root) || mirror.Within(resolved, scratch)
	})
}

// chooseTempRoot returns where scratch directories go: the temporary directory, unless that is in the project or open to tests.
func chooseTempRoot(root string, granted []string) string {
	exposed := append([]string{mirror.Resolve(root)}, granted...)
	usual, _ := filepath.Abs(os.TempDir())
	for _, candidate := range []string{usual, "/tmp", "/var/tmp"} {
		resolved, err := filepath.EvalSymlinks(candidate)
		if err != nil {
			break
		}
		if !slices.ContainsFunc(exposed, func(dir string) bool { return mirror.Within(dir, resolved) }) {
			return resolved
		}
	}
	return mirror.Resolve(usual)
}
