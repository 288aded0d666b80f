// Package symbol resolves the names that users type for declarations, such as Reader.Read.
package symbol

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// Symbol is a top-level declaration.
type Symbol struct {
	// File is slash-separated and relative to the project's root.
	File string
	// Name is the subject of the declaration's mutants: "Parse", "Reader.Read".
	Name                string
	FirstLine, LastLine int
	packageName         string
}

// Stack traces and profiles spell a method as (*List[...]).Push.
var decoration = regexp.MustCompile(`\[.*\]|[(*)\s]`)

// Normalize spells a typed name as the subjects of mutants are spelled.
func Normalize(name string) string { return decoration.ReplaceAllString(name, "") }

// Find returns the declarations that a typed name denotes in files, which are slash-separated paths under root.
// The name may have its package in front. A method needs no receiver when it is the only one with its name.
func Find(root string, files []string, typed string) ([]Symbol, error) {
	name := Normalize(typed)
	identifier := name[strings.LastIndexByte(name, '.')+1:]
	candidates, err := listSymbols(root, files, identifier)
	if err != nil {
		return nil, err
	}
	if found := filterSymbols(candidates, func(s Symbol) bool { return s.isNamed(name) }); len(found) > 0 {
		return found, nil
	}
	methods := filterSymbols(candidates, func(s Symbol) bool { return strings.HasSuffix(s.Name, "."+name) })
	switch names := listNames(methods); {
	case len(names) == 1:
		return methods, nil
	case len(names) > 1:
		return nil, exitcode.NewUsageError("--func %q is ambiguous; name one of %s", typed, strings.Join(names, ", "))
	}
	all, err := listSymbols(root, files, "")
	if err != nil {
		return nil, err
	}
	return nil, exitcode.NewUsageError("--func %q names no function in scope (pass its PATH if paths_to_mutate leaves it out)%s", typed, config.Suggest(name, listNames(all)))
}

func (s Symbol) isNamed(name string) bool {
	qualifier, isQualified := strings.CutSuffix(name, "."+s.Name)
	if !isQualified {
		return name == s.Name
	}
	// The qualifier is the package's name, the end of its directory, or its import path.
	directory := "/" + path.Dir(s.File)
	return qualifier == s.packageName || strings.HasSuffix(directory, "/"+strings.TrimPrefix(qualifier, "./")) ||
		strings.HasSuffix(qualifier, directory) || directory == "/." && path.Base(qualifier) == s.packageName
}

// listSymbols parses only the files that contain the identifier.
func listSymbols(root string, files []string, identifier string) ([]Symbol, error) {
	var symbols []Symbol
	for _, file := range files {
		source, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(source, []byte(identifier)) {
			continue
		}
		declarations, err := outline.Declarations(file, string(source))
		if err != nil {
			return nil, err
		}
		header, err := parser.ParseFile(token.NewFileSet(), file, source, parser.PackageClauseOnly)
		if err != nil {
			return nil, err
		}
		for _, d := range declarations {
			if _, isType := d.Node.(*ast.TypeSpec); !isType {
				symbols = append(symbols, Symbol{file, d.Name, d.Start.Line, d.End.Line, header.Name.Name})
			}
		}
	}
	return symbols, nil
}

func filterSymbols(symbols []Symbol, keep func(Symbol) bool) []Symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(s Symbol) bool { return !keep(s) })
}

func listNames(symbols []Symbol) []string {
	names := make([]string, len(symbols))
	for i, s := range symbols {
		names[i] = s.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}
