package thresh

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/scripts"
)

// InitOptions are the options of Init.
type InitOptions struct {
	Options
	// Mage writes Mage targets that run the thresh binary, and leave go.mod unchanged.
	Mage bool
	// Make writes thresh.mk, and a Makefile if there is none.
	Make bool
	// CI writes the jobs for "github" or "gitlab".
	CI string
}

// starterFile is a file for Init to write, unless it exists.
type starterFile struct {
	path, text string
	// ifWritten and ifKept say what is left for the user to do.
	ifWritten, ifKept string
}

// Init writes a starter config and whatever else is asked for. It overwrites nothing, and returns the paths that it wrote.
func Init(ctx context.Context, o InitOptions) ([]string, error) {
	cfg, err := config.Locate(o.getConfigFlags())
	if err != nil {
		return nil, err
	}
	if findFirstExisting(cfg.Root, "go.mod", "go.work") == "" {
		return nil, exitcode.NewUsageError("%s has no go.mod or go.work; run init in a Go module", cfg.Root)
	}
	files, err := o.listRequestedFiles(ctx, cfg.Root)
	if err != nil {
		return nil, err
	}
	s := newSession(o.Options, cfg)
	starter := starterFile{path: cmp.Or(cfg.File, filepath.Join(cfg.Root, config.FileName))}
	var firstRunPaths []string
	if !isExisting(starter.path) {
		scan, err := s.scanModule(ctx)
		if err != nil {
			return nil, err
		}
		starter.text, starter.ifWritten = scan.formatConfig(), scan.formatAdvice()
		firstRunPaths = scan.listProposedPatterns()
	}
	written, err := s.writeStarters(append([]starterFile{starter}, files...))
	if err != nil {
		return written, err
	}
	s.out.Printf("next: %s\n", strings.TrimSpace(s.getInvocation().FormatMutate(s.formatFirstPath(firstRunPaths), "")))
	return written, s.out.Err()
}

// formatFirstPath returns the first of patterns relative to the working directory, or "" if there is none.
func (s *session) formatFirstPath(patterns []string) string {
	if len(patterns) == 0 {
		return ""
	}
	return filepath.ToSlash(s.cfg.Display(filepath.Join(s.cfg.Root, patterns[0])))
}

func (s *session) writeStarters(files []starterFile) (written []string, err error) {
	for _, file := range files {
		verb, advice := "kept", file.ifKept
		if !isExisting(file.path) {
			if err := textfile.Write(file.path, []byte(file.text)); err != nil {
				return written, err
			}
			verb, advice, written = "wrote", file.ifWritten, append(written, file.path)
		}
		s.out.Printf("%s %s\n", verb, s.cfg.Display(file.path))
		for line := range strings.Lines(advice) {
			s.out.Printf("  %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
	return written, nil
}

func (o InitOptions) listRequestedFiles(ctx context.Context, root string) ([]starterFile, error) {
	var files []starterFile
	if o.Mage {
		var err error
		if files, err = listMagefiles(root); err != nil {
			return nil, err
		}
	}
	if o.Make {
		makefile := cmp.Or(findFirstExisting(root, "GNUmakefile", "makefile"), filepath.Join(root, "Makefile"))
		files = append(files,
			starterFile{path: filepath.Join(root, "thresh.mk"), text: scripts.MakeTargets},
			starterFile{path: makefile, text: "include thresh.mk\n", ifKept: "make sure that it has the line: include thresh.mk"})
	}
	if o.CI == "" {
		return files, nil
	}
	jobs, err := listCIFiles(ctx, root, o.CI)
	return append(files, jobs...), err
}

func listCIFiles(ctx context.Context, root, system string) ([]starterFile, error) {
	top, moduleDir := root, "."
	if repo, err := gitdiff.Open(ctx, root); err == nil && repo.Prefix != "" {
		top, moduleDir = repo.Top, strconv.Quote(strings.TrimSuffix(repo.Prefix, "/"))
	}
	job := func(path, template string) starterFile {
		return starterFile{
			path:      filepath.Join(top, path),
			text:      strings.Replace(template, "MODULE_DIR: .", "MODULE_DIR: "+moduleDir, 1),
			ifWritten: "replace thresh-go/thresh in it with the repository that CI should install thresh from",
		}
	}
	switch strings.ToLower(system) {
	case "github":
		return []starterFile{job(".github/workflows/mutation.yml", scripts.GitHubWorkflow)}, nil
	case "gitlab":
		const include = "include:\n  - local: .gitlab/mutation.yml\n"
		return []starterFile{
			job(".gitlab/mutation.yml", scripts.GitLabJobs),
			{path: filepath.Join(top, ".gitlab-ci.yml"), text: include, ifKept: "make sure that it has:\n" + include},
		}, nil
	}
	return nil, exitcode.NewUsageError("--ci must be github or gitlab, not %q", system)
}

// isExisting counts a dangling link too, as writing would replace it.
func isExisting(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// findFirstExisting returns the path of the first of the names that dir holds, or "".
func findFirstExisting(dir string, names ...string) string {
	for _, name := range names {
		if path := filepath.Join(dir, name); isExisting(path) {
			return path
		}
	}
	return ""
}
