package cache_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// newInputProject returns a project with data/a, data/b, and data/link, which points to data/a.
func newInputProject(t *testing.T) *project {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	p := newProject(t)
	p.writeFile("data/a", "first")
	p.writeFile("data/b", "other")
	expect.NoError(t, os.Symlink("a", p.getPath("data/link")))
	p.backdateFiles()
	return p
}

func (p *project) backdateFiles() {
	expect.NoError(p.t, filepath.WalkDir(p.root, func(path string, _ fs.DirEntry, _ error) error {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); !os.IsNotExist(err) { // A link may dangle.
			return err
		}
		return nil
	}))
}

func (p *project) retargetLink() {
	expect.NoError(p.t, os.Remove(p.getPath("data/link")))
	expect.NoError(p.t, os.Symlink("b", p.getPath("data/link")))
}

type fileChange struct {
	input    string
	apply    func(*project)
	isChange bool
}

var fileChanges = map[string]fileChange{
	"content of the same size": {"data/a", func(p *project) { p.writeFile("data/a", "fresh") }, true},
	"removal":                  {"data/a", func(p *project) { expect.NoError(p.t, os.Remove(p.getPath("data/a"))) }, true},
	"rename over it":           {"data/a", func(p *project) { expect.NoError(p.t, os.Rename(p.getPath("data/b"), p.getPath("data/a"))) }, true},
	"optional file appears":    {"data/optional", func(p *project) { p.writeFile("data/optional", "") }, true},
	"symlink is retargeted":    {"data/link", (*project).retargetLink, true},
	"content behind a symlink": {"data/link", func(p *project) { p.writeFile("data/a", "fresh") }, true},
	"new directory entry":      {"data", func(p *project) { p.writeFile("data/c", "") }, true},
	"content of another file":  {"data/a", func(p *project) { p.writeFile("data/b", "fresh") }, false},
	"content in a directory":   {"data", func(p *project) { p.writeFile("data/b", "fresh") }, false},
}

func TestDigestFollowsChangesBetweenRuns(t *testing.T) {
	check := func(name string, c fileChange) {
		t.Run(name, func(t *testing.T) {
			p := newInputProject(t)
			hashInputs := func() [2]testrun.Digest {
				p.backdateFiles()
				return [2]testrun.Digest{
					p.openCache().HashInputs(trace.Inputs{Files: []string{c.input}}),
					p.openCache().HashInputs(trace.Inputs{Files: []string{filepath.ToSlash(p.getPath(c.input))}}),
				}
			}
			before := hashInputs()
			c.apply(p)
			after := hashInputs()
			expect.Elements(t, []bool{before[0] != after[0], before[1] != after[1]}, c.isChange, c.isChange)
		})
	}
	for name, c := range fileChanges {
		check(name, c)
	}
	check("same content", fileChange{"data/a", func(p *project) { p.writeFile("data/a", "first") }, false})
	check("executable bit", fileChange{"data/a", func(p *project) { expect.NoError(p.t, os.Chmod(p.getPath("data/a"), 0o755)) }, true})
	check("our own output", fileChange{".", func(p *project) { p.writeFile(".thresh/x", ""); p.writeFile("reports/mutation/x", "") }, false})
}

// The tests may have read either version, so no later run may match.
func TestInputThatChangesDuringARunMatchesNoLaterRun(t *testing.T) {
	for name, c := range fileChanges {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, inputs := newInputProject(t), trace.Inputs{Files: []string{c.input}}
			running := p.openCache()
			expect.Equal(t, running.HasChangedInput(inputs), false)
			time.Sleep(20 * time.Millisecond) // File times come from a coarser clock.
			c.apply(p)
			expect.Equal(t, running.HasChangedInput(inputs), c.isChange)
			digest := running.HashInputs(inputs)
			p.backdateFiles()
			expect.Equal(t, running.HashInputs(inputs), digest)
			expect.Equal(t, p.openCache().HashInputs(inputs) != digest, c.isChange)
		})
	}
}

func TestFileDatedInTheFutureIsNotAlwaysChanged(t *testing.T) {
	p := newInputProject(t)
	expect.NoError(t, os.Chtimes(p.getPath("data/a"), time.Time{}, time.Now().Add(day)))
	expect.Equal(t, p.openCache().HasChangedInput(trace.Inputs{Files: []string{"data/a"}}), false)
}

func TestDigestFollowsTheVariablesThatTestsCanRead(t *testing.T) {
	named, all := trace.Inputs{Variables: []string{"CACHE_TEST_A"}}, trace.Inputs{ReadsEnvironment: true}
	p := newProject(t)
	for _, c := range []struct {
		name, value              string
		changesNamed, changesAll bool
	}{{"CACHE_TEST_A", "", true, true}, {"CACHE_TEST_A", "1", true, true}, {"CACHE_TEST_B", "1", false, true}, {"SHLVL", "99", false, false}, {"MUTATION_FLOOR", "1", false, false}} {
		namedBefore, allBefore := p.openCache().HashInputs(named), p.openCache().HashInputs(all)
		t.Setenv(c.name, c.value)
		expect.Elements(t, []bool{p.openCache().HashInputs(named) != namedBefore, p.openCache().HashInputs(all) != allBefore}, c.changesNamed, c.changesAll)
	}
}

func TestIncompleteInputsMatchOnlyWithinTheirRun(t *testing.T) {
	p, inputs := newProject(t), trace.Inputs{IsIncomplete: true}
	running := p.openCache()
	digest := running.HashInputs(inputs)
	time.Sleep(time.Millisecond)
	expect.Equal(t, running.HashInputs(inputs), digest)
	expect.Equal(t, p.openCache().HashInputs(inputs) == digest, false)
}
