package coverage

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

// source is a parsed Go file.
type source struct {
	path   string
	text   *report.Text
	tokens *token.File
	syntax *ast.File
	// functions holds the declared functions, and the function literals outside them.
	functions []ast.Node
	// directives holds the line directives.
	directives []*ast.Comment
}

func parseSource(root, sourcePath string) (*source, error) {
	code, err := os.ReadFile(filepath.Join(root, sourcePath))
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	base := fset.Base()
	syntax, _ := parser.ParseFile(fset, sourcePath, code, parser.ParseComments|parser.SkipObjectResolution) // Loading reports syntax errors.
	tokens := fset.File(token.Pos(base))
	tokens.SetLinesForContent(code) // The parser stops counting lines at a serious error.
	s := &source{path: sourcePath, text: report.NewText(string(code)), tokens: tokens, syntax: syntax}
	ast.Inspect(syntax, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			s.functions = append(s.functions, n)
			return false
		}
		return true
	})
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text[2:], "line ") {
				s.directives = append(s.directives, comment)
			}
		}
	}
	return s, nil
}

// listProfilePaths maps each path under which a profile may list code to the sources that hold that code.
func listProfilePaths(root string, sourcePaths []string) map[string][]string {
	owners := map[string][]string{}
	for _, sourcePath := range sourcePaths {
		paths := []string{sourcePath}
		if code, _ := os.ReadFile(filepath.Join(root, sourcePath)); bytes.Contains(code, []byte("//line ")) || bytes.Contains(code, []byte("/*line ")) {
			if s, err := parseSource(root, sourcePath); err == nil {
				for _, function := range s.functions {
					profilePath, _ := s.locate(function.Pos(), true)
					paths = append(paths, profilePath)
				}
			}
		}
		for _, profilePath := range slices.Compact(slices.Sorted(slices.Values(paths))) {
			owners[profilePath] = append(owners[profilePath], sourcePath)
		}
	}
	return owners
}

// locate returns pos as a cover profile spells it. Of a directive's file name, the profile keeps only the base name.
func (s *source) locate(pos token.Pos, followsDirectives bool) (profilePath string, at point) {
	position := s.tokens.PositionFor(pos, followsDirectives)
	return path.Join(path.Dir(s.path), filepath.Base(position.Filename)), point{position.Line, max(position.Column, 1)}
}

// findStatement returns the innermost statement around pos that is more than a clause or a part of a header. It is nil
// outside functions, and in a declaration with a //line directive inside, whose blocks are not ranges of lines.
func (s *source) findStatement(pos token.Pos) (statement ast.Stmt) {
	for _, decl := range s.syntax.Decls {
		if pos < decl.Pos() || decl.End() <= pos || len(s.listDirectivesIn(decl)) > 0 {
			continue
		}
		ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
			if pos < n.Pos() || n.End() <= pos {
				return false
			}
			switch n := n.(type) {
			case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			case ast.Stmt:
				if !isHeaderPart(n, stack[len(stack)-1]) {
					statement = n
				}
			}
			return true
		})
	}
	return statement
}

func isHeaderPart(s ast.Stmt, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt:
		return false
	case *ast.CommClause:
		return parent.Comm == s
	case *ast.IfStmt:
		return parent.Else != s
	}
	return true
}

func (s *source) listDirectivesIn(node ast.Node) (directives []*ast.Comment) {
	for _, directive := range s.directives {
		if node.Pos() < directive.Pos() && directive.Pos() < node.End() {
			directives = append(directives, directive)
		}
	}
	return directives
}

// extent is a range of code without a line directive, as a cover profile spells it. Its end is inclusive.
type extent struct{ start, end point }

// hasStartOf compares only lines for a block without columns.
func (e extent) hasStartOf(b block) bool {
	if b.start.column == 0 {
		return e.start.line <= b.start.line && b.start.line <= e.end.line
	}
	return !b.start.isBefore(e.start) && !e.end.isBefore(b.start)
}

// listExtents splits a function at its line directives.
func (s *source) listExtents(function ast.Node) (extents []extent) {
	start := function.Pos()
	addExtent := func(end token.Pos) {
		_, startPoint := s.locate(start, true)
		_, endPoint := s.locate(end, true)
		extents = append(extents, extent{startPoint, endPoint})
	}
	for _, directive := range s.listDirectivesIn(function) {
		addExtent(directive.Pos())
		// A //line directive takes effect on the next line.
		if start = directive.End(); strings.HasPrefix(directive.Text, "//") {
			start = s.tokens.LineStart(min(s.tokens.PositionFor(start, false).Line+1, s.tokens.LineCount()))
		}
	}
	addExtent(function.End() - 1)
	return extents
}
