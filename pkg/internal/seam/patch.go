package seam

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// maxPatchSize is far above any single edit.
const maxPatchSize = 16 * textfile.MiB

// Patch is a unified diff of one existing text file.
type Patch struct {
	// Path is the file's name in the diff. Only a diff with git's header has had its a/ or b/ removed.
	Path  string
	hunks []*gitdiff.TextFragment
}

// ReadPatches splits a unified diff by file. Text before and after the diff is ignored, as by git apply.
func ReadPatches(input io.Reader) ([]*Patch, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxPatchSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxPatchSize {
		return nil, fmt.Errorf("the patch is larger than the limit of %d MiB; check that it is the right file", maxPatchSize/textfile.MiB)
	}
	// A shell's $(...) drops the final newline.
	files, _, err := gitdiff.Parse(strings.NewReader(strings.TrimSuffix(normalizeNewlines(string(data)), "\n") + "\n"))
	if err != nil {
		return nil, fmt.Errorf("the patch is malformed (%w); write it with git diff, or use --find and --replace", err)
	}
	if len(files) == 0 {
		return nil, errors.New("the patch holds no unified diff; write it with git diff --no-color or diff -u")
	}
	patches := make([]*Patch, len(files))
	for i, file := range files {
		if file.IsNew || file.IsDelete || file.IsRename || file.IsCopy || len(file.TextFragments) == 0 {
			return nil, fmt.Errorf("the patch must change lines of an existing text file, and not create, delete, rename or copy %s", cmp.Or(file.NewName, file.OldName))
		}
		patches[i] = &Patch{file.NewName, file.TextFragments}
	}
	return patches, nil
}

// Apply applies the patch to a file under root. A hunk that does not match at its stated line must match once elsewhere.
func (p *Patch) Apply(root, file string) (Edit, error) {
	hints := matchHints{none: "make the patch against the file as it is now", many: "correct the hunk's line number, or add context"}
	whole, err := readRegion(root, config.Seam{File: file}, hints)
	if err != nil {
		return Edit{}, err
	}
	lineStarts, size := []int{0}, 0
	for line := range strings.Lines(whole.text) {
		size += len(line)
		lineStarts = append(lineStarts, size)
	}
	var splices []splice
	previousEnd := 0
	for i, hunk := range p.hunks {
		oldText := joinLines(hunk.Lines, gitdiff.Line.Old)
		start, err := whole.locateHunk(fmt.Sprintf("hunk %d", i+1), hunk, lineStarts)
		if err != nil {
			return Edit{}, err
		}
		if start < previousEnd {
			return Edit{}, fmt.Errorf("hunk %d starts on line %d of %s, before the end of hunk %d; hunks must be in order", i+1, whole.getLine(start), file, i)
		}
		previousEnd = start + len(oldText)
		splices = append(splices, splice{start, previousEnd, joinLines(hunk.Lines, gitdiff.Line.New)})
	}
	return Edit{file, whole.getLine(splices[0].start) + int(p.hunks[0].LeadingContext), whole.applySplices(splices...)}, nil
}

func (r region) locateHunk(label string, hunk *gitdiff.TextFragment, lineStarts []int) (int, error) {
	oldText, index := joinLines(hunk.Lines, gitdiff.Line.Old), hunk.OldPosition-1
	if hunk.OldLines == 0 {
		index++ // A hunk that only inserts states the line that it follows.
	}
	if index >= 0 && index < int64(len(lineStarts)) && strings.HasPrefix(r.text[lineStarts[index]:], oldText) {
		return lineStarts[index], nil
	}
	starts := slices.DeleteFunc(slices.Clone(lineStarts), func(start int) bool { return !strings.HasPrefix(r.text[start:], oldText) })
	return r.requireOneMatch(label, oldText, starts)
}

func joinLines(lines []gitdiff.Line, keep func(gitdiff.Line) bool) string {
	var text strings.Builder
	for _, line := range lines {
		if keep(line) {
			text.WriteString(line.Line)
		}
	}
	return text.String()
}
