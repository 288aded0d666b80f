// Package testbuild implements testrun.Builder on go test -c.
package testbuild

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/instrument"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

// Project builds in the sandbox's build copy.
type Project struct {
	graph       *load.Graph
	box         *sandbox.Sandbox
	tool        *gotool.Tool
	phase, warn func(string)
	buildCount  atomic.Int64

	// These are set by Instrument.
	program    *instrument.Program
	suiteCount int
	mutants    map[*load.Package][]*mutant.Mutant
	// functionKeys holds the declarations of each mutant.
	functionKeys map[*mutant.Mutant][]uint16
	summarize    map[*load.File]func() *syntax.File
	typeCheck    map[*load.Package]func() (*load.Typed, error)

	// buildMu admits one build of switched binaries. The suites that queue meanwhile share the next.
	buildMu sync.Mutex
	queueMu sync.Mutex
	queue   []*Suite
}

// NewProject returns a builder of plain code. Call Instrument for switches.
func NewProject(graph *load.Graph, box *sandbox.Sandbox, phase, warn func(string)) *Project {
	return &Project{graph: graph, box: box, tool: graph.Tool.InCopy(box.BuildPath, box.Scratch()), phase: phase, warn: warn}
}

// Instrument numbers the mutants' switches, and parses the files of the suites that may be built.
func (p *Project) Instrument(ctx context.Context, mutants []*mutant.Mutant, suites []*load.Package) (err error) {
	if p.program, err = instrument.New(p.graph, mutants, p.box.BuildPath); err != nil {
		return err
	}
	p.suiteCount = len(suites)
	p.mutants, p.functionKeys = map[*load.Package][]*mutant.Mutant{}, map[*mutant.Mutant][]uint16{}
	p.summarize, p.typeCheck = map[*load.File]func() *syntax.File{}, map[*load.Package]func() (*load.Typed, error){}
	for _, m := range mutants {
		pkg := m.File.Package
		p.mutants[pkg], p.functionKeys[m] = append(p.mutants[pkg], m), instrument.ListFunctionKeys(m)
	}
	for pkg := range p.mutants {
		p.typeCheck[pkg] = sync.OnceValues(func() (typed *load.Typed, err error) {
			err = p.graph.Check(ctx, []*load.Package{pkg}, func(checked *load.Typed) error { typed = checked; return nil })
			return typed, err
		})
	}
	var files []*load.File
	for _, suite := range suites {
		for _, file := range suite.BinaryFiles() {
			if p.summarize[file] == nil {
				files, p.summarize[file] = append(files, file), sync.OnceValue(func() *syntax.File { return syntax.Summarize(file) })
			}
		}
	}
	return p.graph.Parse(files)
}

// withOverlay calls use with a new scratch directory and an overlay in it: what is changed, and the rest of the packages'
// files as they were read. An edit of the checkout during the run therefore changes no build.
func (p *Project) withOverlay(packages []*load.Package, changed map[string][]byte, use func(dir, overlay string) error) (remove func(), err error) {
	texts := map[string][]byte{}
	for _, pkg := range packages {
		for _, file := range pkg.BinaryFiles() {
			texts[p.box.BuildPath(file.Path)] = file.Source
		}
	}
	maps.Copy(texts, changed)
	dir := filepath.Join(p.box.Scratch(), "build-"+strconv.FormatInt(p.buildCount.Add(1), 10))
	overlay, err := p.tool.WriteOverlay(filepath.Join(dir, "overlay"), texts)
	if err == nil {
		err = use(dir, overlay)
	}
	_ = os.RemoveAll(filepath.Join(dir, "overlay"))
	return func() { _ = os.RemoveAll(dir) }, err
}

// buildTests builds the packages' tests with texts in place of their files. remove deletes the binaries.
func (p *Project) buildTests(ctx context.Context, packages []*load.Package, texts map[string][]byte) (binaries map[string]string, remove func(), err error) {
	var importPaths []string
	for _, pkg := range packages {
		importPaths = append(importPaths, pkg.ImportPath)
	}
	remove, err = p.withOverlay(packages, texts, func(dir, overlay string) (err error) {
		binaries, err = p.tool.BuildTests(ctx, overlay, dir, importPaths)
		return err
	})
	return binaries, remove, err
}

// queueDelay lets the suites that start together share a build. One package alone leaves cores idle while it compiles and links.
const queueDelay = 10 * time.Millisecond

// buildQueued builds the switched binary of suite, unless that is done, with those of all suites that are waiting.
func (p *Project) buildQueued(ctx context.Context, suite *Suite) error {
	p.queueMu.Lock()
	p.queue = append(p.queue, suite)
	p.queueMu.Unlock()
	p.buildMu.Lock()
	defer p.buildMu.Unlock()
	if suite.isBuilt.Load() {
		return nil
	}
	if p.suiteCount > 1 {
		time.Sleep(queueDelay)
	}
	p.queueMu.Lock()
	suites := []*Suite{suite}
	for _, queued := range p.queue {
		if !queued.isBuilt.Load() && !slices.Contains(suites, queued) {
			suites = append(suites, queued)
		}
	}
	p.queue = nil
	p.queueMu.Unlock()
	p.phase("building the tests of " + describeSuites(suites))
	return p.buildSwitched(ctx, suites)
}

func describeSuites(suites []*Suite) string {
	if len(suites) == 1 {
		return suites[0].pkg.ImportPath
	}
	return fmt.Sprintf("%d packages", len(suites))
}

// buildSwitched builds the suites with every switch in them. A switch that does not compile costs only its
// own mutants their fast path, and a suite that cannot be instrumented at all is left without a binary.
func (p *Project) buildSwitched(ctx context.Context, suites []*Suite) error {
	var packages []*load.Package
	for _, s := range suites {
		packages = append(packages, s.pkg)
	}
	for isPlainChecked := false; ; isPlainChecked = true {
		binaries, remove, err := p.buildTests(ctx, packages, p.program.GetOverlay(packages, true))
		var failure *gotool.Failure
		if !errors.As(err, &failure) {
			for _, s := range suites {
				s.binary = binaries[s.pkg.ImportPath]
				s.isBuilt.Store(err == nil)
			}
			return err
		}
		remove()
		if !isPlainChecked {
			_, remove, err := p.buildTests(ctx, packages, nil)
			if remove(); err != nil {
				return p.explainBuildError(err)
			}
		}
		if !failure.BlamesSource() {
			return failure
		}
		if !p.program.DemoteFromErrors(failure.Output) {
			return p.buildSeparately(ctx, suites, failure)
		}
		p.warn("a switch does not compile, so its mutants are rebuilt one by one, which is slower: " + findFirstError(failure))
	}
}

func (p *Project) buildSeparately(ctx context.Context, suites []*Suite, failure *gotool.Failure) error {
	if len(suites) == 1 {
		p.warn(fmt.Sprintf("the tests of %s cannot be instrumented, so each mutant is rebuilt, which is slow: %s", suites[0].pkg.ImportPath, findFirstError(failure)))
		suites[0].isBuilt.Store(true)
		return nil
	}
	half := len(suites) / 2
	return errors.Join(p.buildSwitched(ctx, suites[:half]), p.buildSwitched(ctx, suites[half:]))
}

func findFirstError(failure *gotool.Failure) string {
	for line := range strings.Lines(failure.Output) {
		if !strings.HasPrefix(line, "#") {
			return strings.TrimSpace(line)
		}
	}
	return failure.Output
}

// explainBuildError names the checkout where the compiler named the copy.
func (p *Project) explainBuildError(err error) error {
	var failure *gotool.Failure
	if !errors.As(err, &failure) {
		return err
	}
	return errors.New("the tests do not build:\n" + strings.ReplaceAll(failure.Output, p.box.BuildPath(p.graph.Root), p.graph.Root))
}
