//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// function is a function or a test that can be edited.
type function struct {
	pkg, name, file string
	isTest          bool
	text            []byte
	// body is the offset just after the opening brace.
	body, lines int
}

// listFunctions lists the tests, and the functions of the packages that have tests.
func listFunctions(ctx context.Context, w *workspace) (all []function, err error) {
	listed, err := w.run(ctx, "go", "list", "-json=ImportPath,Dir,GoFiles,TestGoFiles,XTestGoFiles", "./...")
	for decoder := json.NewDecoder(bytes.NewReader(listed.stdout)); err == nil && decoder.More(); {
		var pkg struct {
			ImportPath, Dir                    string
			GoFiles, TestGoFiles, XTestGoFiles []string
		}
		err = decoder.Decode(&pkg)
		if len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) == 0 {
			continue
		}
		for _, name := range slices.Concat(pkg.GoFiles, pkg.TestGoFiles, pkg.XTestGoFiles) {
			found, fileErr := parseFunctions(pkg.ImportPath, filepath.Join(pkg.Dir, name))
			all, err = append(all, found...), errors.Join(err, fileErr)
		}
	}
	return all, err
}

func parseFunctions(pkg, file string) (found []function, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, file, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	inTests := strings.HasSuffix(file, "_test.go")
	for _, declaration := range syntax.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Body != nil && (!inTests || strings.HasPrefix(f.Name.Name, "Test")) {
			start, end := positions.Position(f.Body.Lbrace), positions.Position(f.Body.Rbrace)
			found = append(found, function{pkg, f.Name.Name, file, inTests, text, start.Offset + 1, end.Line - start.Line})
		}
	}
	return found, nil
}

// touch adds a statement that changes the function's code, moves the lines below it, and keeps the tests passing.
func (f function) touch() error {
	return os.WriteFile(f.file, slices.Concat(f.text[:f.body], []byte("\n\t_ = \"edited\";"), f.text[f.body:]), 0o644)
}

// withoutLines calls do while the function's first lines are missing from its file.
func (f function) withoutLines(count int, do func() error) error {
	rest := bytes.SplitAfterN(f.text[f.body:], []byte("\n"), count+2)
	if err := os.WriteFile(f.file, slices.Concat(f.text[:f.body], rest[0], rest[len(rest)-1]), 0o644); err != nil {
		return err
	}
	return errors.Join(do(), os.WriteFile(f.file, f.text, 0o644))
}
