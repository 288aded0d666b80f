package testbuild

import (
	"context"
	"errors"
	"go/ast"
	"strings"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// hashMachineCode returns a digest of a package's machine code, with text in place of file unless it is nil.
func (p *Project) hashMachineCode(ctx context.Context, file *load.File, text []byte) (code testrun.Digest, err error) {
	texts := map[string][]byte{}
	if text != nil {
		texts[p.box.BuildPath(file.Path)] = text
	}
	remove, err := p.withOverlay([]*load.Package{file.Package}, texts, func(_, overlay string) error {
		listing, err := p.tool.Assembly(ctx, overlay, file.Package.ImportPath)
		code = testrun.Hash(listing)
		return err
	})
	remove()
	return code, err
}

// FindBuildError returns the compiler's output if a file's package does not compile with text in its place.
func (p *Project) FindBuildError(ctx context.Context, file *load.File, text []byte) (string, error) {
	_, err := p.hashMachineCode(ctx, file, text)
	var failure *gotool.Failure
	if errors.As(err, &failure) && failure.BlamesSource() {
		return failure.Output, nil
	}
	return "", err
}

// FindEquivalent returns the mutants that compile to the same machine code as the original.
func (p *Project) FindEquivalent(ctx context.Context, mutants []*mutant.Mutant, concurrency int) (equivalent []*mutant.Mutant, err error) {
	originals := map[*load.Package]func() (testrun.Digest, error){}
	for _, m := range mutants {
		originals[m.File.Package] = sync.OnceValues(func() (testrun.Digest, error) { return p.hashMachineCode(ctx, m.File, nil) })
	}
	var mu sync.Mutex
	err = workerpool.ForEach(ctx, concurrency, mutants, func(ctx context.Context, m *mutant.Mutant) error {
		if !isCompiledHere(m) {
			return nil
		}
		original, err := originals[m.File.Package]()
		if err != nil {
			return err
		}
		mutated, err := p.hashMachineCode(ctx, m.File, m.Apply())
		if err == nil && mutated == original {
			mu.Lock()
			defer mu.Unlock()
			equivalent = append(equivalent, m)
		}
		return err
	})
	return equivalent, err
}

// isCompiledHere is false for constants and generic functions, which other packages may turn into code.
func isCompiledHere(m *mutant.Mutant) bool {
	pos := m.File.Token.Pos(m.Start)
	for _, decl := range m.File.Syntax.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Pos() <= pos && pos < f.End() {
			return f.Type.TypeParams == nil && (f.Recv == nil || !strings.Contains(m.File.Text(f.Recv), "["))
		}
	}
	return false
}
