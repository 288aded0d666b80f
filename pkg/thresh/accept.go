package thresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/accepted"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

// AcceptOptions are the options of Accept.
type AcceptOptions struct {
	Options
	// IDs are the mutants to accept. With none, and without Prune, all of the project's survivors and timeouts are.
	IDs []string
	// Reason says why they may survive. By default an entry keeps its reason, and a new one says what the tests lack.
	Reason string
	// Prune removes the entries whose mutants are killed, ignored or gone, and follows those whose code was moved or renamed.
	Prune bool
}

// AcceptedMutant is an entry of mutation-accepted.toml.
type AcceptedMutant = accepted.Entry

// Acceptance is what Accept changed.
type Acceptance struct {
	Accepted, Pruned []AcceptedMutant
	// Moved holds the entries that Prune gave a new id, because their code was moved or renamed.
	Moved []AcceptedMutant
}

// Accept records known survivors in mutation-accepted.toml, so that gates fail only on new ones.
// It evaluates the mutants first, so it needs no earlier run. It writes no report.
func Accept(ctx context.Context, o AcceptOptions) (*Acceptance, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	ids, err := parseIDs(o.IDs)
	if err != nil {
		return nil, err
	}
	p := &pick{}
	var done Acceptance
	if o.Prune {
		if done.Moved, err = s.followMovedEntries(ctx); err != nil {
			return nil, err
		}
		selectedIDs := slices.AppendSeq(slices.Clone(ids), maps.Keys(s.accepted))
		slices.Sort(selectedIDs)
		s.chooseIDs(p, slices.Compact(selectedIDs))
	} else if ids != nil {
		s.chooseIDs(p, ids)
	}
	project, err := s.openFor(ctx, p)
	if err != nil {
		return nil, err
	}
	r, err := s.evaluateMutants(ctx, project, p.request)
	if err != nil {
		return nil, err
	}
	if err := s.evaluateRevertsByID(ctx, project, r, p.scope.IDs); err != nil {
		return nil, err
	}
	if err := checkAcceptable(r, ids); err != nil {
		return nil, err
	}

	for path, m := range r.All() {
		chosen := slices.Contains(ids, m.ID) || ids == nil && !o.Prune && m.Accepted == ""
		if chosen && accepted.Acceptable(m.Status) {
			s.accepted.Add(path, m, cmp.Or(strings.TrimSpace(o.Reason), m.Accepted, getDefaultReason(m)))
			done.Accepted = append(done.Accepted, s.accepted[m.ID])
		}
	}
	r.Run.Scope = p.scope
	if o.Prune {
		done.Pruned = s.accepted.Stale(r, s.buildListedCheck(project))
		for _, entry := range done.Pruned {
			delete(s.accepted, entry.ID)
		}
	} else {
		s.warnOfStale(project, r)
	}
	return &done, s.saveAcceptance(done)
}

func checkAcceptable(r *report.Report, ids []string) error {
	if err := checkFound(r, ids); err != nil {
		return err
	}
	for _, id := range ids {
		switch _, m := r.Find(id); {
		case m.Status == report.RuntimeError:
			return fmt.Errorf("mutant %s has no trustworthy status: %s", id, m.StatusReason)
		case !accepted.Acceptable(m.Status):
			return exitcode.NewUsageError("mutant %s is %s, so there is nothing to accept", id, strings.ToLower(string(m.Status)))
		}
	}
	return r.Stats().CheckSuspicious()
}

func getDefaultReason(m *report.Mutant) string {
	if m.Status == report.Timeout {
		return "timeout: the tests hang instead of failing"
	}
	return findings.FormatReason(m)
}

func (s *session) saveAcceptance(done Acceptance) error {
	if len(done.Accepted)+len(done.Pruned)+len(done.Moved) > 0 {
		if err := s.accepted.Write(s.cfg.Root); err != nil {
			return err
		}
	}
	for _, entry := range done.Accepted {
		s.out.Printf("accepted %s\n", entry)
	}
	for _, entry := range done.Moved {
		s.out.Printf("moved to %s\n", entry)
	}
	for _, entry := range done.Pruned {
		s.out.Printf("pruned %s\n", entry)
	}
	s.out.Printf("%d accepted, %d pruned; %s holds %d\n", len(done.Accepted), len(done.Pruned), accepted.FileName, len(s.accepted))
	return s.out.Err()
}

// buildListedCheck returns a function that reports whether a whole run would list a file's mutants if it had any. A file that
// this build leaves out, such as another system's, keeps its entries.
func (s *session) buildListedCheck(project *engine.Project) func(path string) bool {
	sources := listSourcePaths(project)
	return func(path string) bool {
		_, inScope := slices.BinarySearch(sources, path)
		_, err := os.Stat(filepath.Join(s.cfg.Root, path))
		return inScope || path == "" || errors.Is(err, fs.ErrNotExist) || s.cfg.DoNotMutate.Match(path)
	}
}

func (s *session) warnOfStale(project *engine.Project, r *report.Report) {
	listed := s.buildListedCheck(project)
	whole := !r.Run.Scope.Narrowed() && r.Run.Stopped == ""
	var names []string
	for _, entry := range s.accepted.Stale(r, func(path string) bool { return whole && listed(path) }) {
		names = append(names, entry.String())
	}
	if names != nil {
		s.progress.Warn(fmt.Sprintf("%s lists %d mutant(s) that no longer survive: %s; accept --prune removes them", accepted.FileName, len(names), safetext.FormatList(names)))
	}
}
