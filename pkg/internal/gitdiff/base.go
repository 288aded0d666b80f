package gitdiff

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// listBaseVariables returns the variables that name a pull request's base. GitLab's commit ids come before its branch name,
// since its runners do not fetch that branch.
func listBaseVariables() []string {
	return []string{
		"GITHUB_BASE_REF",
		"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
		"BITBUCKET_PR_DESTINATION_BRANCH",
		"BUILDKITE_PULL_REQUEST_BASE_BRANCH",
		"SYSTEM_PULLREQUEST_TARGETBRANCH", // Azure Pipelines
		"CHANGE_TARGET",                   // Jenkins
	}
}

// Base is what a branch is compared with.
type Base struct {
	// Ref is the name that was given or chosen, such as "origin/main".
	Ref string
	// Commit is the id of the merge base of Ref and HEAD.
	Commit string
}

// FindBase finds the merge base of HEAD and since. When since is empty, it takes the pull request's
// base from the CI's variables, else the remote's default branch, else main or master.
func (r *Repo) FindBase(ctx context.Context, since string, getenv func(string) string) (Base, error) {
	candidates, missing, err := r.listCandidates(ctx, strings.TrimSpace(since), getenv)
	if err != nil {
		return Base{}, err
	}
	for _, ref := range candidates {
		if tip, err := r.readLine(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}"); err == nil {
			return r.findMergeBase(ctx, shortenRef(ref), tip)
		}
	}
	return Base{}, r.addShallowHint(ctx, missing)
}

// listCandidates lists the refs to try in order, and what to say when none exists. A base that was
// named never gives way to a guess, which could hide changed lines.
func (r *Repo) listCandidates(ctx context.Context, since string, getenv func(string) string) (refs []string, missing string, err error) {
	if strings.HasPrefix(since, "-") || strings.HasPrefix(since, "^") || strings.Contains(since, "..") {
		return nil, "", exitcode.NewUsageError("--since takes one branch, tag or commit, such as origin/main, not %q", since)
	}
	remotes, err := r.listRemotes(ctx)
	if err != nil {
		return nil, "", err
	}
	onRemotes := func(branch string) (refs []string) {
		for _, remote := range remotes {
			refs = append(refs, "refs/remotes/"+remote+"/"+branch)
		}
		return refs
	}
	if since != "" {
		return append([]string{since}, onRemotes(since)...),
			fmt.Sprintf("git knows no commit %q; check the name, or fetch it", since), nil
	}
	for _, variable := range listBaseVariables() {
		if branch := strings.TrimPrefix(strings.TrimSpace(getenv(variable)), "refs/heads/"); branch != "" {
			return append(onRemotes(branch), branch),
				fmt.Sprintf("the pull request's base %q (from %s) is not in this clone; fetch it, or name another with --since", branch, variable), nil
		}
	}
	refs = onRemotes("HEAD")
	for _, branch := range []string{"main", "master"} {
		refs = append(append(refs, onRemotes(branch)...), "refs/heads/"+branch)
	}
	return refs, "found no base to compare with: no remote has a default branch, and there is no main or master; name one with --since", nil
}

// listRemotes lists origin first. It is listed even when it is not configured, as some CI checkouts have only its refs.
func (r *Repo) listRemotes(ctx context.Context) ([]string, error) {
	out, err := r.readLine(ctx, "remote")
	return append([]string{"origin"}, strings.Fields(out)...), err
}

func (r *Repo) findMergeBase(ctx context.Context, ref, tip string) (Base, error) {
	commit, err := r.readLine(ctx, "merge-base", tip, "HEAD")
	if err != nil {
		return Base{}, r.addShallowHint(ctx, fmt.Sprintf("HEAD and %s have no merge base: %v", ref, err))
	}
	return Base{Ref: ref, Commit: commit}, nil
}

// addShallowHint adds the remedy for a shallow clone, the usual reason why a base is missing.
func (r *Repo) addShallowHint(ctx context.Context, problem string) error {
	shallow, err := r.readLine(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return err
	}
	if shallow == "true" {
		problem += `. This clone is shallow: run git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*"` +
			", or check out with fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)"
	}
	return errors.New(problem)
}

func shortenRef(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), "refs/heads/")
}
