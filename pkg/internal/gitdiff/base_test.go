package gitdiff

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

func (c checkout) base(since string, env map[string]string) (Base, error) {
	return c.open(".").FindBase(c.Context(), since, func(name string) string { return env[name] })
}

func TestEachSourceOfABaseBeatsTheOneBefore(t *testing.T) {
	t.Parallel()
	c := newCheckout(t)
	fork := c.git("rev-parse", "HEAD")
	c.commit()
	expected := func(ref, since string, env map[string]string) {
		t.Helper()
		if actual, err := c.base(since, env); err != nil || actual != (Base{ref, fork}) {
			t.Errorf("base = %+v, %v; expected %s at %s", actual, err, ref, fork)
		}
	}
	c.git("branch", "--move", "main", "master")
	expected("master", "", nil)
	c.git("branch", "main", fork)
	expected("main", "", nil)
	c.git("update-ref", "refs/remotes/origin/main", fork)
	expected("origin/main", "", nil)
	c.git("remote", "add", "upstream", c.dir)
	c.git("update-ref", "refs/remotes/upstream/trunk", fork)
	c.git("symbolic-ref", "refs/remotes/upstream/HEAD", "refs/remotes/upstream/trunk")
	expected("upstream/HEAD", "", nil)
	c.git("update-ref", "refs/remotes/origin/release/1", fork)
	c.git("branch", "release/1", "HEAD")
	for _, variable := range listBaseVariables() {
		expected("origin/release/1", "", map[string]string{variable: "refs/heads/release/1"})
	}
	expected(fork, "", map[string]string{"CI_MERGE_REQUEST_DIFF_BASE_SHA": fork, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "unfetched"})
	expected("HEAD~1", " HEAD~1 ", map[string]string{"GITHUB_BASE_REF": "release/1"})
	expected("upstream/trunk", "trunk", nil)
}

func TestMissingBaseNamesTheRemedy(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, "a.go")
	expected := func(c checkout, since string, env map[string]string, code int, text string, shallow bool) {
		t.Helper()
		_, err := c.base(since, env)
		if exitcode.FromError(err) != code || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "git fetch --unshallow") != shallow {
			t.Errorf("since %q: error = %v (exit %d), expected %q (exit %d)", since, err, exitcode.FromError(err), text, code)
		}
	}
	for _, since := range []string{"--output=x", "main..HEAD", "^main"} {
		expected(c, since, nil, exitcode.Usage, "takes one branch", false)
	}
	expected(c, "mian", nil, exitcode.Untrusted, `no commit "mian"`, false)
	expected(c, "", map[string]string{"GITHUB_BASE_REF": "next"}, exitcode.Untrusted, `"next" (from GITHUB_BASE_REF)`, false)

	c.edit("a.go", 1)
	c.commit()
	clone := checkout{t, t.TempDir()}
	clone.git("clone", "--quiet", "--depth=1", "--no-single-branch", "--no-local", filepath.ToSlash(c.dir), ".")
	expected(clone, "origin/main", nil, exitcode.Untrusted, "HEAD and origin/main have no merge base", true)
	clone.git("fetch", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*")
	clone.expectLines(".", linesByPath{"a.go": {1}})

	c.git("branch", "--delete", "main")
	expected(c, "", nil, exitcode.Untrusted, "name one with --since", false)
}
