// Package coverage reads LCOV files and Go cover profiles.
package coverage

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/report"
)

// maxSize holds the profile of a few million statements.
const maxSize = 512 * textfile.MiB

// ErrNoMatch marks a well-formed file that says nothing of the project.
var ErrNoMatch = errors.New("matches none of the sources")

// Profile says which code ran. Its paths are those of the project's sources.
type Profile map[string]*file

type file struct {
	*source
	// blocks is keyed by the path under which the profile lists them: the file's own, or one that a //line directive gives.
	blocks map[string][]block
}

// block is a range of a Go profile, or a line of LCOV. Its end is exclusive.
type block struct {
	start, end point
	statements int
	ran        bool
}

// point counts lines and bytes from 1. Its column is 0 if only the line is known.
type point struct{ line, column int }

func (p point) isBefore(q point) bool { return cmp.Or(p.line-q.line, p.column-q.column) < 0 }

// Read reads the coverage file that a user named. Its errors are usage errors.
func Read(path, root string, sources []string) (Profile, error) {
	text, err := textfile.Read(path, maxSize)
	if err != nil {
		return nil, exitcode.NewUsageError("cannot read the coverage file: %w", err)
	}
	profile, err := Parse(string(text), root, sources)
	if err != nil {
		return nil, exitcode.NewUsageError("the coverage file %s %w", path, err)
	}
	return profile, nil
}

// Parse keeps what text says of sources, which are slash-separated paths under root. It must mention at least one.
func Parse(text, root string, sources []string) (Profile, error) {
	blocks, err := parse(text)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(blocks))
	if len(names) == 0 {
		return nil, fmt.Errorf("%w: it names no file", ErrNoMatch)
	}
	profile := Profile{}
	owners := listProfilePaths(root, sources)
	for name, path := range matchNames(names, root, slices.Sorted(maps.Keys(owners))) {
		for _, owner := range owners[path] {
			if profile[owner] == nil {
				parsed, err := parseSource(root, owner)
				if err != nil {
					return nil, fmt.Errorf("names a source that cannot be read: %w", err)
				}
				profile[owner] = &file{parsed, map[string][]block{}}
			}
			profile[owner].blocks[path] = append(profile[owner].blocks[path], blocks[name]...)
		}
	}
	if len(profile) == 0 {
		return nil, fmt.Errorf("%w: it names files such as %.200q; check that it was written for the project at %s", ErrNoMatch, names[0], root)
	}
	return profile, nil
}

// IsUncovered reports whether m is in code with a count of zero. Both m and the start of its statement must be: a line's
// count may be that of another block on the line, as for the expression of a case whose body never ran.
// Code that the profile does not mention may well have run.
func (p Profile) IsUncovered(path string, m *report.Mutant) bool {
	f := p[path]
	if f == nil {
		return false
	}
	pos := f.tokens.Pos(f.text.Offset(m.Location.Start))
	if !f.hasZeroCount(pos) {
		return false
	}
	statement := f.findStatement(pos)
	return statement != nil && f.hasZeroCount(statement.Pos())
}

func (f *file) hasZeroCount(pos token.Pos) bool {
	isMentioned, hasRun := f.lookUp(f.locate(pos, true))
	// A tool may ignore //line directives, so a count at the physical position is evidence too.
	_, hasRunPhysically := f.lookUp(f.locate(pos, false))
	return isMentioned && !hasRun && !hasRunPhysically
}

func (f *file) lookUp(path string, at point) (isMentioned, hasRun bool) {
	for _, b := range f.blocks[path] {
		if !at.isBefore(b.start) && at.isBefore(b.end) {
			isMentioned, hasRun = true, hasRun || b.ran
		}
	}
	return isMentioned, hasRun
}

// Share counts the statements that ran, of those in the functions that start on the physical lines first to last.
func (p Profile) Share(path string, first, last int) report.Ratio {
	var share report.Ratio
	f := p[path]
	if f == nil {
		return share
	}
	for _, function := range f.functions {
		if line := f.tokens.PositionFor(function.Pos(), false).Line; line < first || last < line {
			continue
		}
		// A profile lists a whole function under the path at its start.
		profilePath, _ := f.locate(function.Pos(), true)
		extents := f.listExtents(function)
		for _, b := range f.blocks[profilePath] {
			if slices.ContainsFunc(extents, func(e extent) bool { return e.hasStartOf(b) }) {
				share.Whole += b.statements
				if b.ran {
					share.Part += b.statements
				}
			}
		}
	}
	return share
}
