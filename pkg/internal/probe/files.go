//go:build go1.21

package probe

import (
	"io/fs"
	"path/filepath"
)

// maxHashedFiles bounds the files that a script looks at. More than that count as changed.
const maxHashedFiles = 1000

// hashFiles returns a digest of the names, sizes, modes and times of all that lies under root.
func hashFiles(root string) (digest uint64, isComplete bool) {
	digest = fnvOffset
	fileCount := 0
	err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if fileCount++; err != nil || fileCount > maxHashedFiles {
			return fs.ErrInvalid
		}
		digest = hashText(digest, path) + uint64(info.Mode())
		// A directory's size and time change with entries that have come and gone.
		if !info.IsDir() && info.Name() != ControlFile {
			digest = hashText(digest+uint64(info.Size()), path) + uint64(info.ModTime().UnixNano())
		}
		return nil
	})
	return digest, err == nil
}
