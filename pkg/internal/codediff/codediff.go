// Package codediff compares two versions of a project's non-test code by resolved identifiers, so that
// code that was only moved, renamed, reformatted or extracted into a new function is not changed code.
package codediff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// Diff holds the correspondence between the base version and the head version of the compared files.
type Diff struct {
	base, head *version
}

// Compare type-checks both versions of the files at paths, and matches their declarations and tokens.
// Every other file must be identical in both graphs.
func Compare(ctx context.Context, base, head *load.Graph, paths []string) (*Diff, error) {
	d := &Diff{}
	var baseErr, headErr error
	var group sync.WaitGroup
	group.Go(func() { d.base, baseErr = loadVersion(ctx, base, paths, true) })
	d.head, headErr = loadVersion(ctx, head, paths, false)
	group.Wait()
	if headErr != nil {
		return nil, headErr
	}
	if baseErr != nil {
		return nil, fmt.Errorf("the base version does not type-check: %w", baseErr)
	}
	pairDeclarations(d.base.declarations, d.head.declarations)
	for _, decl := range d.head.declarations {
		if decl.counterpart != nil {
			pairLocals(decl.counterpart, decl)
			matchStatements(decl.counterpart, decl)
		}
	}
	matchExtractedFunctions(d.head.declarations)
	return d, nil
}

// IsInBase reports whether the base version of the file at path was compared.
func (d *Diff) IsInBase(path string) bool { return d.base.files[path] != nil }

// IsInHead reports whether the head version of the file at path was compared.
func (d *Diff) IsInHead(path string) bool { return d.head.files[path] != nil }

// GetChangedLines returns, in order, the lines of the head file at path that hold new or edited code.
func (d *Diff) GetChangedLines(path string) []int {
	lines := map[int]bool{}
	for _, t := range d.head.files[path].tokens {
		if !t.isMatched {
			lines[t.line] = true
		}
	}
	return slices.Sorted(maps.Keys(lines))
}

// Rename is an identifier's name in the base version and in the head version.
type Rename struct{ From, To string }

// GetRenames returns the renamed package-level identifiers, methods and fields.
func (d *Diff) GetRenames() []Rename {
	var renames []Rename
	for _, decl := range d.base.declarations {
		for _, def := range decl.definitions {
			if s := def.symbol; s.scope != localScope && s.isRenamed() {
				renames = append(renames, Rename{s.name, s.counterpart.name})
			}
		}
	}
	return renames
}
