package gotool

import (
	"context"
	"encoding/json"
	"errors"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const overlayDirName = "overlaid-files"

var overlayPrefix = regexp.MustCompile(`(?m)^(\s*).*?` + overlayDirName + `[/\\]`)

// WriteOverlay stores replacement texts, keyed by absolute path, under dir, and returns the -overlay file.
// A Failure names such a file by its path from the tool's directory.
func (t *Tool) WriteOverlay(dir string, texts map[string][]byte) (string, error) {
	replace := map[string]string{}
	for name, text := range texts {
		rel, err := filepath.Rel(t.Dir, name)
		if err != nil {
			return "", err
		}
		stored := filepath.Join(dir, overlayDirName, strings.ReplaceAll(rel, ".."+string(filepath.Separator), "_"+string(filepath.Separator)))
		if err := errors.Join(os.MkdirAll(filepath.Dir(stored), 0o700), os.WriteFile(stored, text, 0o600)); err != nil {
			return "", err
		}
		replace[name] = stored
	}
	index, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "overlay.json")
	return file, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(file, index, 0o600))
}

// BuildTests builds the packages' test binaries under dir, and returns the path of each. overlay may be "".
func (t *Tool) BuildTests(ctx context.Context, overlay, dir string, importPaths []string) (map[string]string, error) {
	// One command builds many packages, but only if their binaries' names differ.
	var batches [][]string
	binaries := map[string]string{}
	next := map[string]int{}
	for _, importPath := range importPaths {
		name := LastName(importPath)
		i := next[strings.ToLower(name)]
		for i < len(batches) && len(batches[i]) == batchSize {
			i++
		}
		if i == len(batches) {
			batches = append(batches, nil)
		}
		next[strings.ToLower(name)] = i + 1
		batches[i] = append(batches[i], importPath)
		binaries[importPath] = filepath.Join(dir, strconv.Itoa(i), name+".test"+t.Env["GOEXE"])
	}
	for i, batch := range batches {
		out := filepath.Join(dir, strconv.Itoa(i)) + string(filepath.Separator)
		args := slices.Concat([]string{"test", "-c", "-vet=off", "-o=" + out, "-overlay=" + overlay}, t.listFastBuildFlags(), batch)
		if _, err := t.run(ctx, args...); err != nil {
			return nil, err
		}
	}
	return binaries, nil
}

// Compile reports whether a package compiles, as a Failure with the compiler's messages.
func (t *Tool) Compile(ctx context.Context, importPath string, withTests bool) error {
	_, err := t.run(ctx, slices.Concat([]string{"list", "-export", "-test=" + strconv.FormatBool(withTests)}, t.Flags.Build, []string{importPath})...)
	return err
}

// Assembly compiles one package without its tests, and returns its machine code and data without positions.
func (t *Tool) Assembly(ctx context.Context, overlay, importPath string) ([]byte, error) {
	args := slices.Concat([]string{"list", "-export", "-overlay=" + overlay}, t.Flags.Build, []string{"-gcflags=-S -dwarf=false", importPath})
	_, listing, err := t.runWithStderr(ctx, args)
	return listedPosition.ReplaceAll(listing, nil), err
}

var listedPosition = regexp.MustCompile(`(?m) \(.*:\d+\)\t`)

// listFastBuildFlags leaves debug information out of the project's own code, and out of the link, as go test does
// for a binary that it runs itself.
func (t *Tool) listFastBuildFlags() []string {
	strip := "-ldflags=-s -w"
	if version.Compare(strings.Fields(t.Env["GOVERSION"] + " go1.0")[0], "go1.23") >= 0 {
		strip += " -checklinkname=0" // The probe hooks into packages os and net.
	}
	flags := []string{strip}
	for _, module := range t.OwnModules {
		flags = append(flags, "-gcflags="+module+"/...=-dwarf=false")
	}
	for _, flag := range t.Flags.Build {
		if rest, ok := strings.CutPrefix(flag, "-ldflags=-"); ok {
			flag = strip + " -" + rest
		}
		flags = append(flags, flag)
	}
	return flags
}

var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9][0-9]+)$`)

// LastName returns the last element of an import path, less any major version. It names the test binary.
func LastName(importPath string) string {
	return path.Base(majorVersion.ReplaceAllString(importPath, ""))
}
