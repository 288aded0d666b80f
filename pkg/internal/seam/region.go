package seam

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/outline"
	"github.com/thresh-go/thresh/pkg/internal/symbol"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

const (
	// maxSize is far above any file that is written by hand.
	maxSize = 64 * textfile.MiB
	// maxListedLines keeps the message for a find such as "e" to one line.
	maxListedLines = 10
)

// region is the part of a file that is searched. Its offsets are in text, which is raw with LF line endings.
type region struct {
	// description names the region in errors: "Parse of a.go".
	file, description string
	raw, text         string
	start, end        int
	hints             matchHints
}

// matchHints end the error for a text that has no match, or many.
type matchHints struct{ none, many string }

// splice replaces text[start:end] of a region.
type splice struct {
	start, end  int
	replacement string
}

func normalizeNewlines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// readRegion reads s.File, and narrows it to s.Declaration or s.Markers.
func readRegion(root string, s config.Seam, hints matchHints) (region, error) {
	// The file is not decoded: a change of encoding could fail the tests and pass for a kill.
	path := filepath.Join(root, s.File)
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		return region{}, fmt.Errorf("%s is larger than the limit of %d MiB", s.File, maxSize/textfile.MiB)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return region{}, err
	}
	if slices.Contains(raw, 0) {
		return region{}, fmt.Errorf("%s is binary or UTF-16; only a file saved as UTF-8 can be edited", s.File)
	}
	text := normalizeNewlines(string(raw))
	whole := region{s.File, s.File, string(raw), text, 0, len(text), hints}
	switch {
	case s.Declaration != "":
		return whole.narrowToDeclaration(s.Declaration)
	case s.Markers != nil:
		return whole.narrowToMarkers(s.Markers[0], s.Markers[1])
	}
	return whole, nil
}

func (r region) narrowToDeclaration(name string) (region, error) {
	if filepath.Ext(r.file) != ".go" {
		return r, fmt.Errorf("only Go files have declarations; in a seam, use markers in %s", r.file)
	}
	declarations, err := outline.Declarations(r.file, r.text)
	if err != nil {
		return r, err
	}
	name = symbol.Normalize(name)
	var otherNames []string
	var starts []int
	for _, d := range declarations {
		if d.Name == name {
			starts = append(starts, d.Start.Offset)
			r.start, r.end = d.Start.Offset, d.End.Offset
		} else {
			otherNames = append(otherNames, d.Name)
		}
	}
	if len(starts) != 1 {
		return r, fmt.Errorf("%s%s", r.describeMatches("declaration", name, starts), config.Suggest(name, otherNames))
	}
	r.description = name + " of " + r.file
	return r, nil
}

// narrowToMarkers keeps the text from the one start marker to the next end marker.
func (r region) narrowToMarkers(start, end string) (region, error) {
	offset, err := r.findOnce("the start marker", start)
	if err != nil {
		return r, err
	}
	r.start = offset + len(normalizeNewlines(start))
	ends := r.findAll(end)
	if len(ends) == 0 {
		return r, fmt.Errorf("the end marker %.80q is not in %s after the start marker on line %d", end, r.file, r.getLine(offset))
	}
	r.end = ends[0]
	r.description = fmt.Sprintf("lines %d-%d of %s", r.getLine(offset), r.getLine(r.end), r.file)
	return r, nil
}

// findAll returns the offsets of find, overlaps included: "aa" is in "aaa" twice.
func (r region) findAll(find string) []int {
	find = normalizeNewlines(find)
	var starts []int
	for from := r.start; from <= r.end; from++ {
		i := strings.Index(r.text[from:r.end], find)
		if i < 0 {
			break
		}
		from += i
		starts = append(starts, from)
	}
	return starts
}

func (r region) findOnce(label, find string) (int, error) {
	return r.requireOneMatch(label, find, r.findAll(find))
}

func (r region) requireOneMatch(label, find string, starts []int) (int, error) {
	switch len(starts) {
	case 0:
		return 0, fmt.Errorf("%s; %s", r.describeMatches(label, find, starts), r.hints.none)
	case 1:
		return starts[0], nil
	}
	return 0, fmt.Errorf("%s; %s", r.describeMatches(label, find, starts), r.hints.many)
}

func (r region) describeMatches(label, find string, starts []int) string {
	var lines []string
	for _, offset := range starts[:min(len(starts), maxListedLines)] {
		lines = append(lines, strconv.Itoa(r.getLine(offset)))
	}
	if len(starts) > maxListedLines {
		lines = append(lines, "…")
	}
	description := fmt.Sprintf("%s %.80q matches %d times in %s", label, find, len(starts), r.description)
	if lines != nil {
		description += " (lines " + strings.Join(lines, ", ") + ")"
	}
	return description + ", and must match once"
}

func (r region) getLine(offset int) int { return 1 + strings.Count(r.text[:offset], "\n") }

func (r region) replaceOnce(label, find, replacement string) (Edit, error) {
	offset, err := r.findOnce(label, find)
	if err != nil {
		return Edit{}, err
	}
	return Edit{r.file, r.getLine(offset), r.applySplices(splice{offset, offset + len(normalizeNewlines(find)), replacement})}, nil
}

// applySplices returns raw with the splices, which must be in order and disjoint. Replacements take the file's line endings.
func (r region) applySplices(splices ...splice) string {
	var edited strings.Builder
	rest, offset := r.raw, 0
	// consumeRaw returns the raw text from offset up to end.
	consumeRaw := func(end int) string {
		size := 0
		for ; offset < end; offset++ {
			if strings.HasPrefix(rest[size:], "\r\n") {
				size++
			}
			size++
		}
		consumed := rest[:size]
		rest = rest[size:]
		return consumed
	}
	for _, s := range splices {
		replacement := normalizeNewlines(s.replacement)
		if r.raw != r.text {
			replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
		}
		edited.WriteString(consumeRaw(s.start) + replacement)
		consumeRaw(s.end)
	}
	return edited.String() + rest
}
