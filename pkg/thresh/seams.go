package thresh

import (
	"context"
	"errors"
	"fmt"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/internal/seam"
	"github.com/thresh-go/thresh/pkg/report"
)

// SeamsOptions are the options of Seams.
type SeamsOptions struct {
	Options
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// SeamVerdict is the result of one [[seam.mutation]].
type SeamVerdict struct {
	Seam     string   `json:"seam"`
	ID       string   `json:"id"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Status   Status   `json:"status"`
	Allow    string   `json:"allow,omitempty" jsonschema:"The config's reason why the mutant may survive."`
	KilledBy []string `json:"killed_by,omitempty"`
}

type seamsJSON struct {
	Passed  bool          `json:"passed" jsonschema:"Whether every mutant is detected or carries allow."`
	Mutants []SeamVerdict `json:"mutants"`
}

// Seams evaluates the find/replace mutants written in the config. The tests must detect all that do not carry allow.
func Seams(ctx context.Context, o SeamsOptions) ([]SeamVerdict, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	mutants, err := seam.Locate(s.cfg.Root, s.cfg.Seams)
	if err != nil {
		return nil, err
	}
	if len(mutants) == 0 {
		s.progress.Warn("seams skipped: there is no [[seam]] in " + config.FileName)
		return nil, s.concludeSeams(nil)
	}
	edits := make([]engine.Edit, len(mutants))
	for i, m := range mutants {
		edits[i] = engine.Edit{Path: m.File, Text: m.Text, Command: m.Seam.Command, Tests: m.Seam.Tests}
	}
	editResults, err := s.runEdits(ctx, edits)
	if err != nil {
		return nil, err
	}
	results, problems := make([]SeamVerdict, len(mutants)), make([]error, len(mutants))
	for i, m := range mutants {
		results[i] = SeamVerdict{m.Seam.Name, m.ID, m.File, m.Line, editResults[i].Status, m.Allow, editResults[i].KilledBy}
		problems[i] = checkEditResult(fmt.Sprintf("seam %q, mutation %q", m.Seam.Name, m.ID), editResults[i])
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return results, s.concludeSeams(results)
}

func (s *session) concludeSeams(results []SeamVerdict) error {
	killed := report.Ratio{Whole: len(results)}
	var failing []string
	for _, result := range results {
		switch {
		case result.Status.Detected():
			killed.Part++
			s.out.Printf("killed %s %s\n", result.Seam, result.ID)
			if result.Allow != "" {
				s.progress.Warn(fmt.Sprintf("seam %q, mutation %q is killed; remove its allow, so that it stays that way", result.Seam, result.ID))
			}
		case result.Allow != "":
			s.out.Printf("SURVIVED %s %s (allowed: %s)\n", result.Seam, result.ID, result.Allow)
		default:
			s.out.Printf("SURVIVED %s %s\n", result.Seam, result.ID)
			failing = append(failing, fmt.Sprintf("%s at %s:%d", result.ID, result.File, result.Line))
		}
	}
	s.out.Printf("[mutation] seam harness: %d mutant(s), %d killed, %d survived (%s mutation score)\n", killed.Whole, killed.Part, killed.Whole-killed.Part, killed)
	if err := s.finishOutput(seamsJSON{failing == nil, ensureArray(results)}); err != nil || failing == nil {
		return err
	}
	return exitcode.NewGateError("%d seam mutant(s) survived: %s; add a test that fails with each", len(failing), safetext.FormatList(failing))
}
