package thresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/internal/seam"
)

// TryOptions are the options of Try. They describe one edit: File, Find and Replace, or else Patch.
type TryOptions struct {
	Options
	// File is the file to edit. With Patch it is optional, and overrides the name in the patch.
	File string
	// Find is literal text that must occur once in File or, if Function is set, in that declaration of it.
	Find, Function string
	// Replace is what takes the place of Find; "" deletes it.
	Replace *string
	// Patch names a unified diff; "-" reads it from Stdin.
	Patch string
	// Stdin defaults to the process's own.
	Stdin io.Reader
	// Run is a go test -run pattern: only these tests may kill.
	Run string
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// TryResult says whether the tests detect an edit.
type TryResult struct {
	File     string   `json:"file" jsonschema:"The first edited file, relative to the project's root."`
	Line     int      `json:"line"`
	Detected bool     `json:"detected" jsonschema:"Whether the tests fail or time out with the edit."`
	Status   Status   `json:"status"`
	KilledBy []string `json:"killed_by" jsonschema:"The failing tests, as directory:name. Empty when the failure is in no test, as after a panic in init."`
	Reason   string   `json:"reason,omitempty" jsonschema:"The failure's output."`
}

// Try runs the tests on a sandboxed copy of the project with one edit in it, and fails if they pass. It writes no report.
func Try(ctx context.Context, o TryOptions) (*TryResult, error) {
	if err := o.validate(); err != nil {
		return nil, exitcode.NewUsageError("%w", err)
	}
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	located, err := s.locateEdits(ctx, o)
	if err != nil {
		return nil, exitcode.NewUsageError("%w", err)
	}
	var edits []engine.Edit
	var locations []string
	for _, edit := range located {
		edits = append(edits, engine.Edit{Path: edit.File, Text: edit.Text, Tests: o.Run})
		locations = append(locations, fmt.Sprintf("%s:%d", edit.File, edit.Line))
	}
	runTests := s.runEdits
	if len(edits) > 1 {
		runTests = s.runEditsTogether
	}
	results, err := runTests(ctx, edits)
	if err != nil {
		return nil, err
	}
	result, location := results[0], safetext.FormatList(locations)
	if err := checkEditResult("the edit at "+location, result); err != nil {
		return nil, err
	}
	tried := &TryResult{located[0].File, located[0].Line, result.Status.Detected(), result.Status, ensureArray(result.KilledBy), result.StatusReason}
	s.out.WriteEditResult(location, result.Result)
	if err := s.finishOutput(tried); err != nil || tried.Detected {
		return tried, err
	}
	return tried, exitcode.NewGateError("the tests pass with the edit at %s; add a test that fails with it", location)
}

func (o TryOptions) validate() error {
	switch {
	case o.Patch != "" && (o.Find != "" || o.Replace != nil || o.Function != ""):
		return errors.New("--patch is the whole edit, so it takes no --find, --replace or --func")
	case o.Patch == "" && (o.File == "" || o.Find == "" || o.Replace == nil):
		return errors.New(`try needs a FILE with --find TEXT and --replace TEXT ("" deletes the text), or --patch FILE`)
	}
	if _, err := regexp.Compile(o.Run); err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	return nil
}

// locateEdits returns at least one edit, and at most one for each file.
func (s *session) locateEdits(ctx context.Context, o TryOptions) ([]seam.Edit, error) {
	if o.Patch == "" {
		file, err := s.resolveFile(o.File)
		if err != nil {
			return nil, err
		}
		edit, err := seam.Replace(s.cfg.Root, file, o.Function, o.Find, *o.Replace)
		return []seam.Edit{edit}, err
	}
	patches, err := s.readPatches(o)
	if err != nil {
		return nil, fmt.Errorf("--patch %s: %w", o.Patch, err)
	}
	edits := make([]seam.Edit, len(patches))
	for i, patch := range patches {
		var file string
		if o.File != "" {
			file, err = s.resolveFile(o.File)
		} else {
			file, err = s.resolvePatchedFile(ctx, patch.Path)
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(edits, func(edit seam.Edit) bool { return edit.File == file }) {
			return nil, fmt.Errorf("the patch has several diffs for %s; pass one diff for each file", file)
		}
		if edits[i], err = patch.Apply(s.cfg.Root, file); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

func (s *session) readPatches(o TryOptions) ([]*seam.Patch, error) {
	if o.Patch == "-" {
		return seam.ReadPatches(cmp.Or[io.Reader](o.Stdin, os.Stdin))
	}
	file, err := os.Open(s.cfg.Abs(o.Patch))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return seam.ReadPatches(file)
}

// resolvePatchedFile takes a name from the top of the repository, as git writes it, or else as if it had been typed.
func (s *session) resolvePatchedFile(ctx context.Context, name string) (string, error) {
	prefix := s.findRepoPrefix(ctx)
	for _, candidate := range []string{name, strings.TrimPrefix(name, "b/")} {
		if fromRoot, isInProject := strings.CutPrefix(candidate, prefix); isInProject {
			if file, err := s.resolveFile(filepath.Join(s.cfg.Root, fromRoot)); err == nil {
				return file, nil
			}
		}
		if file, err := s.resolveFile(candidate); err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf("the patch changes %q, which is not a file of the project at %s; name the file before --patch", name, s.cfg.Root)
}
