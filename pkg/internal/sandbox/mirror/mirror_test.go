//go:build unix

package mirror

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a directory that stands for a whole machine.
type world struct {
	*testing.T
	dir string
}

// newWorld takes entries as make does. They lie deep enough that no copy reaches above the world.
func newWorld(t *testing.T, entries ...string) world {
	t.Helper()
	w := world{t, filepath.Join(Resolve(t.TempDir()), "a", "b")}
	w.make(entries...)
	return w
}

func (w world) path(name string) string { return filepath.Join(w.dir, name) }

// make writes "file", "file=text", "directory/" and "link->target" entries. A $ stands for the world's directory.
func (w world) make(entries ...string) {
	for _, entry := range entries {
		entry = strings.ReplaceAll(entry, "$", w.dir)
		name, text, _ := strings.Cut(entry, "=")
		name, target, isLink := strings.Cut(name, "->")
		must(w.T, os.MkdirAll(filepath.Dir(w.dir+"/"+name), 0o755))
		if isLink {
			must(w.T, os.Symlink(target, w.path(name)))
		} else if !strings.HasSuffix(name, "/") {
			must(w.T, os.WriteFile(w.path(name), []byte(text), 0o644))
		}
	}
}

// sparse makes a file that is large and takes no room.
func (w world) sparse(name string, size int64) {
	w.make(name)
	must(w.T, os.Truncate(w.path(name), size))
}

func (w world) crowd(dirPath string, files int) {
	for i := range files {
		w.make(fmt.Sprintf("%s/%d", dirPath, i))
	}
}

func (w world) surveyor(policy Policy, root string, needed ...string) *Surveyor {
	for i := range needed {
		needed[i] = w.path(needed[i])
	}
	layout, err := NewLayout(w.path(root), needed)
	must(w.T, err)
	if policy.Skip == nil {
		policy.Skip = func(string) bool { return false }
	}
	return NewSurveyor(layout, policy)
}

// mirrored is a copy, with the world that it was made from.
type mirrored struct {
	world
	*Copy
}

func (w world) copyOf(plan *Plan, err error) mirrored {
	must(w.T, err)
	c := NewCopy(filepath.Join(Resolve(w.TempDir()), "box"), plan)
	w.Cleanup(func() {
		go c.Close()
		must(w.T, RemoveAll(c.dir))
	})
	must(w.T, c.Restore())
	return mirrored{w, c}
}

func (m mirrored) at(name string) string { return m.plan.layout.Path(m.Copy.dir, m.path(name)) }

// expect checks "name:kind" claims. A kind is file, directory, inner (a link within the copy), real (one out of it) or absent.
func (m mirrored) expect(claims ...string) {
	m.Helper()
	for _, claim := range claims {
		name, expected, _ := strings.Cut(claim, ":")
		path, actual := m.at(name), "file"
		switch info, err := os.Lstat(path); {
		case err != nil || !Within(m.Copy.dir, path):
			actual = "absent"
		case !Within(m.Copy.dir, Resolve(path)):
			actual = "real"
		case info.Mode()&fs.ModeSymlink != 0:
			actual = "inner"
		case info.IsDir():
			actual = "directory"
		}
		if actual != expected {
			m.Errorf("%s is %s in the copy, expected %s", name, actual, expected)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// describe lists everything under dir that a test could observe.
func describe(t *testing.T, dir string) (lines []string) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		detail, _ := os.Readlink(path)
		if detail == "" {
			text, _ := os.ReadFile(path)
			detail = fmt.Sprint(info.ModTime().UnixNano(), " ", string(text))
		}
		lines = append(lines, fmt.Sprint(strings.TrimPrefix(path, dir), " ", info.Mode(), " ", detail))
		return nil
	}))
	return lines
}

func same(t *testing.T, actual, expected []string) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Errorf("actual\n%s\nwant\n%s", strings.Join(actual, "\n"), strings.Join(expected, "\n"))
	}
}
