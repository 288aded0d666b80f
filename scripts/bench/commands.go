//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// command is one use of thresh, as typed for the CLI and for Mage.
type command struct {
	title, cliArgs, mageArgs string
	env                      []string
}

// listCommands begins with merge, which writes the report that floor and show read. No format has a command of its
// own: merge writes them all with the code that ends mutate.
func listCommands(input commandInput) []command {
	merge, mageMerge := "merge "+strings.Join(input.shardDirs, " "), "mutation:merge "+strings.Join(input.shardDirs, ",")
	return []command{
		{"merge, with every report file", merge, mageMerge, nil},
		{"merge --json, with annotations and step summary", merge + " --json", mageMerge + " -json", []string{"GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY=" + os.DevNull}},
		{"floor", "floor", "floor", []string{"MUTATION_FLOOR=50"}},
		{"show ID", "show " + input.site.ID, "mutation:show " + input.site.ID, nil},
		{"show FILE:LINE", "show " + input.site.formatLocation(), "mutation:show " + input.site.formatLocation(), nil},
		{"scan", "scan", "mutation:scan", nil},
		{"scan --json", "scan --json", "mutation:scan -json", nil},
		{"survivors", "survivors --advisory --since=HEAD~", "mutation:survivors -advisory -since=HEAD~", nil},
	}
}

// measureCommands uses the user's build cache, as these commands are typed in a project that has been built.
// Mage runs this repository's magefile, which imports pkg/targets.
func (b *bench) measureCommands(ctx context.Context, subjects []string) error {
	t := table{{"Command", "Mutants", "CLI", "CLI, CPU", "Mage", "Mage, CPU"}}
	defer b.print(&t)
	for _, subject := range subjects {
		printProgress("commands on %s", subject)
		dir := filepath.Join(b.temp, "commands", subject)
		input, err := b.prepareCommandInput(ctx, subject, dir)
		if err != nil {
			return err
		}
		for _, c := range listCommands(input) {
			cells := []string{c.title, strconv.Itoa(input.mutantCount)}
			for _, words := range [][]string{
				slices.Concat([]string{b.thresh}, strings.Fields(c.cliArgs), []string{"--cwd=" + dir}),
				slices.Concat([]string{"go", "tool", "mage"}, strings.Fields(c.mageArgs), []string{"-cwd=" + dir}),
			} {
				// The state directory holds the result cache, which would answer for the second run of survivors.
				if err := os.RemoveAll(filepath.Join(dir, ".thresh")); err != nil {
					return err
				}
				result, err := (&workspace{dir: ".", env: c.env}).run(ctx, words...)
				if err != nil {
					return err
				}
				cells = append(cells, formatSeconds(result.wall), formatSeconds(result.cpu))
			}
			t.add(cells...)
		}
	}
	return nil
}

// commandInput is a checkout whose last commit is a small edit, with the shards of a seeded run.
type commandInput struct {
	shardDirs   []string
	mutantCount int
	// site is the last mutant.
	site site
}

func (b *bench) prepareCommandInput(ctx context.Context, subject, dir string) (commandInput, error) {
	const editedLineCount = 4
	w := &workspace{dir: dir}
	if err := errors.Join(findSubject(subject).write(ctx, dir), writeFiles(dir, map[string]string{"mutation.toml": ""})); err != nil {
		return commandInput{}, err
	}
	functions, err := listFunctions(ctx, w)
	if err != nil {
		return commandInput{}, err
	}
	functions = slices.DeleteFunc(functions, func(f function) bool { return f.isTest })
	commit := func() error { return w.commit(ctx) }
	if err := errors.Join(functions[len(functions)-1].withoutLines(editedLineCount, commit), commit()); err != nil {
		return commandInput{}, err
	}
	// This run fills the build cache, and its report has the fingerprints that floor and show check.
	gate, err := w.run(ctx, b.thresh, "survivors", "--advisory", "--since=HEAD~")
	if err != nil {
		return commandInput{}, err
	}
	if bytes.Contains(gate.stdout, []byte(`"skipped"`)) {
		return commandInput{}, fmt.Errorf("the gate evaluated nothing: %s", gate.stdout)
	}
	// The first run of a magefile compiles it.
	if _, err := (&workspace{dir: "."}).run(ctx, "go", "tool", "mage", "mutation:scan", "-paths="+getGeneratedName(0), "-cwd="+dir); err != nil {
		return commandInput{}, err
	}
	return b.writeSeededShards(ctx, w)
}
