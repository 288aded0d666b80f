package engine

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/fingerprint"
	"github.com/thresh-go/thresh/pkg/internal/load"
)

// ListBuildInputs says where the files are that the tests in scope are built from, for the report's fingerprints.
func (p *Project) ListBuildInputs() fingerprint.BuildInputs {
	dirs, globs := map[string]bool{}, map[string]bool{}
	getRelPath := func(absPath string) string {
		rel, err := filepath.Rel(p.cfg.Root, absPath)
		if err != nil {
			rel = absPath // A path on another drive matches no file.
		}
		return filepath.ToSlash(rel)
	}
	addEmbedded := func(pkg *load.Package, patterns []string) {
		for _, pattern := range patterns {
			globs[path.Join(getRelPath(pkg.Dir), strings.TrimPrefix(pattern, "all:"))] = true
		}
	}
	testedPackages := p.suites
	if len(p.cfg.TestCommand) > 0 {
		testedPackages = p.graph.Own
	}
	linkedPackages := map[*load.Package]bool{}
	for _, pkg := range testedPackages {
		addEmbedded(pkg, slices.Concat(pkg.TestEmbedPatterns, pkg.XTestEmbedPatterns))
		for _, linked := range pkg.Linked {
			linkedPackages[linked] = true
		}
	}
	for pkg := range linkedPackages {
		if !pkg.Local() {
			continue
		}
		dirs[getRelPath(pkg.Dir)] = true
		addEmbedded(pkg, pkg.EmbedPatterns)
		if pkg.Module.Dir != "" {
			modPath := getRelPath(pkg.Module.GoMod)
			globs[modPath], globs[strings.TrimSuffix(modPath, ".mod")+".sum"] = true, true
		}
	}
	globs["go.mod"], globs["go.sum"], globs["go.work"] = true, true, true
	if workspace := p.graph.Tool.Workspace(); workspace != "" {
		globs[getRelPath(workspace)] = true
	}
	return fingerprint.BuildInputs{PackageDirs: slices.Sorted(maps.Keys(dirs)), Globs: slices.Sorted(maps.Keys(globs))}
}

// ListObservedVariables returns the environment variables that the last Evaluate saw the tests read.
func (p *Project) ListObservedVariables() []string { return p.inputs.Variables }
