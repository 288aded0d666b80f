package testexec

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// sandboxVariable matches what the sandbox sets, so that the user's value cannot matter.
var sandboxVariable = regexp.MustCompile(`^(HOME|USERPROFILE|TMPDIR|TMP|TEMP|GOTMPDIR|PWD|XDG_\w+_HOME|THRESH_(WORKER|CONTROL))$`)

// collectInputs gathers what a run read: from the probe, and for its child processes from the kernel.
func (r resultReader) collectInputs(log trace.Log) (inputs trace.Inputs) {
	// Neither a child process nor a binary without the probe reports its reads.
	isUnobserved := r.request.Binary == testrun.Plain || len(log.ListEvents(probe.StartProcess)) > 0
	paths := r.files.Reads
	if !r.files.ReadsKnown && isUnobserved {
		paths = r.listPossibleReads()
	}
	var observed trace.Inputs
	for _, entry := range log {
		for _, event := range entry.Events {
			if event.Kind != probe.ReadFile && event.Kind != probe.StatFile && event.Kind != probe.WriteFile {
				continue
			}
			if origin, isCopy := r.slot.worker.Origin(event.Text); isCopy {
				paths = append(paths, origin)
			} else if isOutsideInput(event) {
				observed.Files = append(observed.Files, filepath.ToSlash(event.Text))
			}
		}
	}
	for _, path := range paths {
		if rel, err := filepath.Rel(r.Graph.Root, path); err == nil {
			observed.Files = append(observed.Files, filepath.ToSlash(rel))
		}
	}
	observed.Variables = slices.DeleteFunc(log.ListEvents(probe.ReadVariable), sandboxVariable.MatchString)
	observed.ReadsEnvironment = isUnobserved || slices.ContainsFunc(r.pkg.Linked, r.listsEnvironment) || slices.ContainsFunc(r.pkg.Tests, fileListsEnvironment)
	observed.IsIncomplete = r.slot.shared.IsTruncated
	inputs.Add(observed)
	return inputs
}

// isOutsideInput is false for a directory that was only looked for, whose entries do not matter.
func isOutsideInput(event trace.Event) bool {
	if event.Location != trace.ReadOnly && event.Location != trace.Shared {
		return false
	}
	info, err := os.Stat(event.Text)
	return event.Kind != probe.StatFile || err != nil || !info.IsDir()
}

// listPossibleReads stands in where the system cannot report reads: testdata, and all sources.
func (r resultReader) listPossibleReads() (paths []string) {
	_ = filepath.WalkDir(filepath.Join(r.pkg.Dir, "testdata"), func(path string, _ fs.DirEntry, _ error) error {
		paths = append(paths, path)
		return nil
	})
	for _, pkg := range r.Graph.Own {
		for _, file := range pkg.Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// listsEnvironment reports whether a package may call os.Environ, which package os does not report.
func (o *Options) listsEnvironment(pkg *load.Package) bool {
	stored, _ := o.readsEnvironment.LoadOrStore(pkg, sync.OnceValue(func() bool {
		return slices.ContainsFunc(slices.Concat(pkg.GoFiles, pkg.CgoFiles), func(name string) bool {
			source, _ := os.ReadFile(filepath.Join(pkg.Dir, name))
			return sourceListsEnvironment(source)
		})
	}))
	check, _ := stored.(func() bool)
	return check()
}

func fileListsEnvironment(file *load.File) bool { return sourceListsEnvironment(file.Source) }

var environUse = regexp.MustCompile(`\bEnviron\b`)

// sourceListsEnvironment passes over a file that declares a wrapper of the same name, whose callers spell it too.
func sourceListsEnvironment(source []byte) bool {
	return bytes.Contains(source, []byte("Environ")) && environUse.Match(source) && !bytes.Contains(source, []byte("\nfunc Environ() []string"))
}
