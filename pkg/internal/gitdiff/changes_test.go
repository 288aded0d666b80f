package gitdiff

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// linesByPath holds the changed lines of each Go file.
type linesByPath map[string][]int

func (c checkout) findChanges(dir string) Changes {
	c.Helper()
	repo := c.open(dir)
	base, err := repo.FindBase(c.Context(), "main", noVariables)
	c.must(err)
	changes, err := repo.FindChanges(c.Context(), base.Commit)
	c.must(err)
	return changes
}

func (c checkout) expectLines(dir string, expected linesByPath) {
	c.Helper()
	actual := linesByPath{}
	for path, file := range c.findChanges(dir).GoFiles {
		actual[path] = file.Lines
	}
	if !reflect.DeepEqual(actual, expected) {
		c.Errorf("changed lines = %v, expected %v", actual, expected)
	}
}

func TestBasePathsAndOtherFiles(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "m/edited.go", "m/old.go", "m/edited.txt", "m/deleted.txt", "m/touched.txt", "shared.txt")
	c.edit("m/edited.go", 1)
	c.git("mv", "m/old.go", "m/renamed.go")
	c.write("m/new.go", "one\n")
	c.edit("m/edited.txt", 1)
	c.edit("shared.txt", 1)
	c.must(os.Remove(c.path("m/deleted.txt")))
	c.must(os.Chtimes(c.path("m/touched.txt"), time.Time{}, time.Unix(1, 0)))
	c.write("m/added.txt", "one\n")
	c.git("add", "m/added.txt")
	expected := Changes{
		GoFiles: map[string]GoFile{
			"edited.go": {[]int{1}, "edited.go"}, "old.go": {nil, "old.go"}, "renamed.go": {nil, "old.go"}, "new.go": {[]int{1}, ""},
		},
		OtherPaths: []string{"deleted.txt", "edited.txt", "../shared.txt"},
	}
	if actual := c.findChanges("m"); !reflect.DeepEqual(actual, expected) {
		t.Errorf("changes = %v, expected %v", actual, expected)
	}
}

func TestExportWritesTheCommitAndListsIgnoredEntries(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "in/a.go", "in/deleted.go", "sparse/b.go")
	original := c.read("in/a.go")
	c.git("sparse-checkout", "set", "in")
	c.edit("in/a.go", 1)
	c.must(os.Remove(c.path("in/deleted.go")))
	c.write(".gitignore", "generated/\n")
	c.write("in/generated/c.go", "one\n")
	exported := checkout{t, t.TempDir()}
	unversioned, err := c.open("in").Export(t.Context(), "main", exported.dir)
	c.must(err)
	paths, _ := fs.Glob(os.DirFS(exported.dir), "*/*.go")
	if exported.read("in/a.go") != original || !slices.Equal(paths, []string{"in/a.go", "in/deleted.go"}) || !slices.Equal(unversioned, []string{"in/generated/"}) {
		t.Errorf("exported %v, unversioned %v", paths, unversioned)
	}
}

func TestEveryKindOfChangeCounts(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "committed.go", "staged.go", "unstaged.go", "same.go", "undone.go", "shorter.go", "gone.go", "notes.txt")
	c.edit("committed.go", 1, 2)
	c.edit("undone.go", 5)
	c.write(".gitignore", "ignored.go\n")
	c.commit()
	c.replace("undone.go", "LINE", "line")
	c.edit("staged.go", 10)
	c.git("add", "staged.go")
	c.edit("unstaged.go", 3, 6)
	c.edit("notes.txt", 1)
	c.replace("shorter.go", "// line 4 of \"shorter.go\"\n", "")
	c.must(os.Remove(c.path("gone.go")))
	c.write("new/untracked.go", "one\ntwo")
	c.write("ignored.go", "one\n")
	c.write("logo.png", "\x89PNG\x00\n@@ -1 +1 @@\n")
	c.expectLines(".", linesByPath{
		"committed.go": {1, 2}, "staged.go": {10}, "unstaged.go": {3, 6}, "new/untracked.go": {1, 2}, "shorter.go": nil, "gone.go": nil,
	})
}

func TestChangesOnTheBaseSinceTheForkDoNotCount(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "a.go", "b.go")
	c.git("switch", "main")
	c.edit("a.go", 1)
	c.edit("b.go", 1)
	c.commit()
	c.git("switch", "topic")
	c.edit("a.go", 9)
	c.expectLines(".", linesByPath{"a.go": {9}})
}

func TestRenamedFileCountsOnlyForItsEditsButACopyIsNew(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "a.go", "b.go", "c.go", "d.go")
	c.git("config", "diff.renames", "copies")
	c.git("config", "diff.renameLimit", "1")
	c.git("mv", "a.go", "moved.go")
	c.git("mv", "b.go", "edited.go")
	c.edit("edited.go", 4)
	c.must(os.Rename(c.path("c.go"), c.path("untracked.go")))
	c.edit("untracked.go", 7)
	c.write("copy.go", c.read("d.go"))
	c.expectLines(".", linesByPath{
		"a.go": nil, "b.go": nil, "c.go": nil, "moved.go": nil, "edited.go": {4}, "untracked.go": {7}, "copy.go": {1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
	})
}

func TestSubdirectorySeesItsOwnFilesByItsOwnPaths(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "a.go", "outside.go", "é [x]/a.go", "é [x]/leaves.go", "é [x]2/a.go")
	c.edit("a.go", 1)
	c.edit("é [x]/a.go", 2)
	c.edit("é [x]2/a.go", 3)
	c.git("mv", "outside.go", "é [x]/arrives.go")
	c.edit("é [x]/arrives.go", 4)
	c.must(os.Rename(c.path("é [x]/leaves.go"), c.path("left.go")))
	c.edit("left.go", 5)
	c.commit()
	c.write("é [x]/new.go", "one\n")
	c.expectLines("é [x]", linesByPath{"a.go": {2}, "arrives.go": {4}, "leaves.go": nil, "new.go": {1},
		"../a.go": {1}, "../outside.go": nil, "../left.go": {5}, "../é [x]2/a.go": {3}})

	top, err := filepath.EvalSymlinks(c.dir)
	c.must(err)
	if actual, expected := *c.open("é [x]"), (Repo{filepath.ToSlash(top), "é [x]/"}); actual != expected {
		t.Errorf("repo = %+v, expected %+v", actual, expected)
	}
}

func TestOddNames(t *testing.T) {
	t.Parallel()
	names := []string{"with space.go", "café.go", "é and space.go", "b/a.go", "-dash.go", "`raw`.go"}
	if runtime.GOOS != "windows" {
		names = append(names, "tab\t.go", "line\nbreak.go", `quo"te\.go`, ":(top)x.go")
	}
	c := newCheckout(t, names...)
	expected := linesByPath{}
	for i, name := range names {
		c.edit(name, i+1)
		expected[name] = []int{i + 1}
	}
	c.expectLines(".", expected)
}

func TestSourceThatLooksLikeADiffIsOnlySource(t *testing.T) {
	t.Parallel()
	c := newCheckout(t)
	c.write("a.go", "-- old.go\nsame\nold\n")
	c.commit()
	c.git("branch", "--force", "main")
	c.write("a.go", "++ other.go\n@@ -1 +50 @@\nsame\nnul\x00\n")
	c.expectLines(".", linesByPath{"a.go": {1, 2, 4}})
}

func TestLineEndingsAloneChangeNoLine(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "a.go")
	c.edit("a.go", 2)
	c.replace("a.go", "\n", "\r\n")
	c.expectLines(".", linesByPath{"a.go": {2}})
}

func TestUserSettingsCannotHideAChange(t *testing.T) {
	c := newCheckout(t, "sub/a.go", "sub/é.go", "sub/assumed.go", "sub/skipped.go")
	c.write(".gitattributes", "a.go -diff\né.go diff=blind\n")
	c.git("update-index", "--assume-unchanged", "sub/assumed.go")
	c.git("update-index", "--skip-worktree", "sub/skipped.go")
	c.write(".git/config", c.read(".git/config")+`
[diff]
mnemonicPrefix = true
noprefix = true
relative = true
external = true
context = 5
interHunkContext = 5
orderFile = missing
[diff "blind"]
textconv = true
command = true
[color]
ui = always
[core]
quotePath = false
ignoreStat = true
autocrlf = true
safecrlf = true
`)
	t.Setenv("GIT_DIFF_OPTS", "--unified=9")
	t.Setenv("GIT_EXTERNAL_DIFF", "true")
	t.Setenv("GIT_LITERAL_PATHSPECS", "1")
	t.Setenv("GIT_DIR", c.path(".git"))
	t.Setenv("GIT_INDEX_FILE", ".git/index")
	expected := linesByPath{}
	for _, name := range []string{"a.go", "é.go", "assumed.go", "skipped.go"} {
		c.edit("sub/"+name, 3, 6)
		expected[name] = []int{3, 6}
	}
	c.expectLines("sub", expected)
}

func TestFilesLeftOutOfASparseCheckoutAreNotChanges(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "in/a.go", "out/b.go")
	c.git("sparse-checkout", "set", "in")
	c.edit("in/a.go", 1)
	c.expectLines(".", linesByPath{"in/a.go": {1}})
}

func TestWorktreeAndMissingIndex(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "a.go")
	c.git("worktree", "add", "linked")
	c.edit("linked/a.go", 8)
	c.expectLines("linked", linesByPath{"a.go": {8}})
	c.must(os.Remove(c.path(".git/index")))
	c.edit("a.go", 2)
	c.expectLines(".", linesByPath{"a.go": {2}})
}

func TestNothingIsWrittenOrLeftBehind(t *testing.T) {
	c := newCheckout(t, "a.go", "touched.go")
	c.git("config", "core.splitIndex", "true")
	c.write(".git/hooks/post-index-change", "#!/bin/sh\necho > hook-ran\n")
	c.must(os.Chmod(c.path(".git/hooks/post-index-change"), 0o700))
	c.write("touched.go", c.read("touched.go"))
	c.write("new.go", "one\n")
	c.write("tmp/keep", "")
	t.Setenv("TMPDIR", c.path("tmp"))
	snapshot := func() map[string]string {
		files := map[string]string{}
		c.must(fs.WalkDir(os.DirFS(c.dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path] = c.read(path)
			}
			return err
		}))
		return files
	}
	before := snapshot()
	c.expectLines(".", linesByPath{"new.go": {1}})
	if !reflect.DeepEqual(snapshot(), before) {
		t.Error("the checkout changed")
	}
}

func TestFailuresAreErrorsAndNeverAnEmptyDiff(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "a.go")
	c.write(".gitignore", "hidden/\n")
	c.write("hidden/a.go", "one\n")
	base := Base{Commit: c.git("rev-parse", "HEAD")}
	expectError := func(directory string, base Base, expected string) {
		t.Helper()
		if _, err := c.open(directory).FindChanges(t.Context(), base.Commit); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected one with %q", err, expected)
		}
	}
	expectError("hidden", base, "ignores everything in")
	expectError(".", Base{Commit: strings.Repeat("1", 40)}, "git diff-index: fatal: bad object")
	expectError(".", Base{Commit: "short"}, "git update-index")
	c.write(".git/index", "damaged")
	expectError(".", base, "git ls-files")

	if _, err := Open(t.Context(), c.path("missing")); err == nil {
		t.Error("opened a directory that does not exist")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.open(".").FindChanges(ctx, base.Commit); !errors.Is(err, context.Canceled) {
		t.Errorf("error after an interrupt = %v", err)
	}
	for _, header := range []string{"@@@ -1 -1 +1 @@@", "@@ -1 +x @@"} {
		if _, err := parsePatch("+++ a.go\n"+header+"\n", filepath.Clean); err == nil {
			t.Errorf("read the hunk header %q", header)
		}
	}
}
