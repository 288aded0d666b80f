package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/export"
)

// scanner collects the digests of a checkout's inputs.
type scanner struct {
	cfg     *config.Config
	digests map[string]string
}

func newScanner(cfg *config.Config) *scanner { return &scanner{cfg, map[string]string{}} }

func (s *scanner) getAbsPath(name string) string { return filepath.Join(s.cfg.Root, name) }

// addFile adds a regular file, or a link to one, unless it has been added.
func (s *scanner) addFile(name string) {
	if _, isKnown := s.digests[name]; isKnown {
		return
	}
	if digest := s.hashRegularFile(name); digest != "" {
		s.digests[name] = digest
	}
}

// hashRegularFile returns "" for anything but a regular file or a link to one.
func (s *scanner) hashRegularFile(name string) string {
	absPath := s.getAbsPath(name)
	if info, err := os.Stat(absPath); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if !strings.HasSuffix(name, ".go") {
		return hashFile(absPath)
	}
	source, err := os.ReadFile(absPath)
	switch {
	case err != nil:
		return ""
	case isGenerated(source):
		return generatedPrefix + hashBytes(source)
	}
	return hashBytes(source)
}

// addGlob passes every file that a pattern matches, or that lies below a match, to add.
func (s *scanner) addGlob(glob string, add func(name string)) {
	// The root is no part of the pattern, as its name may hold glob characters.
	base, pattern := doublestar.SplitPattern(glob)
	matches, _ := doublestar.Glob(os.DirFS(s.getAbsPath(base)), pattern)
	for _, match := range matches {
		s.walkTree(path.Join(base, match), add)
	}
	s.walkTree(glob, add) // A name may only look like a pattern.
}

// walkTree passes the file at name, or every file below the directory at name, to visit.
func (s *scanner) walkTree(name string, visit func(name string)) {
	if info, err := os.Stat(s.getAbsPath(name)); err != nil || s.isOwnOutput(name) {
		return
	} else if !info.IsDir() {
		visit(name)
		return
	}
	_ = fs.WalkDir(os.DirFS(s.getAbsPath(name)), ".", func(rel string, entry fs.DirEntry, err error) error {
		child := path.Join(name, rel)
		switch isOwn := s.isOwnOutput(child); {
		case err != nil, entry.IsDir() && (isOwn || entry.Name() == ".git"):
			return fs.SkipDir
		case !entry.IsDir() && !isOwn:
			visit(child)
		}
		return nil
	})
}

// toolchainVariables change what the go command builds, or how every test binary behaves.
var toolchainVariables = strings.Fields("$GOFLAGS $GOEXPERIMENT $GOARCH $CGO_ENABLED $CGO_CFLAGS $CGO_LDFLAGS $GODEBUG $TZ")

func (s *scanner) addCacheInputs() {
	for _, input := range slices.Concat(toolchainVariables, s.cfg.CacheInputs) {
		if name, isVariable := strings.CutPrefix(input, variablePrefix); isVariable {
			s.addLocal(variablePrefix + strings.Trim(name, "{}"))
			continue
		}
		if rel, err := filepath.Rel(s.cfg.Root, input); err == nil && filepath.IsAbs(input) {
			input = rel
		}
		s.addGlob(path.Clean(filepath.ToSlash(input)), s.addLocal)
	}
}

const absentDigest = "absent"

// addLocal adds a variable, a file, the names in a directory, or the absence of a path, unless it has been added.
func (s *scanner) addLocal(name string) {
	if _, isKnown := s.digests[name]; isKnown {
		return
	}
	if variable, isVariable := strings.CutPrefix(name, variablePrefix); isVariable {
		s.digests[name] = hashVariable(variable)
	} else if !s.isOwnOutput(name) {
		s.digests[name] = localPrefix + s.hashPath(name)
	}
}

// hashVariable keeps 16 bits, since reports are published and a value may be a password: enough to notice a change,
// too few to recover the value.
func hashVariable(name string) string {
	return localPrefix + hashBytes([]byte(name + "=" + os.Getenv(name)))[:4]
}

func (s *scanner) hashPath(name string) string {
	info, err := os.Stat(s.getAbsPath(name))
	switch {
	case err != nil:
		return absentDigest
	case info.Mode().IsRegular():
		return fmt.Sprintf("%s%o", hashFile(s.getAbsPath(name)), info.Mode()&0o100>>6)
	case !info.IsDir():
		return info.Mode().Type().String()
	}
	var entryNames []string
	entries, _ := os.ReadDir(s.getAbsPath(name))
	for _, entry := range entries {
		if child := path.Join(name, entry.Name()); !s.isOwnOutput(child) && !s.leadsToOutput(child) {
			entryNames = append(entryNames, entry.Name())
		}
	}
	if entryNames == nil && s.leadsToOutput(name) {
		return absentDigest // Writing the report creates this directory.
	}
	return hashBytes(fmt.Appendf(nil, "%q", entryNames))
}

// isOwnOutput reports whether thresh writes the path. The report directory may hold the user's files too.
func (s *scanner) isOwnOutput(name string) bool {
	absPath := s.getAbsPath(name)
	dir := filepath.Dir(absPath)
	return isWithin(s.cfg.StateDir(), absPath) || (dir == s.cfg.Out || dir == s.cfg.PartialOut()) && export.IsOutputName(filepath.Base(absPath))
}

func (s *scanner) leadsToOutput(name string) bool {
	return isWithin(s.getAbsPath(name), s.cfg.PartialOut())
}

func isWithin(dir, absPath string) bool {
	return absPath == dir || strings.HasPrefix(absPath, dir+string(filepath.Separator))
}

// digestSize is ample against accidents, which is all that a fingerprint guards against.
const digestSize = 8

func hashBytes(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:digestSize])
}

func hashFile(absPath string) string {
	file, err := os.Open(absPath)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	hash := sha256.New()
	_, _ = io.Copy(hash, file) // A read error gives another digest, and so counts as a change.
	return hex.EncodeToString(hash.Sum(nil)[:digestSize])
}
