package thresh

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
)

// runEdits runs the tests once for each edit of try or seams.
func (s *session) runEdits(ctx context.Context, edits []engine.Edit) ([]engine.EditResult, error) {
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	defer s.progress.Close()
	results, err := project.Try(ctx, edits)
	for i := 0; i < len(results) && err == nil; i++ {
		err = compileUntestedEdits(ctx, project, edits[i:i+1], &results[i])
	}
	return results, err
}

// runEditsTogether runs the tests once, with edits of several Go files in place.
func (s *session) runEditsTogether(ctx context.Context, edits []engine.Edit) ([]engine.EditResult, error) {
	if len(s.cfg.TestCommand) > 0 || slices.ContainsFunc(edits, func(edit engine.Edit) bool { return edit.Tests != "" || path.Ext(edit.Path) != ".go" }) {
		return nil, exitcode.NewUsageError("a patch of %d files must change only Go files, and works with neither test_command nor --run; split it by file", len(edits))
	}
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	defer s.progress.Close()
	var results []engine.EditResult
	err = withOverlay(project, edits, func(overlayPath string) error {
		overlay, err := readRelativeOverlay(s.cfg.Root, overlayPath)
		if err == nil {
			results, err = project.TryOverlays(ctx, []string{overlay})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, compileUntestedEdits(ctx, project, edits, &results[0])
}

// compileUntestedEdits sets result.BuildError if the tests passed only because none of them builds an edited package.
func compileUntestedEdits(ctx context.Context, project *engine.Project, edits []engine.Edit, result *engine.EditResult) error {
	graph, sources := project.GetGraph(), project.Sources()
	var importPaths []string
	for _, pkg := range graph.Own {
		if slices.ContainsFunc(edits, func(edit engine.Edit) bool {
			return path.Ext(edit.Path) == ".go" && path.Dir(edit.Path) == pkg.Rel && !slices.Contains(sources, engine.Source{Path: edit.Path, Tested: true})
		}) {
			importPaths = append(importPaths, pkg.ImportPath)
		}
	}
	if importPaths == nil || !result.Status.Undetected() {
		return nil
	}
	return withOverlay(project, edits, func(overlayPath string) error {
		_, err := graph.Tool.BuildTests(ctx, overlayPath, filepath.Dir(overlayPath), importPaths)
		if failure := new(gotool.Failure); errors.As(err, &failure) && failure.BlamesSource() {
			result.BuildError = failure.Output
			return nil
		}
		return err
	})
}

// withOverlay calls use with the path of an -overlay file that holds the edits, in a temporary directory.
func withOverlay(project *engine.Project, edits []engine.Edit, use func(overlayPath string) error) error {
	tempDir, err := os.MkdirTemp("", "thresh-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDir)
	graph, texts := project.GetGraph(), map[string][]byte{}
	for _, edit := range edits {
		texts[filepath.Join(graph.Root, edit.Path)] = []byte(edit.Text)
	}
	overlayPath, err := graph.Tool.WriteOverlay(tempDir, texts)
	if err != nil {
		return err
	}
	return use(overlayPath)
}

// readRelativeOverlay returns an -overlay file with its keys relative to root, so that it applies to a copy of the project.
func readRelativeOverlay(root, overlayPath string) (string, error) {
	var overlay struct{ Replace map[string]string }
	data, err := os.ReadFile(overlayPath)
	if err = errors.Join(err, json.Unmarshal(data, &overlay)); err != nil {
		return "", err
	}
	replacements := overlay.Replace
	overlay.Replace = map[string]string{}
	for file, replacement := range replacements {
		overlay.Replace[strings.TrimPrefix(file, root+string(filepath.Separator))] = replacement
	}
	data, err = json.Marshal(overlay)
	return string(data), err
}

// checkEditResult fails unless the tests ran on the edit that description names.
func checkEditResult(description string, result engine.EditResult) error {
	switch {
	case result.BuildError != "":
		return exitcode.NewUsageError("%s does not compile:\n%s", description, result.BuildError)
	case !result.Status.Undetected() && !result.Status.Detected():
		return fmt.Errorf("%s has no trustworthy result: %s", description, result.StatusReason)
	}
	return nil
}
