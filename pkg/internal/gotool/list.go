package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Package is the part of go list's output that thresh reads.
type Package struct {
	ImportPath, Name, Dir string
	Standard, DepOnly     bool
	Module                *Module
	Error                 *struct{ Pos, Err string }

	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles, IgnoredGoFiles []string
	CFiles, CXXFiles, HFiles, SFiles, SysoFiles                  []string
	EmbedFiles, TestEmbedFiles, XTestEmbedFiles                  []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns         []string
	Imports, TestImports, XTestImports                           []string
}

// Module is the module that holds a package.
type Module struct {
	Path, Version, Dir, GoMod, GoVersion string
	Main                                 bool
	Replace                              *Module
}

// List returns the packages that match patterns, and all that they import.
func (t *Tool) List(ctx context.Context, patterns []string) ([]*Package, error) {
	var fields []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Package]()) {
		fields = append(fields, field.Name)
	}
	format := "-json=" + strings.Join(fields, ",")
	packages, err := list[Package](ctx, t, []string{"-deps", format}, patterns)
	// Only -test finds the files that tests embed. It is slow, so it is kept for the packages that need it.
	embedding := map[string]*Package{}
	for _, p := range packages {
		if !p.DepOnly && len(p.TestEmbedPatterns)+len(p.XTestEmbedPatterns) > 0 {
			embedding[p.ImportPath] = p
		}
	}
	if len(embedding) > 0 {
		var withTests []*Package
		withTests, err = list[Package](ctx, t, []string{"-test", format}, slices.Sorted(maps.Keys(embedding)))
		for _, listed := range withTests {
			if p := embedding[listed.ImportPath]; p != nil {
				*p = *listed
			}
		}
	}
	for _, p := range packages {
		if t.moduleFiles != nil && p.Module != nil && p.Module.Main {
			p.Module.GoMod = t.moduleFiles.modPath // go list names the temporary copy.
		}
	}
	return packages, err
}

// Exports compiles packages, unless they are cached, and returns the file of each one's export data.
func (t *Tool) Exports(ctx context.Context, importPaths []string) (map[string]string, error) {
	type exported struct {
		ImportPath, Export string
		Error              *struct{ Err string }
	}
	files := map[string]string{}
	for batch := range slices.Chunk(importPaths, batchSize) {
		packages, err := list[exported](ctx, t, []string{"-export", "-json=ImportPath,Export,Error"}, batch)
		if err != nil {
			return nil, err
		}
		for _, p := range packages {
			if p.Error != nil {
				return nil, &Failure{"build", p.Error.Err}
			}
			files[p.ImportPath] = p.Export
		}
	}
	return files, nil
}

// batchSize keeps a command line of import paths within Windows' 32 KiB.
const batchSize = 256

func list[P any](ctx context.Context, t *Tool, flags, patterns []string) ([]*P, error) {
	out, err := t.run(ctx, slices.Concat([]string{"list", "-e"}, flags, t.Flags.Build, patterns)...)
	if err != nil {
		return nil, err
	}
	var packages []*P
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(P)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}
