package testbuild

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/instrument"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// Suite builds one package's tests.
type Suite struct {
	project *Project
	pkg     *load.Package
	// Tests are in the order in which the probe numbers them.
	Tests []testrun.Test
	// Bases holds the first cell of each package, by the package's number.
	Bases     map[uint32]uint32
	CellCount uint32
	getCode   func() *code

	// binary is set before isBuilt. It stays "" if the tests cannot be instrumented.
	binary  string
	isBuilt atomic.Bool

	plainMu     sync.Mutex
	plainBinary string
}

// code is the digests of a binary's own sources.
type code struct {
	functions map[uint16][]*syntax.Function
	// declarations stands for all that matters whether or not it is entered, and sources for everything.
	declarations, sources, nonTestFiles testrun.Digest
}

// NewSuite takes a package that was given to Instrument. settings stands for the toolchain and the config.
func (p *Project) NewSuite(pkg *load.Package, settings testrun.Digest) (*Suite, error) {
	s := &Suite{project: p, pkg: pkg, Bases: map[uint32]uint32{}}
	s.getCode = sync.OnceValue(func() *code { return s.readCode(settings) })
	canRunScripts := instrument.CanRunScripts(pkg)
	for _, test := range syntax.ListTests(pkg) {
		s.Tests = append(s.Tests, testrun.Test{
			Name: test.Name, ID: test.ID, File: test.File.Rel, IsExample: test.Kind == syntax.Example, CanScript: canRunScripts && test.Kind == syntax.PlainTest,
		})
	}
	if len(s.Tests) > probe.MaxTests {
		return nil, fmt.Errorf("%s has %d tests, and thresh handles %d in a package", pkg.ImportPath, len(s.Tests), probe.MaxTests)
	}
	for _, linked := range pkg.Linked {
		if number, cellCount := p.program.GetCells(linked); cellCount > 0 {
			s.Bases[number], s.CellCount = s.CellCount, s.CellCount+cellCount
		}
	}
	if s.CellCount > probe.MaxCells {
		return nil, fmt.Errorf("the tests of %s link %d switches, and thresh handles %d; narrow the run or shard it", pkg.ImportPath, s.CellCount, probe.MaxCells)
	}
	return s, nil
}

func (s *Suite) readCode(settings testrun.Digest) *code {
	c := &code{functions: map[uint16][]*syntax.Function{}}
	declarations := slices.Clone(settings[:])
	for _, linked := range s.pkg.Linked {
		declarations = append(declarations, linked.Digest...)
	}
	sources, nonTestFiles := slices.Clone(declarations), []byte(nil)
	for _, file := range s.pkg.BinaryFiles() {
		summary := s.project.summarize[file]()
		declarations, sources = append(declarations, summary.Declarations...), append(append(sources, file.Rel...), file.Digest[:]...)
		if !file.IsTest() {
			nonTestFiles = append(nonTestFiles, file.Digest[:]...)
		}
		if file.Verbatim() { // Its functions do not note being entered.
			declarations = append(declarations, file.Digest[:]...)
		}
		for _, f := range summary.Functions {
			c.functions[f.Key] = append(c.functions[f.Key], f)
		}
	}
	c.declarations, c.sources, c.nonTestFiles = testrun.Hash(declarations), testrun.Hash(sources), testrun.Hash(nonTestFiles)
	return c
}

// HashCode implements testrun.Builder.
func (s *Suite) HashCode(functions []uint16) testrun.Digest {
	c := s.getCode()
	text := slices.Clone(c.declarations[:])
	for _, key := range functions {
		for _, f := range c.functions[key] {
			text = append(text, f.Digest[:]...)
		}
	}
	return testrun.Hash(text)
}

// HashSources implements testrun.Builder.
func (s *Suite) HashSources() testrun.Digest { return s.getCode().sources }

// HashNonTestFiles implements testrun.Builder.
func (s *Suite) HashNonTestFiles() testrun.Digest { return s.getCode().nonTestFiles }

// HashBinary stands for the sources and the switches in them.
func (s *Suite) HashBinary() testrun.Digest {
	sources := s.HashSources()
	text := sources[:]
	for _, m := range s.listLinkedMutants() {
		text = fmt.Appendln(text, m.ID, s.project.program.GetAssignedKey(m))
	}
	return testrun.Hash(fmt.Appendln(text, s.Bases))
}

// MentionsAny implements testrun.Builder.
func (s *Suite) MentionsAny(functions []uint16, names []string) bool {
	isName := map[string]bool{}
	for _, name := range names {
		isName[name] = true
	}
	return len(names) > 0 && s.containsFunction(functions, func(f *syntax.Function) bool { return f.Mentions(isName) })
}

// MaySetForeignState implements testrun.Builder.
func (s *Suite) MaySetForeignState(functions []uint16) bool {
	return s.containsFunction(functions, (*syntax.Function).MaySetForeignState)
}

func (s *Suite) containsFunction(keys []uint16, matches func(*syntax.Function) bool) bool {
	return slices.ContainsFunc(keys, func(key uint16) bool { return slices.ContainsFunc(s.getCode().functions[key], matches) })
}

func (s *Suite) listLinkedMutants() (mutants []*mutant.Mutant) {
	for _, linked := range s.pkg.Linked {
		mutants = append(mutants, s.project.mutants[linked]...)
	}
	return mutants
}

// ListDemoted returns the ids of the mutants whose switches did not compile.
func (s *Suite) ListDemoted() (ids []string) {
	for _, m := range s.listLinkedMutants() {
		if s.project.program.IsDemoted(m) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// Demote takes what ListDemoted returned in an earlier run.
func (s *Suite) Demote(ids []string) {
	for _, m := range s.listLinkedMutants() {
		if slices.Contains(ids, m.ID) {
			s.project.program.Demote(m)
		}
	}
}

// Locate implements testrun.Builder.
func (s *Suite) Locate(m *mutant.Mutant) *testrun.Mutant {
	located := &testrun.Mutant{Mutant: m, Functions: s.project.functionKeys[m], IsLinked: s.pkg.Links(m.File.Package)}
	if key := s.project.program.GetKey(m); located.IsLinked && key != 0 {
		located.Key, located.Cell = key, s.Bases[key>>probe.SlotBits]+key&(1<<probe.SlotBits-1)
	}
	return located
}

// BuildSwitched implements testrun.Builder.
func (s *Suite) BuildSwitched(ctx context.Context) (bool, error) {
	if !s.isBuilt.Load() {
		if err := load.Broken(s.pkg.Linked); err != nil {
			return false, err
		}
		if err := s.project.buildQueued(ctx, s); err != nil {
			return false, err
		}
	}
	return s.binary != "", nil
}

// ErrNotCompiled says that a package does not compile with a mutant.
var ErrNotCompiled = errors.New("the mutant does not compile")

// GetBinary returns the binary that a request runs. Call remove once it has.
func (s *Suite) GetBinary(ctx context.Context, request testrun.Request) (path string, remove func(), err error) {
	p, keep := s.project, func() {}
	texts := map[string][]byte{}
	switch {
	case request.Binary == testrun.Switched:
		_, err := s.BuildSwitched(ctx)
		return s.binary, keep, err
	case request.Binary == testrun.Unswitched:
		texts = p.program.GetOverlay([]*load.Package{s.pkg}, false)
	case len(request.Mutants) > 0:
		for file, text := range testrun.ApplyEdits(request.Mutants) {
			texts[p.box.BuildPath(file.Path)] = text
		}
	default:
		s.plainMu.Lock()
		defer s.plainMu.Unlock()
		if s.plainBinary == "" {
			s.plainBinary, _, err = s.build(ctx, nil)
		}
		return s.plainBinary, keep, p.explainBuildError(err)
	}
	path, remove, err = s.build(ctx, texts)
	if failure := (*gotool.Failure)(nil); errors.As(err, &failure) && failure.BlamesSource() {
		err = ErrNotCompiled
	}
	return path, remove, err
}

func (s *Suite) build(ctx context.Context, texts map[string][]byte) (path string, remove func(), err error) {
	binaries, remove, err := s.project.buildTests(ctx, []*load.Package{s.pkg}, texts)
	return binaries[s.pkg.ImportPath], remove, err
}
