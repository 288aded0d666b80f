package engine

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/cmdexec"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/report"
)

// Edit is a file's whole text with a change in it, to be evaluated with no shortcut.
type Edit struct {
	// Path is slash-separated and relative to the config's directory. The file may be of any kind.
	Path string
	Text string
	// Command tests the edit. When it is empty, test_command does, or else go test over tests_dir.
	Command []string
	// Tests is a -run pattern for go test.
	Tests string
}

// EditResult is the outcome of an Edit.
type EditResult = cmdexec.Result

// Try writes each edit into a sandboxed copy and runs its command there, after checking that the
// command passes without the edit.
func (p *Project) Try(ctx context.Context, edits []Edit) (results []EditResult, err error) {
	commands := make([]cmdexec.Edit, len(edits))
	var paths []string
	for i, edit := range edits {
		commands[i] = cmdexec.Edit{
			Path: filepath.Join(p.cfg.Root, edit.Path), GetText: func() []byte { return []byte(edit.Text) },
			Command: edit.Command, BuildCommand: p.buildGoTest(path.Dir(edit.Path), buildOnlyFlag),
		}
		paths = append(paths, commands[i].Path)
		switch {
		case len(edit.Command) > 0:
		case edit.Tests != "":
			if err := p.checkNamesTests(edit.Tests); err != nil {
				return nil, err
			}
			commands[i].Command = p.buildGoTest(path.Dir(edit.Path), "-failfast", "-run="+edit.Tests)
		case len(p.cfg.TestCommand) > 0:
			commands[i].Command = p.cfg.TestCommand
		default:
			commands[i].Command = p.buildGoTest(path.Dir(edit.Path), "-failfast")
		}
	}
	err = p.withSession(paths, func(s *session) error {
		if results, err = s.commands.Run(ctx, commands); err != nil {
			return err
		}
		// A command of the user's may not say that it failed to build.
		for i, edit := range edits {
			file := p.findFile(edit.Path)
			if file == nil || results[i].Status != report.Killed || slices.Equal(commands[i].Command[:min(2, len(commands[i].Command))], []string{"go", "test"}) {
				continue
			}
			if results[i].BuildError, err = s.builder.FindBuildError(ctx, file, []byte(edit.Text)); err != nil {
				return err
			}
		}
		return nil
	})
	return results, err
}

func (p *Project) findFile(rel string) *load.File {
	for _, pkg := range p.graph.Own {
		if i := slices.IndexFunc(pkg.Files, func(f *load.File) bool { return f.Rel == rel }); i >= 0 {
			return pkg.Files[i]
		}
	}
	return nil
}

var testName = regexp.MustCompile(`(?m)^func ((Test|Example|Fuzz)[\pL\pN_]*)`)

// checkNamesTests refuses a -run pattern that matches no test, under which every edit would survive.
func (p *Project) checkNamesTests(pattern string) error {
	top, _, _ := strings.Cut(pattern, "/")
	matcher, _ := regexp.Compile(top)
	if matcher == nil {
		return nil // The slash is within brackets, and go test will check the pattern.
	}
	for _, suite := range p.suites {
		for _, file := range suite.Tests {
			if slices.ContainsFunc(testName.FindAllSubmatch(file.Source, -1), func(match [][]byte) bool { return matcher.Match(match[1]) }) {
				return nil
			}
		}
	}
	return exitcode.NewUsageError("tests = %q matches no test in tests_dir; check the name and the build tags", pattern)
}

// buildOnlyFlag makes go test run no test.
const buildOnlyFlag = "-run=^$"

// buildGoTest returns the plain command that tests an edit in the given directory.
func (p *Project) buildGoTest(dir string, flags ...string) []string {
	var packages []string
	for _, suite := range p.suites {
		packages = append(packages, "./"+suite.Rel)
	}
	hasPackage := slices.ContainsFunc(p.graph.Own, func(pkg *load.Package) bool { return pkg.Rel == dir })
	if hasPackage && (p.cfg.OwnTestsOnly || len(packages) == 0) {
		packages = []string{"./" + dir}
	}
	// Our flags come last, to win over the user's, but before -args.
	own := slices.IndexFunc(p.cfg.TestArgs, func(arg string) bool { return arg == "-args" || arg == "--args" })
	if own < 0 {
		own = len(p.cfg.TestArgs)
	}
	return slices.Concat([]string{"go", "test", "-vet=off", "-count=1"}, packages, p.cfg.TestArgs[:own], flags, p.cfg.TestArgs[own:])
}

// CoverProfile runs the tests once in the sandbox and returns their Go cover profile, with file
// names relative to the config's directory.
func (p *Project) CoverProfile(ctx context.Context) ([]byte, error) {
	if len(p.suites) == 0 {
		return []byte("mode: set\n"), nil
	}
	dirs := map[string]string{}
	for _, pkg := range p.graph.Own {
		dirs[pkg.ImportPath] = pkg.Rel
	}
	var profile []byte
	err := p.withSession(nil, func(s *session) error {
		worker, err := s.box.Worker(ctx, 1)
		if err != nil {
			return err
		}
		file := filepath.Join(worker.TempDir(), "cover.out")
		flags := []string{"-coverprofile=" + file}
		if !p.cfg.OwnTestsOnly {
			flags = append(flags, "-coverpkg="+strings.Join(p.graph.Tool.OwnModules, "/...,")+"/...")
		}
		p.observer.Phase("measuring coverage")
		_, err = s.commands.RunBaseline(ctx, p.buildGoTest("", flags...), func(*sandbox.Worker) (err error) {
			profile, err = os.ReadFile(file)
			return err
		})
		return err
	})
	var renamed []byte
	for line := range strings.Lines(string(profile)) {
		importPath, rest := path.Split(line)
		if dir, known := dirs[path.Clean(importPath)]; known {
			line = path.Join(dir, rest)
		}
		renamed = append(renamed, line...)
	}
	return renamed, err
}
