package testruntest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// Test is a simulated top-level test.
type Test struct {
	Name string
	Run  func(*Process)
	// Time is what the test is said to take. The default is 100 µs.
	Time                  time.Duration
	IsExample, IsParallel bool
}

// Suite implements testrun.Builder and testrun.Runner. It has one worker, so tests may share variables between runs without a lock.
type Suite struct {
	*testrun.Suite
	*Project
	// Setup and Teardown are the parts of TestMain before and after the tests.
	Setup, Teardown func(*Process)
	// WorkerSetup is called by RepeatSetup.
	WorkerSetup func() error
	// BuildError fails every build. With RejectsSwitches, only the plain binary builds.
	BuildError      error
	RejectsSwitches bool
	// Uncompilable lists the mutants with which the plain binary does not build.
	Uncompilable []string
	// IsUnlinked is set if the binary does not contain the project's code.
	IsUnlinked bool
	// IsCopyPartial is set while the workers lack files, and HasNoSandbox if nothing denies writes.
	IsCopyPartial, HasNoSandbox bool
	// Mentions holds the variable names that each function or test spells.
	Mentions map[string][]string
	// Requests holds every request so far. Read it only while nothing runs.
	Requests []testrun.Request

	tests          []Test
	worker         sync.Mutex
	wasCopyPartial bool
}

// NewSuite returns a suite with an empty cache. The id of each test is its name.
func (p *Project) NewSuite(name string, tests ...Test) *Suite {
	s := &Suite{Suite: &testrun.Suite{Name: name, CanCompareState: true}, Project: p}
	s.Builder, s.Runner, s.Cache = s, s, &resultCache{suite: s, entries: map[string]testrun.CacheEntry{}}
	s.SetTests(tests...)
	return s
}

// SetTests replaces the tests and keeps the cache.
func (s *Suite) SetTests(tests ...Test) {
	s.tests, s.Tests = tests, nil
	for _, test := range tests {
		s.Tests = append(s.Tests, testrun.Test{Name: test.Name, ID: test.Name, IsExample: test.IsExample, CanScript: !test.IsExample})
	}
}

// CountRequests returns the number of requests so far that match.
func (s *Suite) CountRequests(matches func(testrun.Request) bool) (count int) {
	for _, request := range s.Requests {
		if matches(request) {
			count++
		}
	}
	return count
}

// RunReference returns how go test ends with a mutant written into the source.
func (s *Suite) RunReference(id string) testrun.ExitReason {
	mutants := []*testrun.Mutant{s.Project.Locate(id)}
	return s.execute(testrun.Request{Binary: testrun.Plain, Mutants: mutants, SourceEdits: mutants, IsUnconfined: true, Mode: testrun.Exclusive}).Exit
}

// BuildSwitched implements testrun.Builder.
func (s *Suite) BuildSwitched(context.Context) (bool, error) { return !s.RejectsSwitches, s.BuildError }

// Locate implements testrun.Builder.
func (s *Suite) Locate(m *mutant.Mutant) *testrun.Mutant {
	located := s.Project.Locate(m.ID)
	if s.IsUnlinked || s.RejectsSwitches {
		located.Key, located.Cell, located.IsLinked = 0, 0, !s.IsUnlinked
	}
	return located
}

// SelectCompatible implements testrun.Builder.
func (s *Suite) SelectCompatible(_ context.Context, mutants []*testrun.Mutant) ([]*testrun.Mutant, error) {
	return mutants, nil
}

// HashCode implements testrun.Builder.
func (s *Suite) HashCode(functions []uint16) testrun.Digest {
	code := maps.Clone(s.Code)
	maps.DeleteFunc(code, func(name, _ string) bool { return !slices.Contains(functions, GetFunctionKey(name)) })
	return testrun.Hash(fmt.Append(nil, functions, code))
}

// HashSources implements testrun.Builder.
func (s *Suite) HashSources() testrun.Digest { return testrun.Hash(fmt.Append(nil, s.Code, s.Tests)) }

// HashNonTestFiles implements testrun.Builder.
func (s *Suite) HashNonTestFiles() testrun.Digest {
	code := maps.Clone(s.Code)
	maps.DeleteFunc(code, func(name, _ string) bool { return strings.HasPrefix(name, "Test") })
	return testrun.Hash(fmt.Append(nil, code))
}

// MentionsAny implements testrun.Builder.
func (s *Suite) MentionsAny(functions []uint16, names []string) bool {
	for function, mentioned := range s.Mentions {
		if slices.Contains(functions, GetFunctionKey(function)) && slices.ContainsFunc(mentioned, func(name string) bool { return slices.Contains(names, name) }) {
			return true
		}
	}
	return false
}

// Run implements testrun.Runner.
func (s *Suite) Run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	s.worker.Lock()
	defer s.worker.Unlock()
	return reservedWorker{s}.Run(ctx, request)
}

// Reserve implements testrun.Runner.
func (s *Suite) Reserve(_ context.Context, _ testrun.ConcurrencyMode, use func(testrun.Worker) error) error {
	s.worker.Lock()
	defer s.worker.Unlock()
	return use(reservedWorker{s})
}

// CopyEverything implements testrun.Runner.
func (s *Suite) CopyEverything() bool {
	s.wasCopyPartial, s.IsCopyPartial = s.wasCopyPartial || s.IsCopyPartial, false
	return s.wasCopyPartial
}

// IsConfined implements testrun.Runner.
func (s *Suite) IsConfined() bool { return !s.HasNoSandbox }

type reservedWorker struct{ suite *Suite }

// maxRequestCount turns an evaluation that never ends into an error.
const maxRequestCount = 5000

func (w reservedWorker) Run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if w.suite.Requests = append(w.suite.Requests, request); len(w.suite.Requests) > maxRequestCount {
		return nil, fmt.Errorf("suite %s has run more than %d times", w.suite.Name, maxRequestCount)
	}
	return w.suite.execute(request), nil
}

func (w reservedWorker) RepeatSetup(context.Context) error { return w.suite.WorkerSetup() }
