package mirror

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Copy is a directory that is kept as a Plan says. It is not safe for concurrent use.
type Copy struct {
	dir  string
	plan *Plan
	// stamps holds, by node index, how each file looked when it was written.
	stamps []stamp
	// watcher is nil where the system cannot report changes. Restore then looks at every file.
	watcher *watcher
	// dirty holds the directories to repair by node index; true means with all the directories below.
	dirty map[int]bool
	// opened is nil unless reads are being recorded, with none missed.
	opened map[*node]bool
}

// stamp changes whenever a file does.
type stamp struct {
	mode                    fs.FileMode
	size, modified, changed int64
}

func newStamp(info fs.FileInfo) stamp {
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano(), getChangeTime(info)}
}

// Fill writes the plan's files into dir once, with only the directories that hold them. It leaves out the
// paths in omit, which lie under dir.
func Fill(dir string, plan *Plan, omit map[string]bool) error {
	for _, n := range plan.nodes {
		path := filepath.Join(dir, n.path)
		if n.mode.IsDir() || omit[path] {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), n.create(path)); err != nil {
			return err
		}
	}
	return nil
}

// NewCopy returns a copy at dir, which the first Restore fills.
func NewCopy(dir string, plan *Plan) *Copy {
	c := &Copy{dir: dir, watcher: newWatcher()}
	c.Follow(plan)
	return c
}

// Follow makes the next Restore bring the copy in line with another plan.
func (c *Copy) Follow(plan *Plan) {
	if plan == c.plan {
		return
	}
	c.Poll()
	c.plan, c.stamps, c.dirty = plan, make([]stamp, len(plan.nodes)), map[int]bool{0: true}
}

// Close stops watching. It takes the kernel some milliseconds, and leaves the files in place.
func (c *Copy) Close() {
	if c.watcher != nil {
		c.watcher.close()
		c.watcher = nil
	}
}

// IsIntact reports whether nothing has changed since the last Restore. It is false where the system cannot report changes.
func (c *Copy) IsIntact() bool {
	c.Poll()
	return c.watcher != nil && len(c.dirty) == 0
}

// Restore undoes every change since the last Restore.
func (c *Copy) Restore() error {
	c.Poll()
	if c.watcher == nil || c.dirty[0] {
		c.dirty = map[int]bool{0: true}
	}
	if len(c.dirty) == 0 {
		return nil
	}
	// Parents go first: a test may have swapped one for a link to a real directory.
	for _, index := range slices.Sorted(maps.Keys(c.dirty)) {
		if deep, pending := c.dirty[index]; pending {
			if err := c.repairDir(c.plan.nodes[index], deep); err != nil {
				c.dirty[0] = true
				return err
			}
		}
	}
	if c.watcher != nil {
		c.watcher.drain(func(event) {}) // The repairs themselves.
	}
	return nil
}

func (c *Copy) repairDir(n *node, deep bool) error {
	delete(c.dirty, n.index)
	path := filepath.Join(c.dir, n.path)
	names, fresh, err := openDir(path)
	if err != nil {
		return err
	}
	deep = deep || fresh
	if deep && c.watcher != nil && c.watcher.add(path, n) != nil {
		c.Close() // The user's watches have run out.
	}
	for _, name := range names {
		if n.findChild(name) == nil {
			if err := RemoveAll(filepath.Join(path, name)); err != nil {
				return err
			}
		}
	}
	for _, child := range n.children {
		if !child.mode.IsDir() {
			err = c.repairFile(child, fresh)
		} else if deep || c.dirty[child.index] {
			err = c.repairDir(child, true)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(os.Chmod(path, n.mode), os.Chtimes(path, time.Time{}, n.modTime))
}

// openDir makes path a directory that its owner can change, and lists it.
func openDir(path string) (names []string, fresh bool, err error) {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		if err == nil {
			_ = RemoveAll(path) // Mkdir reports it.
		}
		return nil, true, os.Mkdir(path, 0o700)
	}
	if info.Mode().Perm()&0o700 != 0o700 {
		_ = os.Chmod(path, 0o700) // Open reports it.
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer dir.Close()
	names, err = dir.Readdirnames(0)
	return names, false, err
}

func (c *Copy) repairFile(n *node, absent bool) error {
	path := filepath.Join(c.dir, n.path)
	if !absent {
		if info, err := os.Lstat(path); err == nil && newStamp(info) == c.stamps[n.index] {
			return nil
		}
		if err := RemoveAll(path); err != nil {
			return err
		}
	}
	if err := n.create(path); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	if err == nil {
		c.stamps[n.index] = newStamp(info)
	}
	if c.watcher != nil && n.mode.IsRegular() && filepath.Ext(n.name) != ".go" {
		c.watcher.addFile(path, n)
	}
	return err
}

func (n *node) create(path string) error {
	if n.isLink() {
		return os.Symlink(n.target, path)
	}
	var content io.Reader = bytes.NewReader(n.text)
	if n.text == nil {
		// A file that is unreadable or gone is copied empty.
		if source, err := os.Open(n.source); err == nil {
			defer source.Close()
			content = source
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(n.mode), file.Close(), os.Chtimes(path, time.Time{}, n.modTime))
}

// RemoveAll is os.RemoveAll, for read-only directories too.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // The second removal reports it.
		}
		return nil
	})
	return os.RemoveAll(path)
}
