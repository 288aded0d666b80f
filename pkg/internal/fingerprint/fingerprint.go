// Package fingerprint tells whether a report still describes the checkout. It needs no Go toolchain.
//
// Fingerprints map a slash-separated path, relative to the config's directory, to a digest. Keys with a prefix are not
// paths: they hold the settings, a variable, or a rule that finds input files, which a later check applies again.
package fingerprint

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/report"
)

const (
	settingsKey    = "settings:"
	variablePrefix = "$"
	// packagePrefix is followed by the directory of a package that is compiled into tests, and globPrefix by a pattern.
	packagePrefix = "package:"
	globPrefix    = "glob:"
	// generatedSeparator ends the directory in the key of a generated file, which starts with generatedPrefix.
	generatedSeparator = "#"
)

// A digest without a prefix is of a file that every checkout of the commit has.
const (
	// generatedPrefix marks generated Go. It may be absent later, in a CI job that only runs floor.
	generatedPrefix = "generated:"
	// localPrefix marks an input that may differ between the machines of one sharded run.
	localPrefix = "local:"
	// unknownDigest matches any state of an input, and editedDigest none.
	unknownDigest = "unknown"
	editedDigest  = localPrefix + "edited"
)

// BuildInputs are what only the go command can list. Paths are slash-separated and relative to the config's directory.
type BuildInputs struct {
	PackageDirs []string
	// Globs match module files and embedded files. A directory stands for all that is below it.
	Globs []string
}

// Take returns the fingerprints of the inputs that are known before any test runs.
func Take(cfg *config.Config, inputs BuildInputs) map[string]string {
	s := newScanner(cfg)
	s.digests[settingsKey] = hashSettings(cfg)
	s.addScope()
	for _, dir := range inputs.PackageDirs {
		s.addPackage(dir)
	}
	for _, glob := range inputs.Globs {
		s.digests[globPrefix+glob] = ""
		s.addGlob(glob, s.addFile)
	}
	s.addCacheInputs()
	return s.digests
}

// AddObservedPaths adds the files and directories that tests read or probed in a run that began at start.
func AddObservedPaths(cfg *config.Config, digests map[string]string, names []string, start time.Time) {
	s := &scanner{cfg, digests}
	for _, name := range names {
		if _, isKnown := digests[name]; isKnown {
			continue
		}
		s.addLocal(name)
		// The digest is taken after the run, so it may not be of what the tests read.
		info, err := os.Stat(s.getAbsPath(name))
		if digests[name] != "" && err == nil && !info.IsDir() && info.ModTime().After(start) && !info.ModTime().After(time.Now()) {
			digests[name] = editedDigest
		}
	}
}

// stepVariable matches what shells, launchers and CI systems set anew for each command, and thresh's own settings.
var stepVariable = regexp.MustCompile(`^(PATH|_|SHLVL|OLDPWD|HOSTNAME|MFLAGS|MAKE\w+|(MUTATION|THRESH|MAGEFILE|GITHUB|RUNNER|CI)_\w+)$`)

// AddObservedVariables adds the environment variables that tests read.
func AddObservedVariables(digests map[string]string, names []string) {
	for _, name := range names {
		if !stepVariable.MatchString(name) {
			digests[variablePrefix+name] = hashVariable(name)
		}
	}
}

// Changed lists the inputs that were edited, added or removed since the report was made.
func Changed(cfg *config.Config, r *report.Report) []string {
	var changed []string
	for name, file := range r.Files {
		if text, err := os.ReadFile(filepath.Join(cfg.Root, name)); err != nil || string(text) != file.Source {
			changed = append(changed, name)
		}
	}
	if recorded := r.Run.Fingerprints; recorded != nil {
		current := recomputeDigests(cfg, recorded)
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(recorded)), maps.Keys(current)) {
			if !isUnchanged(name, recorded[name], current[name]) {
				changed = append(changed, describeKey(name))
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

func describeKey(key string) string {
	if dir, found := strings.CutPrefix(key, packagePrefix); found {
		return "the code in " + dir + "/"
	}
	if rest, found := strings.CutPrefix(key, generatedPrefix); found {
		dir, _, _ := strings.Cut(rest, generatedSeparator)
		return "generated code in " + dir + "/"
	}
	return strings.Replace(key, settingsKey, config.FileName, 1)
}

func isPathKey(key string) bool {
	return !slices.ContainsFunc([]string{settingsKey, variablePrefix, packagePrefix, globPrefix, generatedPrefix}, func(prefix string) bool {
		return strings.HasPrefix(key, prefix)
	})
}

// recomputeDigests measures again what recorded covers, and finds the files that were added to it.
func recomputeDigests(cfg *config.Config, recorded map[string]string) map[string]string {
	var inputs BuildInputs
	for key := range recorded {
		if dir, found := strings.CutPrefix(key, packagePrefix); found {
			inputs.PackageDirs = append(inputs.PackageDirs, dir)
		} else if glob, found := strings.CutPrefix(key, globPrefix); found {
			inputs.Globs = append(inputs.Globs, glob)
		}
	}
	if _, hasSettings := recorded[settingsKey]; !hasSettings {
		// The first release recorded only the Go files in scope.
		s := newScanner(cfg)
		s.walkScope(s.addHandWritten, func(string) {})
		return s.digests
	}
	s := &scanner{cfg, Take(cfg, inputs)}
	for name, digest := range recorded {
		if strings.HasPrefix(digest, localPrefix) {
			s.addLocal(name)
		}
	}
	return s.digests
}

func isUnchanged(name, recorded, current string) bool {
	switch {
	case recorded == unknownDigest:
		return true
	case strings.HasPrefix(name, variablePrefix):
		// CI often sets a variable for the step that runs the tests, and not for the one that runs floor.
		return recorded == current || os.Getenv(name[len(variablePrefix):]) == ""
	}
	return recorded == current || current == "" && strings.HasPrefix(recorded, generatedPrefix)
}

// Reconcile gives the reports of shards the same fingerprints for what their machines need not share: what only some
// shards' tests read, local inputs that differ, and data files that the merging checkout lacks.
func Reconcile(cfg *config.Config, shards []*report.Report) {
	agreed := map[string]string{}
	for _, shard := range shards {
		for name, digest := range shard.Run.Fingerprints {
			isDataFile := isPathKey(name) && !strings.HasSuffix(name, ".go")
			if _, err := os.Lstat(filepath.Join(cfg.Root, name)); err != nil && isDataFile && digest != localPrefix+absentDigest {
				agreed[name] = unknownDigest
			} else if earlier, isKnown := agreed[name]; isKnown && earlier != digest {
				agreed[name] = unknownDigest
			} else if strings.HasPrefix(digest, localPrefix) {
				agreed[name] = digest
			}
		}
	}
	for _, shard := range shards {
		if shard.Run.Fingerprints != nil {
			maps.Copy(shard.Run.Fingerprints, agreed)
		}
	}
}

// hashSettings leaves out what cannot change a status, so that a floor can be raised without a new run.
func hashSettings(cfg *config.Config) string {
	lists := [][]string{
		cfg.PathsToMutate, cfg.DoNotMutate, cfg.TestsDir, cfg.TestArgs, cfg.TestCommand, cfg.EnableOperators, cfg.DisableOperators,
		cfg.LoggingCalls, cfg.Serial, cfg.WorkerSetup, cfg.CacheInputs,
	}
	return hashBytes(fmt.Appendf(nil, "%q %t %t %v", lists, cfg.OwnTestsOnly, cfg.SkipEquivalent, cfg.TimeoutFactor))
}
