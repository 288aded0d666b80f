// Package config reads and checks mutation.toml.
package config

import (
	"cmp"
	"path/filepath"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// Config is mutation.toml with defaults filled in. Its paths are slash-separated and relative to Root.
type Config struct {
	// Root is the absolute directory of the config file, or of go.work or go.mod when there is none.
	Root string `toml:"-"`
	// File is the absolute path of the config file; empty when there is none.
	File string `toml:"-"`
	// Out is the absolute report directory.
	Out string `toml:"-"`
	// Dir is the absolute working directory, which paths on the command line are relative to.
	Dir string `toml:"-"`
	// StateDirOverride replaces the default StateDir, for a checkout of another commit whose cache must outlast it.
	StateDirOverride string `toml:"-"`
	// Warnings are about settings that are valid but unlikely to do what was meant.
	Warnings []string `toml:"-"`

	Version int `toml:"version"`

	PathsToMutate Patterns `toml:"paths_to_mutate"`
	DoNotMutate   Patterns `toml:"do_not_mutate"`
	// TestsDir holds the packages whose tests may kill, unless OwnTestsOnly is set.
	TestsDir     Patterns `toml:"tests_dir"`
	OwnTestsOnly bool     `toml:"-"`
	TestArgs     []string `toml:"test_args"`
	TestCommand  []string `toml:"test_command"`

	EnableOperators  []string `toml:"enable_operators"`
	DisableOperators []string `toml:"disable_operators"`
	// LoggingCalls adds import paths, "path.Func" and "path.Type.Method" names to the calls that get no mutants.
	LoggingCalls []string `toml:"logging_calls"`
	// SkipEquivalent marks survivors that compile to the same code as the original as skipped.
	SkipEquivalent bool `toml:"skip_equivalent"`

	TimeoutFactor float64 `toml:"timeout_factor"`
	// MaxWorkers is 0 when the engine may choose.
	MaxWorkers int `toml:"max_workers"`
	// Serial holds the packages whose tests run one process at a time.
	Serial Patterns `toml:"serial"`
	// Writable holds absolute paths that tests may write to, besides their scratch space.
	Writable       []string `toml:"writable"`
	WorkerSetup    []string `toml:"worker_setup"`
	WorkerTeardown []string `toml:"worker_teardown"`
	// CacheInputs holds files, globs and "$VARIABLE" names that results depend on.
	CacheInputs []string `toml:"cache_inputs"`

	Thresholds Thresholds `toml:"thresholds"`
	// Floors holds patterns to percentages of their own.
	Floors map[string]float64 `toml:"floors"`

	// FailUntested makes the survivors gate fail on a changed file that has no tests.
	FailUntested bool `toml:"fail_untested"`
	// FailErrorGuards makes it fail on survivors in a guard that only forwards an error.
	FailErrorGuards bool `toml:"fail_error_guards"`
	// RejudgeChangedTests makes it evaluate a whole package when a change touches only its tests.
	RejudgeChangedTests bool `toml:"rejudge_changed_tests"`
	// RevertHunks makes it undo each changed hunk, as a mutant.
	RevertHunks bool `toml:"revert_hunks"`

	Seams []Seam `toml:"seam"`
}

// Thresholds are percentages.
type Thresholds struct {
	High int `toml:"high"`
	Low  int `toml:"low"`
	// Break is the floor of the score, and Reach that of the share of mutants that tests cover. Both are nil when unset.
	Break *float64 `toml:"break"`
	Reach *float64 `toml:"reach"`
}

// Seam is a region of a file with hand-written mutants.
type Seam struct {
	Name string `toml:"name,required"`
	File string `toml:"file,required"`
	// Declaration or Markers, a start and an end, narrow the text that Find is looked for in. At most one is set.
	Declaration string   `toml:"declaration"`
	Markers     []string `toml:"markers"`
	// Tests is a -run pattern for go test; Command replaces go test. At most one is set.
	Tests     string     `toml:"tests"`
	Command   []string   `toml:"command"`
	Mutations []Mutation `toml:"mutation,required"`
}

// Mutation is one find/replace edit of a seam. Its line endings are LF.
type Mutation struct {
	ID      string `toml:"id,required"`
	Find    string `toml:"find,required"`
	Replace string `toml:"replace,required"`
	// Allow is the reason why this mutant may survive.
	Allow string `toml:"allow"`
}

// Abs resolves a path that was given on the command line.
func (c *Config) Abs(path string) string { return resolve(c.Dir, path) }

// StateDir is the absolute directory of cached results, the manifest and the score history.
func (c *Config) StateDir() string {
	return cmp.Or(c.StateDirOverride, filepath.Join(c.Root, ".thresh"))
}

// MakeStateDir creates StateDir, with a .gitignore that hides it from git.
func (c *Config) MakeStateDir() error {
	if holds(c.StateDir(), ".gitignore") {
		return nil
	}
	return textfile.Write(filepath.Join(c.StateDir(), ".gitignore"), []byte("*\n"))
}

// PartialOut is the absolute directory that a narrowed run reports to.
func (c *Config) PartialOut() string { return filepath.Join(c.Out, "partial") }

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
