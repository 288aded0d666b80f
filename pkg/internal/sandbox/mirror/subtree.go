package mirror

import (
	"io/fs"
	"os"
	"path/filepath"
)

func newNode(path string, info fs.FileInfo) *node {
	return &node{name: filepath.Base(path), source: path, mode: info.Mode(), modTime: info.ModTime(), size: info.Size()}
}

func newSymlinkNode(path, target string) *node {
	return &node{name: filepath.Base(path), mode: fs.ModeSymlink, target: target}
}

// link stands in for a real file or directory. It is nil where links are unsafe.
func (v *survey) link(path, target string) *node {
	if !v.policy.Link {
		return nil
	}
	return newSymlinkNode(path, target)
}

// scanSubtree mirrors path and all below it, giving up as soon as the allowance is spent.
// A nil node that fits is something to leave out.
func (v *survey) scanSubtree(path string, allowance *weight) (n *node, fits bool) {
	info, err := os.Lstat(path)
	if err != nil || v.policy.Skip(v.layout.getSpelledPath(path)) {
		return nil, true
	}
	if info.Name() == ".git" {
		return v.scanRepository(path, info, allowance)
	}
	return v.scanEntry(path, info, allowance)
}

func (v *survey) scanEntry(path string, info fs.FileInfo, allowance *weight) (n *node, fits bool) {
	switch {
	case !allowance.subtractWeight(weight{entries: 1}):
		return nil, false
	case info.IsDir():
		return v.scanDir(path, info, allowance)
	case info.Mode()&fs.ModeSymlink != 0:
		return v.symlink(path, allowance)
	case !info.Mode().IsRegular():
		return v.link(path, path), true
	case info.Size() > v.limits.file:
		v.heavy = append(v.heavy, path)
		return v.link(path, path), true
	}
	return newNode(path, info), allowance.subtractWeight(weight{bytes: info.Size()})
}

func (v *survey) scanDir(path string, info fs.FileInfo, allowance *weight) (n *node, fits bool) {
	entries, complete := readAtMost(path, allowance.entries)
	if !complete {
		return nil, false
	}
	n = newNode(path, info)
	for _, entry := range entries {
		child, fits := v.scanSubtree(filepath.Join(path, entry.Name()), allowance)
		if !fits {
			return nil, false
		}
		if child != nil {
			n.put(child)
		}
	}
	return n, true
}

// symlink keeps a link into the project inside the copy. One that leaves is followed, unless links are safe.
func (v *survey) symlink(path string, allowance *weight) (n *node, fits bool) {
	target, err := os.Readlink(path)
	if err != nil {
		return nil, true
	}
	destination := target
	if !filepath.IsAbs(target) {
		destination = filepath.Join(Resolve(filepath.Dir(path)), target)
	}
	destination = filepath.Join(Resolve(filepath.Dir(destination)), filepath.Base(destination))
	if Within(v.resolvedTop, destination) {
		direct, err := filepath.Rel(filepath.Dir(path), rebase(destination, v.resolvedTop, v.layout.top))
		if direct != filepath.Clean(target) {
			target = direct
		}
		return newSymlinkNode(path, target), err == nil
	}
	if v.policy.Link {
		return newSymlinkNode(path, destination), true
	}
	info, err := os.Stat(path)
	if err != nil || Within(Resolve(destination), Resolve(filepath.Dir(path))) {
		return nil, true // It dangles, or holds itself.
	}
	return v.scanEntry(path, info, allowance)
}

// readAtMost lists a directory, unless it has more than limit entries. One that cannot be read is empty.
func readAtMost(path string, limit int) (entries []fs.DirEntry, complete bool) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, true
	}
	defer dir.Close()
	entries, _ = dir.ReadDir(limit + 1)
	return entries, len(entries) <= limit
}
