package mirror

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives the copy of the checkout's file abs another text, until the next Restore.
func (c *Copy) Write(abs string, text []byte) error {
	path := c.plan.layout.Path(c.dir, abs)
	if !Within(c.dir, path) {
		return fmt.Errorf("cannot edit %s: it lies outside the project", abs)
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(abs); err == nil {
		mode = info.Mode()
	}
	if resolved := Resolve(path); Within(c.dir, resolved) {
		path = resolved
	}
	if err := c.ensureOwnDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := RemoveAll(path); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(path, text, mode), os.Chmod(path, mode))
}

// ensureOwnDir makes dir a writable directory of the copy. A link on the way becomes a directory of links.
func (c *Copy) ensureOwnDir(dir string) error {
	if dir == c.dir {
		return nil
	}
	if err := c.ensureOwnDir(filepath.Dir(dir)); err != nil {
		return err
	}
	target := Resolve(dir)
	if _, _, err := openDir(dir); err != nil || target == dir {
		return err
	}
	entries, err := os.ReadDir(target)
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(target, entry.Name()), filepath.Join(dir, entry.Name())))
	}
	return err
}
