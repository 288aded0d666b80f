package codediff

import (
	"cmp"
	"context"
	"go/ast"
	gotoken "go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// version holds the compared files of the base or of the head.
type version struct {
	graph  *load.Graph
	isBase bool
	files  map[string]*file
	// declarations are in path and source order.
	declarations []*declaration
	// symbols is keyed by the position of the definition, which all instances of a generic share.
	symbols map[gotoken.Pos]*symbol
}

type file struct {
	*load.File
	// tokens are sorted by offset.
	tokens []*token
}

// declaration is a top-level function, or one spec of a const, type or var declaration.
type declaration struct {
	file *file
	node ast.Node
	// parent is the enclosing declaration of a spec, and nil for a function.
	parent    *ast.GenDecl
	subject   string
	firstLine int
	// statements are in preorder. The first is the signature, or the spec.
	statements  []*statement
	definitions []definition
	counterpart *declaration
	// blockEnds holds the closing brace of each block. These are not tokens, since the depth of a statement implies them.
	blockEnds []gotoken.Pos
	// hasNestingChange is set in the head version if a statement left its block or entered an existing one.
	hasNestingChange bool
}

// statement is a simple statement, or a compound statement without its nested statements.
type statement struct {
	tokens    []*token
	parent    *statement
	depth     int
	node      ast.Node
	isMatched bool
	// isExistingBlock is set if only the header was edited: a child is at its depth of the base version.
	isExistingBlock bool
}

// token is a syntax node, or the end of one.
type token struct {
	// label is empty when symbol is set.
	label        string
	symbol       *symbol
	offset, line int
	isMatched    bool
	// origin is the matched token of the base version.
	origin *token
	// isExtracted marks a token that moved to a new function, or that only connects that function to its caller.
	isExtracted bool
}

// definition locates the token that declares a symbol.
type definition struct {
	symbol    *symbol
	statement *statement
	index     int
}

type scope int

const (
	localScope scope = iota
	// memberScope holds fields and methods.
	memberScope
	packageScope
)

// symbol is an object that the project's own code declares.
type symbol struct {
	object      types.Object
	name        string
	scope       scope
	packageDir  string
	isBase      bool
	counterpart *symbol
}

func (s *symbol) isRenamed() bool { return s.counterpart != nil && s.counterpart.name != s.name }

// getKey is equal for a base symbol and the head symbol that replaces it.
func (s *symbol) getKey() string {
	if s.isBase && s.counterpart != nil {
		s = s.counterpart
	}
	switch {
	case s.scope == packageScope:
		return s.packageDir + "." + s.name
	case s.scope == memberScope:
		return "." + s.name
	case s.isRenamed():
		// The new name may shadow another variable, whose uses then resolve to s.
		return s.name + "#" + strconv.Itoa(int(s.object.Pos()))
	}
	return s.name
}

// keyFunc decides which differences between two symbols count.
type keyFunc func(*symbol) string

func ignoreAllNames(*symbol) string { return "_" }

func ignoreLocalNames(s *symbol) string {
	if s.scope == localScope {
		return "_"
	}
	return s.getKey()
}

func formatTokens(tokens []*token, getKey keyFunc) string {
	var text strings.Builder
	for _, t := range tokens {
		if t.symbol != nil {
			text.WriteString("$" + getKey(t.symbol))
		}
		text.WriteString(t.label + "\x00")
	}
	return text.String()
}

func formatStatements(statements []*statement, getKey keyFunc) []string {
	keys := make([]string, len(statements))
	for i, s := range statements {
		keys[i] = formatTokens(s.tokens, getKey)
	}
	return keys
}

func (d *declaration) format(getKey keyFunc) string {
	return strings.Join(formatStatements(d.statements, getKey), "\n")
}

func (d *declaration) listTokens() []*token {
	var tokens []*token
	for _, s := range d.statements {
		tokens = append(tokens, s.tokens...)
	}
	return tokens
}

// getSymbol returns the first symbol that d declares. It is nil for a declaration of the blank identifier.
func (d *declaration) getSymbol() *symbol {
	for _, def := range d.definitions {
		if def.symbol.scope != localScope {
			return def.symbol
		}
	}
	return nil
}

func loadVersion(ctx context.Context, graph *load.Graph, paths []string, isBase bool) (*version, error) {
	v := &version{graph: graph, isBase: isBase, files: map[string]*file{}, symbols: map[gotoken.Pos]*symbol{}}
	isCompared := func(f *load.File) bool { return slices.Contains(paths, f.Rel) }
	packages := slices.DeleteFunc(slices.Clone(graph.Own), func(p *load.Package) bool { return !slices.ContainsFunc(p.Files, isCompared) })
	var mu sync.Mutex
	err := graph.Check(ctx, packages, func(typed *load.Typed) error {
		mu.Lock()
		defer mu.Unlock()
		for _, source := range typed.Files {
			if isCompared(source) {
				v.addFile(source, typed.Info)
			}
		}
		return nil
	})
	slices.SortStableFunc(v.declarations, func(a, b *declaration) int { return cmp.Compare(a.file.Rel, b.file.Rel) })
	return v, err
}

func (v *version) addFile(source *load.File, info *types.Info) {
	f := &file{File: source}
	v.files[source.Rel] = f
	addDeclaration := func(node ast.Node, parent *ast.GenDecl) {
		decl := &declaration{file: f, node: node, parent: parent, subject: outline.Name(node)}
		decl.firstLine = decl.getLine(node.Pos())
		(&normalizer{version: v, info: info, declaration: decl}).addStatement(node, nil)
		v.declarations = append(v.declarations, decl)
		f.tokens = append(f.tokens, decl.listTokens()...)
	}
	for _, decl := range source.Syntax.Decls {
		if group, isGroup := decl.(*ast.GenDecl); !isGroup {
			addDeclaration(decl, nil)
		} else if group.Tok != gotoken.IMPORT {
			for _, spec := range group.Specs {
				addDeclaration(spec, group)
			}
		}
	}
	slices.SortStableFunc(f.tokens, func(a, b *token) int { return cmp.Compare(a.offset, b.offset) })
}

// findSymbol returns nil for an object of the standard library or of another module.
func (v *version) findSymbol(object types.Object) *symbol {
	if object.Pkg() == nil {
		return nil
	}
	pkg := v.graph.Packages[object.Pkg().Path()]
	if pkg == nil || !pkg.Own {
		return nil
	}
	if v.symbols[object.Pos()] == nil {
		v.symbols[object.Pos()] = &symbol{object: object, name: object.Name(), scope: getScope(object), packageDir: pkg.Rel, isBase: v.isBase}
	}
	return v.symbols[object.Pos()]
}

func getScope(object types.Object) scope {
	if object.Pkg() != nil && object.Parent() == object.Pkg().Scope() {
		return packageScope
	}
	_, isMethod := object.(*types.Func)
	if variable, isVariable := object.(*types.Var); isMethod || isVariable && variable.IsField() {
		return memberScope
	}
	return localScope
}
