package mirror

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// worktreeSetting matches the settings that tie a repository to the real working tree, or to none.
var worktreeSetting = regexp.MustCompile(`(?m)^\s*(worktree\s*=.*|bare\s*=\s*true\s*)$`)

// scanRepository mirrors a .git entry so that git takes the copy for its working tree, and cannot write to the real one.
func (v *survey) scanRepository(path string, info fs.FileInfo, allowance *weight) (n *node, fits bool) {
	own := Resolve(path)
	pointer, isPointer := readPointer(path, "gitdir:")
	if isPointer {
		own = pointer
	} else if info.Mode().IsRegular() {
		return v.scanEntry(path, info, allowance)
	}
	if v.policy.Link && !v.limits.git {
		if !isPointer {
			return v.link(path, own), true
		}
		n = newNode(path, info)
		n.text = []byte("gitdir: " + filepath.ToSlash(own) + "\n")
		return n, true
	}

	// A linked worktree keeps HEAD and the index to itself, and shares the rest.
	dirPaths := []string{own}
	if common, shared := readPointer(filepath.Join(own, "commondir"), ""); shared {
		dirPaths = []string{common, own}
	}
	n = &node{name: ".git", mode: fs.ModeDir | 0o755, modTime: info.ModTime()}
	for _, dirPath := range dirPaths {
		part, fits := v.scanDir(dirPath, info, allowance)
		if !fits {
			return nil, false
		}
		for _, child := range part.children {
			if !child.mode.IsDir() || n.findChild(child.name) == nil {
				n.put(child)
			}
		}
	}
	for _, name := range []string{"commondir", "gitdir", "worktrees"} {
		n.drop(name)
	}
	if config := n.findChild("config"); config != nil {
		v.hold(config)
		config.text = worktreeSetting.ReplaceAll(config.text, nil)
	}
	return n, true
}

// readPointer reads one of git's files that name a directory.
func readPointer(file, prefix string) (dirPath string, ok bool) {
	text, err := os.ReadFile(file)
	dirPath, ok = strings.CutPrefix(string(text), prefix)
	if err != nil || !ok {
		return "", false
	}
	if dirPath = strings.TrimSpace(dirPath); !filepath.IsAbs(dirPath) {
		dirPath = filepath.Join(Resolve(filepath.Dir(file)), dirPath)
	}
	return filepath.Clean(dirPath), true
}
