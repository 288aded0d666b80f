//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/thresh-go/thresh/internal/postgres"
)

// subject is a module to mutate.
type subject struct {
	name string
	// write makes the module in a directory that does not exist yet.
	write func(ctx context.Context, dir string) error
	// foreign is set for code that was written to be tested elsewhere, so that some tests may fail here.
	foreign bool
}

const (
	serviceSubject = "service"
	heavySubject   = "regexp/syntax"
	sleepySubject  = "sleepy"
	smallGenerated = "generated-20"
	largeGenerated = "generated-200"
	tinyGenerated  = "generated-2"
	hugeGenerated  = "generated-400"
)

func listFastSubjects() []string {
	return []string{"encoding/csv", "text/tabwriter", "net/mail", "text/template/parse"}
}

// moduleDirs replaces the real subjects.
var moduleDirs = flag.String("dirs", "", "module `directories`, separated by commas, to use as the real subjects; give it before -subjects")

func listRealSubjects() []string {
	if *moduleDirs != "" {
		return strings.Split(*moduleDirs, ",")
	}
	return []string{"spf13/cobra", "BurntSushi/toml", "olekukonko/tablewriter"}
}

func listSubjects() (all []subject) {
	for _, name := range append(listFastSubjects(), heavySubject) {
		all = append(all, subject{name, copyStandardPackage(name), true})
	}
	for _, name := range listRealSubjects() {
		write := copyDependency("github.com/" + name)
		if *moduleDirs != "" {
			write = copyModule(name)
		}
		all = append(all, subject{name, write, true})
	}
	return append(all,
		subject{name: serviceSubject, write: copyModule("testdata/service")},
		subject{name: sleepySubject, write: generateModule(2, 40*time.Millisecond)},
		subject{name: smallGenerated, write: generateModule(20, 0)},
		subject{name: largeGenerated, write: generateModule(200, 0)},
		subject{name: tinyGenerated, write: generateModule(2, 0)},
		subject{name: hugeGenerated, write: generateModule(400, 0)},
	)
}

func findSubject(name string) subject {
	return listSubjects()[slices.IndexFunc(listSubjects(), func(s subject) bool { return s.name == name })]
}

func copyModule(source string) func(context.Context, string) error {
	return func(_ context.Context, dir string) error { return os.CopyFS(dir, os.DirFS(source)) }
}

// copyStandardPackage makes a module of one package of the installed Go.
func copyStandardPackage(path string) func(context.Context, string) error {
	return func(ctx context.Context, dir string) error {
		env, err := (&workspace{}).run(ctx, "go", "env", "GOROOT", "GOVERSION")
		if err != nil {
			return err
		}
		root, version, _ := strings.Cut(string(env.stdout), "\n")
		if err := os.CopyFS(filepath.Join(dir, path), os.DirFS(filepath.Join(root, "src", path))); err != nil {
			return err
		}
		language := regexp.MustCompile(`\d+\.\d+`).FindString(version)
		// External tests must import the copy.
		imported := regexp.MustCompile(`(?m)^(\s*|import )(\. )?"` + path + `"$`)
		return errors.Join(
			writeFiles(dir, map[string]string{"go.mod": "module subject\n\ngo " + language + "\n"}),
			rewriteTests(filepath.Join(dir, path), imported, `$1$2"subject/`+path+`"`),
		)
	}
}

// copyDependency copies a module at the version that this repository requires.
func copyDependency(module string) func(context.Context, string) error {
	return func(ctx context.Context, dir string) error {
		download, err := (&workspace{}).run(ctx, "go", "mod", "download", "-json", module)
		if err != nil {
			return err
		}
		var found struct{ Dir string }
		if err := json.Unmarshal(download.stdout, &found); err != nil {
			return err
		}
		return os.CopyFS(dir, os.DirFS(found.Dir))
	}
}

func rewriteTests(dir string, pattern *regexp.Regexp, replacement string) error {
	files, err := filepath.Glob(filepath.Join(dir, "*_test.go"))
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, os.WriteFile(file, pattern.ReplaceAll(text, []byte(replacement)), 0o644))
	}
	return err
}

// prepare writes a subject's master copy, and builds its dependencies into the warm cache.
func (b *bench) prepare(ctx context.Context, name string) (dir string, err error) {
	dir = filepath.Join(b.kept, "subjects", name)
	if b.prepared[name] {
		return dir, nil
	}
	printProgress("preparing %s", name)
	s := findSubject(name)
	if err := errors.Join(os.RemoveAll(dir), s.write(ctx, dir)); err != nil {
		return "", err
	}
	master := &workspace{dir: dir, env: listGoSettings(b.warmCache())}
	packages := "./" + getGeneratedName(0)
	if s.foreign || name == serviceSubject {
		packages = "./..."
	}
	if s.foreign {
		if err := excludeFailingTests(ctx, master); err != nil {
			return "", err
		}
	}
	// Peers build with coverage, and vet as they test. Both have dependencies of their own.
	for _, coverage := range []string{"-cover=false", "-covermode=set", "-covermode=atomic"} {
		if _, err := master.run(ctx, "go", "test", "-exec=true", coverage, packages); err != nil {
			return "", err
		}
	}
	b.prepared[name] = true
	return dir, nil
}

// excludeFailingTests renames the tests that fail without a mutant, so that no tool runs them.
func excludeFailingTests(ctx context.Context, w *workspace) error {
	for {
		result, failure := w.run(ctx, "go", "test", "-json", "./...")
		renamed := false
		for line := range bytes.Lines(result.stdout) {
			var event struct{ Action, Package, Test string }
			if json.Unmarshal(line, &event) != nil || event.Action != "fail" || event.Test == "" || strings.Contains(event.Test, "/") {
				continue
			}
			printProgress("leaving out %s of %s, which fails without a mutant", event.Test, event.Package)
			dir, err := w.run(ctx, "go", "list", "-f", "{{.Dir}}", event.Package)
			if err != nil {
				return err
			}
			declared := regexp.MustCompile(`(?m)^func (` + event.Test + `\()`)
			if err := rewriteTests(strings.TrimSpace(string(dir.stdout)), declared, "func leftOut$1"); err != nil {
				return err
			}
			renamed = true
		}
		if !renamed {
			return failure
		}
	}
}

func (b *bench) layOut(ctx context.Context, name, dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new directory", dir)
	}
	master, err := b.prepare(ctx, name)
	if err != nil {
		return err
	}
	return os.CopyFS(dir, os.DirFS(master))
}

func (b *bench) startPostgres() (err error) {
	if b.server, err = postgres.Start(); err == nil {
		b.env = b.server.Env
	}
	return err
}
