// Package hotspot ranks functions by how risky they are to change.
package hotspot

import (
	"cmp"
	"go/ast"
	"go/token"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/outline"
	"github.com/thresh-go/thresh/pkg/report"
)

// Coverage counts the statements that tests ran in the functions that start between two lines of a file.
type Coverage interface {
	Share(path string, first, last int) report.Ratio
}

// Function is a function, a method, or a variable that holds function literals.
type Function struct {
	File, Name          string
	FirstLine, LastLine int
	// Complexity is cyclomatic, and includes the function literals inside.
	Complexity int
	// Coverage counts statements. When it counts none, the function is taken as not covered.
	Coverage report.Ratio
}

// CRAP is complexity² × (1 − coverage)³ + complexity.
func (f Function) CRAP() float64 {
	complexity := float64(f.Complexity)
	return complexity*complexity*math.Pow(1-f.Coverage.Percent()/100, 3) + complexity
}

// Rank lists the functions of sources, which are slash-separated paths under root, riskiest first.
func Rank(root string, sources []string, coverage Coverage) ([]Function, error) {
	var functions []Function
	for _, path := range sources {
		source, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			return nil, err
		}
		declarations, err := outline.Declarations(path, string(source))
		if err != nil {
			return nil, err
		}
		for _, d := range declarations {
			if hasStatements(d.Node) {
				first, last := d.Start.Line, d.End.Line
				functions = append(functions, Function{path, d.Name, first, last, computeComplexity(d.Node), coverage.Share(path, first, last)})
			}
		}
	}
	slices.SortStableFunc(functions, func(a, b Function) int { return cmp.Compare(b.CRAP(), a.CRAP()) })
	return functions, nil
}

func hasStatements(declaration ast.Node) bool {
	for node := range ast.Preorder(declaration) {
		if block, ok := node.(*ast.BlockStmt); ok && len(block.List) > 0 {
			return true
		}
	}
	return false
}

func computeComplexity(declaration ast.Node) int {
	paths := 1
	for node := range ast.Preorder(declaration) {
		if isBranch(node) {
			paths++
		}
	}
	return paths
}

func isBranch(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt:
		return true
	case *ast.CaseClause:
		return node.List != nil
	case *ast.CommClause:
		return node.Comm != nil
	case *ast.BinaryExpr:
		return node.Op == token.LAND || node.Op == token.LOR
	}
	return false
}
