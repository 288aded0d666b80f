package thresh

import (
	"context"
	"errors"

	"github.com/thresh-go/thresh/pkg/internal/branch"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/internal/manifest"
	"github.com/thresh-go/thresh/pkg/report"
)

// compareSince compares the checkout with the merge base of since, and returns the ref that it used. head may be nil.
func (s *session) compareSince(ctx context.Context, since string, head *engine.Project) (*branch.Comparison, string, error) {
	repo, err := gitdiff.Open(ctx, s.cfg.Root)
	if err != nil {
		return nil, "", err
	}
	base, err := repo.FindBase(ctx, since, s.Getenv)
	if err != nil {
		return nil, "", err
	}
	comparison, err := branch.Compare(ctx, branch.Options{Config: s.cfg, Observer: s.progress, Repo: repo, Commit: base.Commit, Head: head})
	return comparison, base.Ref, err
}

func (s *session) closeComparison(comparison *branch.Comparison) {
	if err := comparison.Close(); err != nil {
		s.progress.Warn("removing the copy of the base version: " + err.Error())
	}
}

// chooseSince narrows a pick to the code changed since the merge base with a ref.
func (s *session) chooseSince(ctx context.Context, project *engine.Project, p *pick, since string) error {
	comparison, _, err := s.compareSince(ctx, since, project)
	if err != nil {
		return err
	}
	defer s.closeComparison(comparison)
	files, _, err := comparison.ListChangedCode()
	files = files.SelectEdited()
	p.scope.Since = since
	p.filterFiles(files.HasFile)
	p.filterMutants(files.HasMutant)
	return err
}

// chooseSinceLastRun narrows a pick to the declarations that differ from the stored manifest.
func (s *session) chooseSinceLastRun(p *pick, now manifest.Manifest) error {
	earlier, err := manifest.Read(s.cfg.StateDir())
	if errors.Is(err, manifest.ErrUnusable) {
		s.progress.Warn(err.Error() + ", so every declaration counts as changed; --update-manifest writes one")
	} else if err != nil {
		return err
	}
	changed := now.ChangedSince(earlier)
	p.scope.SinceLastRun = true
	p.filterFiles(func(path string) bool { return changed[path] != nil })
	p.filterMutants(func(path string, m *report.Mutant) bool { return changed[path][m.Subject] != "" })
	return nil
}

func (s *session) writeManifest(m manifest.Manifest) error {
	if err := s.cfg.MakeStateDir(); err != nil {
		return err
	}
	return m.Write(s.cfg.StateDir())
}

func (s *session) updateManifest(m manifest.Manifest) error {
	if err := s.writeManifest(m); err != nil {
		return err
	}
	s.out.Printf("recorded the declarations of %d file(s); --since-last-run starts from here\n", len(m))
	return s.out.Err()
}

// cleanPass reports whether a run may advance the manifest: it evaluated the whole project, and left nothing to fix.
func cleanPass(r *report.Report) bool {
	stats := r.Stats()
	return !r.Run.Scope.Narrowed() && stats.Interrupted == 0 && stats.Suspicious == 0 && checkRun(r, true) == nil
}

func listSourcePaths(project *engine.Project) []string {
	var paths []string
	for _, source := range project.Sources() {
		paths = append(paths, source.Path)
	}
	return paths
}
