package gitdiff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Changes is the difference between a commit and the files on disk. Its paths are slash-separated and
// relative to the directory that was opened, so a path outside it starts with "../".
type Changes struct {
	// GoFiles holds each Go file that was added, edited, renamed or deleted.
	GoFiles map[string]GoFile
	// OtherPaths holds the other files that were edited or deleted.
	OtherPaths []string
}

// GoFile is the change to one Go file.
type GoFile struct {
	// Lines holds the new and edited lines, in order. A file that only lost lines has none.
	Lines []int
	// BasePath is the file's path in the commit, and empty for a new file.
	BasePath string
}

// FindChanges compares the files on disk with commit, so that committed, staged, unstaged and
// untracked changes all count. A renamed file counts only for the lines that differ.
func (r *Repo) FindChanges(ctx context.Context, commit string) (Changes, error) {
	scratch, err := os.MkdirTemp("", "thresh-index-")
	if err != nil {
		return Changes{}, err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "index")
	if err := r.copyIndex(ctx, index); err != nil {
		return Changes{}, err
	}
	files, err := r.listGoFiles(ctx)
	if err != nil {
		return Changes{}, err
	}

	// Entered in the copy with no file times, each file is read from disk, even if it is untracked
	// or marked assume-unchanged. The id beside it is never looked up; it only has to be well formed.
	var entries strings.Builder
	for _, file := range files {
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", commit, file)
	}
	withCopy := git{dir: r.Top, env: []string{"GIT_INDEX_FILE=" + index}, stdin: entries.String()}
	// The refresh keeps other files whose times changed, but not their content, out of the result.
	if _, err := withCopy.run(ctx, "update-index", "-q", "--unmerged", "--refresh", "-z", "--index-info"); err != nil {
		return Changes{}, err
	}
	// Unlike "git diff", diff-index ignores the user's display settings. The whole checkout is
	// compared, so that a move from outside the directory is detected as a rename.
	patch, err := withCopy.run(ctx, "diff-index", "--patch", "--unified=0", "--text", "--no-prefix", "--ignore-cr-at-eol",
		"--find-renames", "-l0", "--output-indicator-old=<", "--output-indicator-new=>", commit, "--", "*.go")
	if err != nil {
		return Changes{}, err
	}
	otherPaths, err := withCopy.run(ctx, "diff-index", "--name-only", "-z", "--diff-filter=DMT", commit, "--", ":(exclude)*.go")
	if err != nil {
		return Changes{}, err
	}
	var changes Changes
	for _, path := range splitNames(otherPaths) {
		changes.OtherPaths = append(changes.OtherPaths, r.makeRelative(path))
	}
	changes.GoFiles, err = parsePatch(patch, r.makeRelative)
	return changes, err
}

// makeRelative converts a path from the top of the checkout to one from the directory that was opened.
func (r *Repo) makeRelative(path string) string {
	relative, _ := filepath.Rel(filepath.Clean(r.Prefix), path) // Both are relative, so it cannot fail.
	return filepath.ToSlash(relative)
}

// splitNames splits the output of a command that was given -z.
func splitNames(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// FindLastCommit returns the last commit that changed the file at path, relative to the directory that was opened, or "".
func (r *Repo) FindLastCommit(ctx context.Context, path string) (string, error) {
	return r.readLine(ctx, "rev-list", "--max-count=1", "HEAD", "--", ":(literal)"+r.Prefix+path)
}

func (r *Repo) copyIndex(ctx context.Context, target string) error {
	gitDir, err := r.readLine(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	index, err := os.ReadFile(filepath.Join(gitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(target, index, 0o600)
}

// listGoFiles lists, from the top of the checkout, the directory's Go files that are on disk and not ignored.
func (r *Repo) listGoFiles(ctx context.Context) ([]string, error) {
	dir := filepath.Join(r.Top, r.Prefix)
	out, err := git{dir: dir}.run(ctx, "ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	if out == "" {
		return nil, fmt.Errorf("the repository at %s ignores everything in %s, so git cannot say what changed there", r.Top, dir)
	}
	var files []string
	for _, file := range splitNames(out) {
		if !strings.HasSuffix(file, ".go") {
			continue
		}
		if _, err := os.Lstat(filepath.Join(r.Top, file)); !errors.Is(err, fs.ErrNotExist) {
			files = append(files, file)
		}
	}
	return files, nil
}
