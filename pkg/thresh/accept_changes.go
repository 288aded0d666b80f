package thresh

import (
	"context"
	"maps"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/accepted"
	"github.com/thresh-go/thresh/pkg/internal/branch"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/report"
)

// followMovedEntries gives a new id to each accepted entry whose code was moved or renamed, and returns those entries.
func (s *session) followMovedEntries(ctx context.Context) (moved []AcceptedMutant, err error) {
	repo, repoErr := gitdiff.Open(ctx, s.cfg.Root)
	if repoErr != nil || len(s.accepted) == 0 {
		return nil, context.Cause(ctx) // Outside a repository there is no earlier version.
	}
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	missing := maps.Clone(s.accepted)
	listed, err := project.Scan(ctx, engine.Request{Keep: func(_ string, m *report.Mutant) bool { return s.accepted[m.ID].ID != "" }})
	if err != nil {
		return nil, err
	}
	for _, m := range listed.All() {
		delete(missing, m.ID)
	}
	for _, commit := range s.listAcceptanceCommits(ctx, repo) {
		if len(missing) == 0 {
			break
		}
		comparison, err := branch.Compare(ctx, branch.Options{Config: s.cfg, Observer: s.progress, Repo: repo, Commit: commit, Head: project})
		if err != nil {
			return nil, err
		}
		mapped, err := comparison.MapMutants(ctx, func(id string) bool { return missing[id].ID != "" })
		s.closeComparison(comparison)
		if err != nil {
			return nil, err
		}
		for _, oldID := range slices.Sorted(maps.Keys(mapped)) {
			m := mapped[oldID]
			s.accepted.Move(oldID, m.Path, m.Mutant)
			delete(missing, oldID)
			moved = append(moved, s.accepted[m.ID])
		}
	}
	return moved, nil
}

// listAcceptanceCommits returns the commits in which an id may last have been valid: HEAD, the last commit
// that changed the list, and the merge base. Any of them may be missing, as in a repository without commits.
func (s *session) listAcceptanceCommits(ctx context.Context, repo *gitdiff.Repo) (commits []string) {
	head, _ := repo.FindBase(ctx, "HEAD", s.Getenv)
	lastWrite, _ := repo.FindLastCommit(ctx, accepted.FileName)
	base, _ := repo.FindBase(ctx, s.getLastGateRef(), s.Getenv)
	for _, commit := range []string{head.Commit, lastWrite, base.Commit} {
		if commit != "" && !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	return commits
}

// getLastGateRef returns the --since ref of the last narrowed run, or "" for the default base.
func (s *session) getLastGateRef() string {
	for r := range s.iterateLastReports {
		if r.Run.Scope.Since != "" {
			return r.Run.Scope.Since
		}
	}
	return ""
}

// evaluateRevertsByID adds to r the reverts whose ids are among ids. They exist only relative to a base, so no scan lists them.
func (s *session) evaluateRevertsByID(ctx context.Context, project *engine.Project, r *report.Report, ids []string) error {
	mutantsByID := r.IndexByID()
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		entry, isAccepted := s.accepted[id]
		return mutantsByID[id] != nil || isAccepted && entry.Kind != report.RevertOperator
	})
	if len(ids) == 0 {
		return nil
	}
	comparison, _, err := s.compareSince(ctx, s.getLastGateRef(), project)
	if err != nil {
		// Without a base, an accepted revert must not be pruned as gone. An unknown id is reported by the caller.
		if slices.ContainsFunc(ids, func(id string) bool { return s.accepted[id].ID != "" }) {
			return err
		}
		return context.Cause(ctx)
	}
	defer s.closeComparison(comparison)
	err = comparison.EvaluateReverts(ctx, r, func(id string) bool { return slices.Contains(ids, id) })
	s.progress.Close()
	s.accepted.Mark(r)
	return err
}
