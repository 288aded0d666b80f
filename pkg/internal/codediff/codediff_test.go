package codediff

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

// compareArchives compares all the files of two txtar archives.
func compareArchives(t *testing.T, baseArchive, headArchive string) (diff *Diff, headFiles []*load.File) {
	t.Helper()
	base, head := loadtest.BuildGraph(t, "/base", baseArchive), loadtest.BuildGraph(t, "/head", headArchive)
	var paths []string
	for _, f := range txtar.Parse([]byte(baseArchive + headArchive)).Files {
		paths = append(paths, f.Name)
	}
	for _, pkg := range head.Own {
		headFiles = append(headFiles, pkg.Files...)
	}
	diff, err := Compare(t.Context(), base, head, paths)
	expect.NoError(t, err)
	return diff, headFiles
}

func extractDirectory(archive *txtar.Archive, dir string) string {
	var extracted txtar.Archive
	for _, f := range archive.Files {
		if name, isInDir := strings.CutPrefix(f.Name, dir+"/"); isInDir {
			extracted.Files = append(extracted.Files, txtar.File{Name: name, Data: f.Data})
		}
	}
	return string(txtar.Format(&extracted))
}

func formatRenamesAndHunks(diff *Diff) string {
	text := fmt.Sprintln("renames:", diff.GetRenames())
	for _, hunk := range diff.ListHunks() {
		text += hunk.File.Rel + " " + hunk.Subject
		if hunk.BaseFile != nil {
			text += " from " + hunk.BaseFile.Rel
		}
		if hunk.IsAuxiliary {
			text += " (auxiliary)"
		}
		for _, edit := range hunk.Edits {
			line := strings.Count(string(hunk.File.Source[:edit.Start]), "\n") + 1
			text += fmt.Sprintf("\n\t%d: %q => %q", line, hunk.File.Source[edit.Start:edit.End], edit.New)
		}
		text += "\n"
	}
	return text
}

// Each archive holds the directories base and head. Exactly the head lines that end in "// changed" count as changed,
// and the golden file of the same name lists the renames and the hunks.
func TestOnlyNewAndEditedCodeIsChanged(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	expect.NoError(t, err)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			expect.NoError(t, err)
			diff, headFiles := compareArchives(t, extractDirectory(archive, "base"), extractDirectory(archive, "head"))
			for _, f := range headFiles {
				changedLines := diff.GetChangedLines(f.Rel)
				for i, text := range strings.Split(string(f.Source), "\n") {
					if actual := slices.Contains(changedLines, i+1); actual != strings.HasSuffix(text, "// changed") {
						t.Errorf("%s:%d: changed = %v for %s", f.Rel, i+1, actual, text)
					}
				}
			}
			golden.Check(t, name+".golden", formatRenamesAndHunks(diff))
		})
	}
}

func TestOnlyTheListedFilesAreCompared(t *testing.T) {
	const unlisted = "-- same.go --\npackage p\n-- broken/a.go --\npackage broken\n\nvar x = missing\n"
	base, head := loadtest.BuildGraph(t, "/base", unlisted+"-- old.go --\npackage p\n"), loadtest.BuildGraph(t, "/head", unlisted+"-- new.go --\npackage p\n")
	diff, err := Compare(t.Context(), base, head, []string{"old.go", "new.go"})
	expect.NoError(t, err)
	for path, expected := range map[string][2]bool{"old.go": {true, false}, "new.go": {false, true}, "same.go": {}} {
		expect.Equal(t, [2]bool{diff.IsInBase(path), diff.IsInHead(path)}, expected)
	}
}

func TestTypeErrorNamesTheBaseOnlyIfTheHeadIsValid(t *testing.T) {
	buildGraph := func(value string) *load.Graph {
		return loadtest.BuildGraph(t, "/project", "-- a.go --\npackage p\n\nvar x = "+value+"\n")
	}
	for headValue, expected := range map[string]string{"1": "the base version does not type-check: example.com/m does not build", "missingInHead": "undefined: missingInHead"} {
		_, err := Compare(t.Context(), buildGraph("missingInBase"), buildGraph(headValue), []string{"a.go"})
		expect.ErrorContains(t, err, expected)
		expect.Equal(t, strings.Contains(err.Error(), "base version"), headValue == "1")
	}
}
