package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// shellVariable matches what a shell changes from one command to the next, and what the sandbox replaces.
var shellVariable = regexp.MustCompile(`^(_|OLDPWD|PWD|SHLVL|MUTATION_FLOOR)=`)

// HashInputs returns a digest of the inputs as they first were in this run. No other run gets the same
// digest for inputs that are incomplete, or that changed after this run began.
func (c *Cache) HashInputs(inputs trace.Inputs) testrun.Digest {
	var text []byte
	for _, name := range inputs.Variables {
		value, isSet := os.LookupEnv(name)
		text = fmt.Appendf(text, "%q %q %t\n", name, value, isSet)
	}
	if inputs.ReadsEnvironment {
		text = fmt.Appendf(text, "%q\n", slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), shellVariable.MatchString))
	}
	if inputs.IsIncomplete {
		text = fmt.Appendln(text, c.openedAt)
	}
	for _, name := range inputs.Files {
		content, isKnown := c.fileDigests.Load(name)
		if !isKnown {
			digest := c.hashFile(c.resolve(name))
			if c.hasChanged(name) {
				digest = c.openedAt.String()
			}
			content, _ = c.fileDigests.LoadOrStore(name, digest)
		}
		text = fmt.Appendf(text, "%q %x\n", name, content)
	}
	return testrun.Hash(text)
}

func (c *Cache) resolve(name string) string {
	if path := filepath.FromSlash(name); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.root, name)
}

// hasChanged reports whether an input has been written since the cache was opened, so that the tests may have read other content.
func (c *Cache) hasChanged(name string) bool {
	isRecent := func(info os.FileInfo, err error) bool {
		return err == nil && !info.ModTime().Before(c.openedAt) && !info.ModTime().After(time.Now())
	}
	path := c.resolve(name)
	// Removing a file, or renaming another over it, changes only its directory.
	return isRecent(os.Stat(path)) || isRecent(os.Lstat(path)) || filepath.IsLocal(name) && name != "." && isRecent(os.Stat(filepath.Dir(path)))
}

// HasChangedInput reports whether one of the inputs has been written during this run.
func (c *Cache) HasChangedInput(inputs trace.Inputs) bool {
	return slices.ContainsFunc(inputs.Files, c.hasChanged)
}

// hashFile returns a digest of a file's bytes or a directory's names, and "" for anything else.
func (c *Cache) hashFile(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return ""
	}
	hash := sha256.New()
	if info.IsDir() {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if !c.isOwnOutput(filepath.Join(path, entry.Name())) {
				_, _ = fmt.Fprintln(hash, entry.Name())
			}
		}
	} else if file, err := os.Open(path); err == nil {
		_, _ = fmt.Fprint(hash, info.Mode()&0o100)
		_, _ = io.Copy(hash, file)
		_ = file.Close()
	}
	return string(hash.Sum(nil))
}

// isOwnOutput reports whether path is, or leads to, a directory that thresh writes.
func (c *Cache) isOwnOutput(path string) bool {
	return slices.ContainsFunc(c.outputDirs, func(output string) bool {
		rel, err := filepath.Rel(path, output)
		return err == nil && filepath.IsLocal(rel)
	})
}
