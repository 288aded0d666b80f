// Package testrun defines a run of one package's tests, and the interfaces behind which the engine's I/O sits.
package testrun

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// Suite is one package's tests, with the means to build and run them.
type Suite struct {
	// Name is the package's import path.
	Name  string
	Tests []Test
	// CanCompareState is false where a script must not read the package-level variables, as under the race detector.
	CanCompareState bool
	// IsSerial is set if the config says that the tests cannot run beside others.
	IsSerial bool
	// HasWorkerSetup is set if each worker has outside services of its own.
	HasWorkerSetup bool

	Builder Builder
	Runner  Runner
	Cache   ResultCache
}

// Test is a top-level test, fuzz target or example.
type Test struct {
	Name, ID string
	// File is relative to the root.
	File      string
	IsExample bool
	// CanScript is set if a script can run the test.
	CanScript bool
}

// ListTestIDs returns the ids of tests.
func (s *Suite) ListTestIDs(tests []int) (ids []string) {
	for _, index := range tests {
		ids = append(ids, s.Tests[index].ID)
	}
	return ids
}

// FindTest returns the index of the test with an id, or -1.
func (s *Suite) FindTest(id string) int {
	return slices.IndexFunc(s.Tests, func(t Test) bool { return t.ID == id })
}

// Mutant is a mutant as one suite's binary contains it.
type Mutant struct {
	*mutant.Mutant
	// Functions are the keys of the declarations that hold the mutant.
	Functions []uint16
	// Key activates the mutant, and Cell is where the trace notes it. Key is 0 if the binary has no switch for it.
	Key, Cell uint32
	// IsLinked is false if the tests can see the mutant only by reading its source.
	IsLinked bool
}

// Digest stands for everything that a cache entry depends on.
type Digest [16]byte

// Hash returns the digest of text.
func Hash(text []byte) Digest {
	sum := sha256.Sum256(text)
	return Digest(sum[:])
}

// Builder compiles a suite, and describes its code.
type Builder interface {
	// BuildSwitched builds the tests with every switch in them. It reports false if they build only without.
	BuildSwitched(ctx context.Context) (bool, error)
	// Locate may be called once the binary is built, or its profile is loaded.
	Locate(m *mutant.Mutant) *Mutant
	// SelectCompatible returns mutants whose edits compile together, among them the first. Their spans must not overlap.
	SelectCompatible(ctx context.Context, mutants []*Mutant) ([]*Mutant, error)
	// HashCode stands for all that a run which entered just these functions can depend on, and HashSources for all the code.
	HashCode(functions []uint16) Digest
	HashSources() Digest
	// HashNonTestFiles stands for the code outside test files.
	HashNonTestFiles() Digest
	// MentionsAny reports whether one of the functions spells one of the names.
	MentionsAny(functions []uint16, names []string) bool
	// MaySetForeignState reports whether one of the functions looks as if it changes a package outside the project.
	MaySetForeignState(functions []uint16) bool
}

// Runner runs a suite's binary in a fresh process.
type Runner interface {
	// Run returns an error only if ctx ends, or if no run of this suite can succeed.
	Run(ctx context.Context, request Request) (*Result, error)
	// Reserve calls use with one worker, which runs nothing else meanwhile.
	Reserve(ctx context.Context, mode ConcurrencyMode, use func(Worker) error) error
	// CopyEverything gives the workers the files that their copies lack, and reports whether they ever lacked any.
	CopyEverything() bool
	// IsConfined reports whether the sandbox denies writes outside it.
	IsConfined() bool
}

// Worker is a reserved worker.
type Worker interface {
	Run(ctx context.Context, request Request) (*Result, error)
	// RepeatSetup runs worker_setup again.
	RepeatSetup(ctx context.Context) error
}

// ResultCache keeps a suite's profile and mutant results between runs.
type ResultCache interface {
	// LoadProfile returns nil unless the code, the switches and the inputs are as they were.
	LoadProfile() *trace.Profile
	SaveProfile(profile *trace.Profile)
	// HashInputs stands for the present content of inputs.
	HashInputs(inputs trace.Inputs) Digest
	LoadEntry(mutantID string) (CacheEntry, bool)
	SaveEntry(mutantID string, entry CacheEntry)
	Clear()
}

// Detection is how a suite detected a mutant.
type Detection struct {
	Status report.Status
	Reason string
	// IsOverMemory marks a Timeout at the memory cap.
	IsOverMemory bool
	// TestID is "" if no one test failed.
	TestID string
}

// IsKill reports whether a test failed, as opposed to exceeding a limit.
func (d *Detection) IsKill() bool { return d.Status == report.Killed }

// ToResult returns the detection as the report has it.
func (d *Detection) ToResult() report.Result {
	result := report.Result{Status: d.Status, StatusReason: d.Reason, IsOverMemory: d.IsOverMemory}
	if d.TestID != "" {
		result.KilledBy = []string{d.TestID}
	}
	return result
}

// CacheEntry is what running one suite showed of one mutant.
type CacheEntry struct {
	// Detection is nil if the tests pass.
	Detection *Detection
	// Digest stands for the code that the result depends on: the baseline's and that of EnteredFunctions, or with
	// DependsOnSources all of it.
	Digest           Digest
	EnteredFunctions []uint16
	DependsOnSources bool
	// SelectionDigest is set for a detection by part of the tests. It stands for just the tests that could affect that detection.
	SelectionDigest Digest
	// PassedTests holds digests of the tests that passed in scripts, which a later run need not repeat.
	PassedTests    []uint64
	MayChangeState bool
	// ConfirmedTests holds digests of the tests that gave the result in source order.
	ConfirmedTests []uint64
	// WasHit is set if a run executed the mutant, whatever the trace says.
	WasHit bool
}
