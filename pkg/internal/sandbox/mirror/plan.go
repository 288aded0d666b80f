package mirror

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Plan says what a copy holds. It does not change once copies are made from it.
type Plan struct {
	layout *Layout
	root   *node
	// nodes lists every directory before its contents.
	nodes []*node
	// Heavy lists the parts of the project that are linked or left out for their size.
	Heavy []string
}

// node is a file, directory or symlink of a copy.
type node struct {
	name string
	// source is the real file or directory that the node mirrors; empty when it is made up.
	source  string
	mode    fs.FileMode
	modTime time.Time
	size    int64
	// text is a file's content. When it is nil, the content is read from source.
	text     []byte
	target   string
	children []*node

	// index is the node's place in Plan.nodes, and path its place in a copy.
	index  int
	path   string
	parent *node
}

func (n *node) isLink() bool { return n.mode&fs.ModeSymlink != 0 }

func (n *node) find(name string) (int, bool) {
	return slices.BinarySearchFunc(n.children, name, func(child *node, name string) int {
		return strings.Compare(child.name, name)
	})
}

func (n *node) findChild(name string) *node {
	if i, found := n.find(name); found {
		return n.children[i]
	}
	return nil
}

// put adds a child, or replaces the one of the same name.
func (n *node) put(child *node) {
	if i, found := n.find(child.name); found {
		n.children[i] = child
	} else {
		n.children = slices.Insert(n.children, i, child)
	}
}

func (n *node) drop(name string) {
	if i, found := n.find(name); found {
		n.children = slices.Delete(n.children, i, i+1)
	}
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

// add makes up a file at the slash-separated path, with the directories above it. Nil text makes a directory.
func (n *node) add(path string, text []byte) {
	name, rest, nested := strings.Cut(path, "/")
	if !nested && text != nil {
		n.put(&node{name: name, mode: 0o600, modTime: n.modTime, text: text})
		return
	}
	if n.findChild(name) == nil {
		n.put(&node{name: name, mode: fs.ModeDir | 0o700, modTime: n.modTime})
	}
	if nested {
		n.findChild(name).add(rest, text)
	}
}

func (p *Plan) numberNodes() {
	p.root.walk(func(n *node) {
		n.index = len(p.nodes)
		p.nodes = append(p.nodes, n)
		for _, child := range n.children {
			child.path, child.parent = filepath.Join(n.path, child.name), n
		}
	})
}

// Adds reports whether p holds something that other lacks, or only links to.
func (p *Plan) Adds(other *Plan) bool { return p.root.adds(other.root) }

func (n *node) adds(other *node) bool {
	if other == nil || n.mode.Type() != other.mode.Type() {
		return true
	}
	return slices.ContainsFunc(n.children, func(child *node) bool { return child.adds(other.findChild(child.name)) })
}
