package thresh

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/terminal"

	"github.com/thresh-go/thresh/pkg/internal/accepted"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/report"
)

// session is what one command works with. Its Options have their defaults filled in.
type session struct {
	Options
	// cfg is the config with the command's flags applied, and asWritten the same without them.
	cfg       *config.Config
	asWritten config.Config
	accepted  accepted.List
	out       *terminal.Terminal
	progress  *terminal.Progress
	// printsJSON is set by selectOutput.
	printsJSON bool
	// reportsByPath caches the reports that iterateLastReports has read.
	reportsByPath map[string]*report.Report
}

func (o Options) getConfigFlags() config.Flags {
	return config.Flags{Cwd: o.Cwd, File: o.Config, Out: o.Out}
}

// beginSession loads the config and the accepted survivors.
func beginSession(o Options) (*session, error) {
	cfg, err := config.Load(o.getConfigFlags())
	if err != nil {
		return nil, err
	}
	s := newSession(o, cfg)
	s.accepted, err = accepted.Read(cfg.Root)
	return s, err
}

func newSession(o Options, cfg *config.Config) *session {
	o.Stdout = cmp.Or[io.Writer](o.Stdout, os.Stdout)
	o.Stderr = cmp.Or[io.Writer](o.Stderr, os.Stderr)
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	s := &session{Options: o, cfg: cfg, asWritten: *cfg, out: terminal.New(o.Stdout, o.Getenv), progress: terminal.NewProgress(o.Stderr, o.Getenv)}
	s.reportsByPath = map[string]*report.Report{}
	for _, warning := range cfg.Warnings {
		s.progress.Warn(warning)
	}
	return s
}

// openProject lists the project's packages.
func (s *session) openProject(ctx context.Context) (*engine.Project, error) {
	return engine.Open(ctx, s.cfg, s.progress)
}

// evaluateMutants is Project.Evaluate, with the report completed and the progress bar gone.
func (s *session) evaluateMutants(ctx context.Context, project *engine.Project, request engine.Request) (*report.Report, error) {
	finishFingerprints := s.beginFingerprints(project)
	r, err := project.Evaluate(ctx, request)
	s.progress.Close()
	if r != nil {
		r.Thresholds = report.Thresholds{High: s.cfg.Thresholds.High, Low: s.cfg.Thresholds.Low}
		r.Run.Fingerprints = finishFingerprints()
		s.accepted.Mark(r)
		if err != nil {
			r.Run.Stopped = err.Error()
		}
	}
	return r, err
}

func (s *session) getInvocation() findings.Invocation {
	return findings.Invocation{Launcher: s.Launcher, Cwd: s.Cwd, Config: s.Config, Out: s.Out}
}

// findRepoPrefix leads from the top of the git checkout to the project. Outside a checkout it is empty.
func (s *session) findRepoPrefix(ctx context.Context) string {
	if repo, err := gitdiff.Open(ctx, s.cfg.Root); err == nil {
		return repo.Prefix
	}
	return ""
}
