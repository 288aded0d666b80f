// Package manifest remembers a hash of each top-level declaration, so that a run can be narrowed to those that changed.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

const (
	fileName = "manifest.json"
	format   = 1
	// maxSize holds a few million declarations.
	maxSize = 256 * textfile.MiB
)

// ErrUnusable marks a manifest that is missing or damaged. An empty one can stand in for it.
var ErrUnusable = errors.New("no usable manifest")

// Manifest maps a source's path, and then a declaration's name, to its hash.
type Manifest map[string]map[string]string

type stored struct {
	Version int      `json:"version"`
	Files   Manifest `json:"files"`
}

// Take hashes sources, which are slash-separated paths under root.
func Take(root string, sources []string) (Manifest, error) {
	m := Manifest{}
	for _, path := range sources {
		source, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			return nil, err
		}
		if m[path], err = hashFunctions(path, string(source)); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// ChangedSince returns the declarations of m that are new or differ from earlier.
func (m Manifest) ChangedSince(earlier Manifest) Manifest {
	changed := Manifest{}
	for path, declarations := range m {
		for name, hash := range declarations {
			if earlier[path][name] == hash {
				continue
			}
			if changed[path] == nil {
				changed[path] = map[string]string{}
			}
			changed[path][name] = hash
		}
	}
	return changed
}

// Read reads the manifest in dir.
func Read(dir string) (Manifest, error) {
	path := filepath.Join(dir, fileName)
	text, err := textfile.Read(path, maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: no clean whole run has written one yet", ErrUnusable)
	}
	if err != nil {
		return nil, err
	}
	var file stored
	err = json.Unmarshal(text, &file)
	if file.Version > format {
		return nil, exitcode.NewUsageError("%s has version %d, but this thresh reads up to version %d; upgrade thresh, or rewrite it with mutate --update-manifest", path, file.Version, format)
	}
	if err != nil || file.Version != format {
		return nil, fmt.Errorf("%w: %s is damaged", ErrUnusable, path)
	}
	return file.Files, nil
}

// Write replaces the manifest in dir.
func (m Manifest) Write(dir string) error {
	text, err := json.MarshalIndent(stored{format, m}, "", " ")
	if err != nil {
		return err
	}
	return textfile.Write(filepath.Join(dir, fileName), append(text, '\n'))
}
