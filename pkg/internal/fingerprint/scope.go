package fingerprint

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/config"
)

// ListSources returns the hand-written Go files that cfg puts in scope for mutation, whatever their build constraints.
func ListSources(cfg *config.Config) (sources []string) {
	s := newScanner(cfg)
	s.walkScope(func(name string) {
		if !isTestFile(name) {
			s.addHandWritten(name)
		}
	}, func(string) {})
	return slices.Sorted(maps.Keys(s.digests))
}

func (s *scanner) addScope() {
	s.walkScope(s.addHandWritten, func(dir string) { s.walkTree(dir, s.addFile) })
}

// walkScope visits the source and test files in scope, and every testdata directory of the project.
// What cannot be read is left out, as the go command cannot have used it either.
func (s *scanner) walkScope(visitGoFile, visitTestdata func(name string)) {
	root := os.DirFS(s.cfg.Root)
	_ = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "testdata" && name != "." {
			visitTestdata(name)
		}
		if err != nil || entry.IsDir() && name != "." && isForeignDir(root, name) {
			return fs.SkipDir
		}
		if entry.Type().IsRegular() && s.isInScope(name) {
			visitGoFile(name)
		}
		return nil
	})
}

// isForeignDir reports whether dir holds none of the project's own packages.
func isForeignDir(root fs.FS, dir string) bool {
	fileExists := func(name string) bool {
		_, err := fs.Stat(root, name)
		return err == nil
	}
	return isHidden(dir) || slices.Contains([]string{"testdata", "node_modules", "magefiles"}, path.Base(dir)) ||
		path.Base(path.Dir(dir)) == "vendor" || fileExists(dir+"/go.mod") && !fileExists("go.work")
}

func isHidden(name string) bool { return strings.ContainsAny(path.Base(name)[:1], "._") }

func isTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }

// isIgnored reports whether no build of the tests in scope uses the file, whatever its extension.
func (s *scanner) isIgnored(name string) bool {
	return isHidden(name) || path.Base(name) == "mage_output_file.go" || isTestFile(name) && !s.cfg.TestsDir.Match(name)
}

func (s *scanner) isInScope(name string) bool {
	return strings.HasSuffix(name, ".go") && !s.isIgnored(name) &&
		(isTestFile(name) || s.cfg.PathsToMutate.Match(name) && !s.cfg.DoNotMutate.Match(name))
}

// compiledExtensions are those of the files that go build takes from a package's directory.
var compiledExtensions = strings.Fields(".go .c .cc .cpp .cxx .m .h .hh .hpp .hxx .f .F .for .f90 .s .S .sx .swig .swigcxx .syso")

// addPackage adds the files of dir that are not in scope. They share one digest, which keeps the report of a project with
// vendored code small. Each generated file has its own, under a digest of its name.
func (s *scanner) addPackage(dir string) {
	var summary []byte
	entries, _ := os.ReadDir(s.getAbsPath(dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if s.digests[name] != "" || !slices.Contains(compiledExtensions, path.Ext(name)) || s.isIgnored(name) {
			continue
		}
		if digest := s.hashRegularFile(name); strings.HasPrefix(digest, generatedPrefix) {
			s.digests[generatedPrefix+dir+generatedSeparator+hashBytes([]byte(name))] = digest
		} else if digest != "" {
			summary = fmt.Appendln(summary, name, digest)
		}
	}
	s.digests[packagePrefix+dir] = hashBytes(summary)
}

func (s *scanner) addHandWritten(name string) {
	if digest := s.hashRegularFile(name); digest != "" && !strings.HasPrefix(digest, generatedPrefix) {
		s.digests[name] = digest
	}
}

func isGenerated(source []byte) bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(file)
}
