package engine

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// listExcludedTestFiles lists the test files in tests_dir that a build tag leaves out. go list does not
// mention a directory in which all files are, so the tree is walked.
func (p *Project) listExcludedTestFiles() (excluded []string) {
	built, modules := map[string]bool{}, map[string]bool{}
	for _, pkg := range p.graph.Own {
		modules[pkg.Module.Dir] = true
		for _, file := range pkg.Tests {
			built[file.Rel] = true
		}
	}
	root := os.DirFS(p.cfg.Root)
	_ = fs.WalkDir(root, ".", func(rel string, entry fs.DirEntry, _ error) error {
		if rel == "." {
			return nil
		}
		name := entry.Name()
		hidden := name[0] == '.' || name[0] == '_'
		if entry.IsDir() {
			_, noModule := fs.Stat(root, rel+"/go.mod")
			if hidden || name == "testdata" || path.Base(path.Dir(rel)) == "vendor" || name == "node_modules" || noModule == nil && !modules[filepath.Join(p.cfg.Root, rel)] {
				return fs.SkipDir
			}
		} else if strings.HasSuffix(name, "_test.go") && !hidden && !built[rel] && p.cfg.TestsDir.Match(rel) {
			if text, _ := fs.ReadFile(root, rel); needsTag(text) {
				excluded = append(excluded, rel)
			}
		}
		return nil
	})
	return excluded
}

var (
	constraintLine = regexp.MustCompile(`(?m)^//go:build (.*)`)
	tagName        = regexp.MustCompile(`[\w.]+`)
	// systemTag matches what the platform or the toolchain sets, which no -tags flag is meant to.
	systemTag = regexp.MustCompile(`^(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|unix|wasip1|windows|zos|` +
		`386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm|cgo|gc|gccgo|ignore|go1\.\d+)$`)
)

func needsTag(source []byte) bool {
	line := constraintLine.FindSubmatch(source)
	return line != nil && slices.ContainsFunc(tagName.FindAll(line[1], -1), func(tag []byte) bool { return !systemTag.Match(tag) })
}
