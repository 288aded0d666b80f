package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func readRepoFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func findMatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func listFlagNames(flags *pflag.FlagSet) (names []string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return names
}

func expectSameSet(t *testing.T, what string, actual, expected []string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(actual)), slices.Sorted(slices.Values(expected))) {
		t.Errorf("%s:\nactual   %q\nexpected %q", what, actual, expected)
	}
}

func formatTarget(command *cobra.Command, separator string) string {
	if name := command.Name(); name == "mutate" || name == "floor" {
		return name
	}
	return "mutation" + separator + command.Name()
}

func TestTheManualListsEveryCommandAndFlag(t *testing.T) {
	manual, root := readRepoFile(t, "docs/commands.md"), newRoot()
	documentedFlags := func(heading string) []string {
		_, section, _ := strings.Cut(manual, "\n## "+heading+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		return findMatches("^\\| `--([a-z-]+)", section)
	}
	expectSameSet(t, "common flags", documentedFlags("Every command"), listFlagNames(root.PersistentFlags()))
	var rows []string
	for _, command := range root.Commands() {
		rows = append(rows, "`"+command.Use+"` | `"+formatTarget(command, ":")+"` | `"+formatTarget(command, "-")+"`")
		expectSameSet(t, "flags of "+command.Name(), documentedFlags(command.Name()), listFlagNames(command.Flags()))
		if command.Example == "" {
			t.Errorf("%s has no example in its help", command.Name())
		}
	}
	expectSameSet(t, "commands", findMatches("^\\| (`[^`]+` \\| `[^`]+` \\| `[^`]+`) \\|", manual), rows)
}

// readMageParameters returns the lower-cased name and the type of each parameter, by target.
func readMageParameters(t *testing.T, paths ...string) map[string][]string {
	t.Helper()
	targets := map[string][]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Name.IsExported() {
				name := strings.ToLower(function.Name.Name)
				for _, field := range function.Type.Params.List {
					for _, parameter := range field.Names {
						targets[name] = append(targets[name], strings.ToLower(parameter.Name)+" "+types.ExprString(field.Type))
					}
				}
			}
		}
	}
	return targets
}

func TestMageAndMakeOfferWhatTheCLIDoes(t *testing.T) {
	root := newRoot()
	paths, _ := filepath.Glob("../../pkg/targets/*.go")
	imported := readMageParameters(t, paths...)
	generated := readMageParameters(t, "../../scripts/mage/thresh.go", "../../scripts/mage/mutation/targets.go")
	makeTargets := strings.Fields(findMatches(`addprefix mutation-,(.*)\)`, readRepoFile(t, "scripts/thresh.mk"))[0])
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
		expectSameSet(t, "parameters of pkg/targets for "+command.Name(), imported[command.Name()], generated[command.Name()])
	}
	expectSameSet(t, "Make targets", append(makeTargets, "mutate", "floor"), names)
}
