package gotool

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// moduleFiles keeps the updates that -mod=mod makes to go.mod and go.sum in memory, so that the user's files never change.
type moduleFiles struct {
	modPath string

	mu sync.Mutex
	// updated holds the content after the last go command, by extension, so that a requirement is resolved only once.
	updated map[string][]byte
}

// findWritableModuleFiles returns nil unless the flags let the go command write go.mod. A workspace does not allow -mod=mod.
func (t *Tool) findWritableModuleFiles() *moduleFiles {
	if t.Flags.getBuildValue("mod") != "mod" || t.Workspace() != "" {
		return nil
	}
	modPath := t.Flags.getBuildValue("modfile")
	if modPath == "" {
		modPath = t.Env["GOMOD"]
	} else if !filepath.IsAbs(modPath) {
		modPath = filepath.Join(t.Dir, modPath)
	}
	return &moduleFiles{modPath: modPath}
}

// withTempCopy calls run with the path of a temporary go.mod, which has its go.sum beside it.
func (m *moduleFiles) withTempCopy(run func(modPath string) error) error {
	dir, err := os.MkdirTemp("", "thresh-modfile-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	m.mu.Lock()
	contents := maps.Clone(m.updated)
	m.mu.Unlock()
	if contents == nil {
		if contents, err = readModuleFiles(m.modPath); err != nil {
			return err
		}
	}
	for extension, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, "go"+extension), content, 0o600); err != nil {
			return err
		}
	}
	tempModPath := filepath.Join(dir, "go.mod")
	if err := run(tempModPath); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.updated, err = readModuleFiles(tempModPath)
	return err
}

// readModuleFiles reads modPath and its checksum file, which may be absent.
func readModuleFiles(modPath string) (map[string][]byte, error) {
	modContent, modErr := os.ReadFile(modPath)
	sumContent, sumErr := os.ReadFile(strings.TrimSuffix(modPath, ".mod") + ".sum")
	if errors.Is(sumErr, fs.ErrNotExist) {
		sumErr = nil
	}
	return map[string][]byte{".mod": modContent, ".sum": sumContent}, errors.Join(modErr, sumErr)
}
