package operator

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// Options choose the mutants to find.
type Options struct {
	Enable, Disable []string
	LoggingCalls    []string
	// Race is set under the race detector, where the trace must not read what the original does not.
	Race bool
	// KeepLines is set where tests may check line numbers, which an edit must then leave as they are.
	KeepLines bool
	// Keep filters mutants before the costly checks on them. Nil keeps all.
	Keep func(*mutant.Mutant) bool
	// Suites are the packages whose tests will run the mutants. A constant's mutant gets a switch at each use in their binaries.
	Suites []*load.Package
	Warn   func(string)
}

// Find returns the mutants of some of a package's files, in source order.
func Find(pkg *load.Typed, files []*load.File, options Options) []*mutant.Mutant {
	c := &cursor{pkg: pkg, info: pkg.Info, options: options, pureFuncs: map[*types.Func]bool{}}
	c.innerNames, c.bodyNames = collectInnerNames(pkg.Types), map[*ast.BlockStmt]map[string]bool{}
	c.constantMutants = map[*mutant.Mutant]*cursor{}
	for _, op := range All() {
		if (!op.OptIn || slices.Contains(options.Enable, op.Name)) && !slices.Contains(options.Disable, op.Name) {
			c.operators = append(c.operators, op)
		}
	}
	var all []*mutant.Mutant
	for _, file := range files {
		c.enterFile(file)
		for _, decl := range file.Syntax.Decls {
			c.walk(decl)
		}
		c.directives.warnOfUnused(options.Warn)
		slices.SortStableFunc(c.found, func(a, b *mutant.Mutant) int { return cmp.Compare(a.Start, b.Start) })
		all = append(all, c.found...)
	}
	all = c.finishConstantMutants(all)
	for _, m := range all {
		// Tests can read an embedded file's text without entering any function, and a switch would change that text.
		if m.File.IsData || slices.ContainsFunc(m.Switches, func(s mutant.Switch) bool { return s.File.IsData }) {
			m.Rebuild, m.InFunction = true, false
		}
	}
	return all
}

// A cursor is a location in a file, with all that operators need to know there.
type cursor struct {
	pkg        *load.Typed
	info       *types.Info
	options    Options
	operators  []Operator
	pureFuncs  map[*types.Func]bool
	funcDecls  map[*types.Func]*ast.FuncDecl
	innerNames map[string]bool
	// bodyNames caches the identifiers in the body of each function.
	bodyNames map[*ast.BlockStmt]map[string]bool
	// constantMutants holds a copy of the cursor at each mutant in a const declaration, for finishConstantMutants.
	constantMutants map[*mutant.Mutant]*cursor

	file *load.File
	// source is the file's text. Mutants hold substrings of it, not copies.
	source          string
	constantIndexes map[ast.Node]*constantIndex
	guardVariables  map[ast.Node][]types.Object
	uses            map[token.Pos][]token.Pos
	aliased         map[types.Object]bool
	names           *namer
	directives      directives
	made            map[madeEdit]bool
	found           []*mutant.Mutant

	// stack ends with node.
	stack    []ast.Node
	node     ast.Node
	operator string
	subject  string
	// constant is the largest constant expression around node.
	constant ast.Expr
}

func (c *cursor) enterFile(file *load.File) {
	c.file, c.found, c.made = file, nil, map[madeEdit]bool{}
	c.source, c.constantIndexes = string(file.Source), map[ast.Node]*constantIndex{}
	c.guardVariables = map[ast.Node][]types.Object{}
	c.indexUses()
	c.names = newNamer(file)
	c.directives = readDirectives(file, c.options.Warn)
}

func (c *cursor) walk(root ast.Node) {
	ast.Inspect(root, func(n ast.Node) bool {
		if n == nil {
			if c.stack[len(c.stack)-1] == c.constant {
				c.constant = nil
			}
			c.stack = c.stack[:len(c.stack)-1]
			return false
		}
		if c.isNoise(n) {
			return false
		}
		c.stack, c.node = append(c.stack, n), n
		if len(c.stack) <= 2 {
			c.enterDeclaration(n)
		}
		if e, ok := n.(ast.Expr); ok && c.constant == nil && c.getValue(e) != nil {
			c.constant = e
		}
		for _, op := range c.operators {
			c.operator = op.Name
			op.find(c)
		}
		return true
	})
}

func (c *cursor) enterDeclaration(n ast.Node) {
	if subject := outline.Name(n); subject != "" {
		c.subject = subject
		c.names.enter(subject, n)
	}
}

// getParent returns the node above the cursor's, looking through parentheses.
func (c *cursor) getParent() ast.Node { return c.findParent(c.node) }

func (c *cursor) findParent(n ast.Node) ast.Node {
	isAbove := false
	for _, ancestor := range slices.Backward(c.stack) {
		if _, isParen := ancestor.(*ast.ParenExpr); isAbove && !isParen {
			return ancestor
		}
		isAbove = isAbove || ancestor == n
	}
	return nil
}

// findEnclosingStatement returns the innermost statement around the cursor, or nil in a package-level initialiser.
func (c *cursor) findEnclosingStatement() ast.Stmt {
	for _, n := range slices.Backward(c.stack) {
		if s, ok := n.(ast.Stmt); ok {
			return s
		}
	}
	return nil
}

// findEnclosingFunction returns the innermost function around the cursor.
func (c *cursor) findEnclosingFunction() (*ast.FuncType, *types.Signature) {
	for _, n := range slices.Backward(c.stack) {
		switch f := n.(type) {
		case *ast.FuncLit:
			signature, _ := c.getType(f).(*types.Signature)
			return f.Type, signature
		case *ast.FuncDecl:
			signature, _ := c.getType(f.Name).(*types.Signature)
			return f.Type, signature
		}
	}
	return nil, nil
}

func (c *cursor) getText(n ast.Node) string { return c.getTextBetween(n.Pos(), n.End()) }

func (c *cursor) getTextBetween(from, to token.Pos) string {
	return c.source[c.file.Offset(from):c.file.Offset(to)]
}

func (c *cursor) getSpan(from, to token.Pos) mutant.Span {
	return mutant.Span{Start: c.file.Offset(from), End: c.file.Offset(to)}
}

// switchOn starts a switch that covers n.
func (c *cursor) switchOn(form mutant.Form, n ast.Node) mutant.Switch {
	return mutant.Switch{Form: form, File: c.file, Span: c.getSpan(n.Pos(), n.End())}
}
