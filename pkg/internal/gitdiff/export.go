package gitdiff

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Export writes the files of commit into the empty directory dir, as a repository without commits. It returns
// the paths, from the top of the checkout, that exist on disk and that no commit holds: submodules and ignored entries.
func (r *Repo) Export(ctx context.Context, commit, dir string) (unversioned []string, err error) {
	// Tests may look for the top of the repository, and must not find the index of the real one.
	if _, err := (git{dir: dir}).run(ctx, "init", "--quiet", "--template="); err != nil {
		return nil, err
	}
	index := filepath.Join(dir, ".git", "exported-index")
	defer os.Remove(index)
	withIndex := git{dir: r.Top, env: []string{"GIT_INDEX_FILE=" + index}}
	if _, err := withIndex.run(ctx, "read-tree", "--no-sparse-checkout", commit); err != nil {
		return nil, err
	}
	entries, err := withIndex.run(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	isSparse, err := r.findSparsePaths(ctx)
	if err != nil {
		return nil, err
	}
	var paths strings.Builder
	for _, entry := range splitNames(entries) {
		const submoduleMode = "160000"
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, submoduleMode) {
			unversioned = append(unversioned, path)
		} else if !isSparse[path] {
			paths.WriteString(path + "\x00")
		}
	}
	withIndex.stdin = paths.String()
	if _, err := withIndex.run(ctx, "checkout-index", "--prefix="+filepath.ToSlash(dir)+"/", "-z", "--stdin"); err != nil {
		return nil, err
	}
	ignored, err := git{dir: r.Top}.run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return slices.Concat(unversioned, splitNames(ignored)), err
}

// findSparsePaths returns the files that a sparse checkout leaves out, whose content a partial clone would have to download.
func (r *Repo) findSparsePaths(ctx context.Context) (map[string]bool, error) {
	entries, err := git{dir: r.Top}.run(ctx, "ls-files", "-z", "-t")
	isSparse := map[string]bool{}
	for _, entry := range splitNames(entries) {
		if path, isSkipped := strings.CutPrefix(entry, "S "); isSkipped {
			_, statErr := os.Lstat(filepath.Join(r.Top, path))
			isSparse[path] = statErr != nil
		}
	}
	return isSparse, err
}
