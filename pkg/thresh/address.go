package thresh

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/symbol"
	"github.com/thresh-go/thresh/pkg/report"
)

// resolveFile returns the slash-separated path, from the project's root, of an existing file. A relative name
// starts at the working directory, or else at the root, as the names that thresh prints do.
func (s *session) resolveFile(typed string) (string, error) {
	name := filepath.FromSlash(strings.ReplaceAll(typed, `\`, "/"))
	path, err := filepath.EvalSymlinks(s.cfg.Abs(name))
	if err != nil && !filepath.IsAbs(name) {
		path, err = filepath.EvalSymlinks(filepath.Join(s.cfg.Root, name))
	}
	if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return "", exitcode.NewUsageError("%q is not a file in %s", typed, s.cfg.Dir)
	}
	relative, err := filepath.Rel(s.cfg.Root, path)
	if err != nil || !filepath.IsLocal(relative) {
		return "", exitcode.NewUsageError("%q is outside the project at %s", typed, s.cfg.Root)
	}
	return filepath.ToSlash(relative), nil
}

// chooseFunctions narrows p to the declarations that --func names. The report's scope records their files and lines.
func (s *session) chooseFunctions(project *engine.Project, p *pick, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var files, lineRanges []string
	subjects := map[string][]string{}
	for _, name := range names {
		symbols, err := symbol.Find(s.cfg.Root, listSourcePaths(project), name)
		if err != nil {
			return err
		}
		for _, found := range symbols {
			if subjects[found.File] == nil {
				files = append(files, found.File)
			}
			subjects[found.File] = append(subjects[found.File], found.Name)
			lineRanges = append(lineRanges, fmt.Sprintf("%d-%d", found.FirstLine, found.LastLine))
		}
	}
	p.scope.Paths = files
	if p.scope.Lines == "" {
		p.scope.Lines = strings.Join(lineRanges, ",")
	}
	p.filterFiles(func(path string) bool { return subjects[path] != nil })
	p.filterMutants(func(path string, m *report.Mutant) bool { return slices.Contains(subjects[path], m.Subject) })
	return nil
}
