package operator

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

func (c *cursor) isInConstDecl() bool { return slices.ContainsFunc(c.stack, isConstDecl) }

func isConstDecl(n ast.Node) bool {
	decl, ok := n.(*ast.GenDecl)
	return ok && decl.Tok == token.CONST
}

// finishConstantMutants finishes the mutants in const declarations, and deletes those that do not compile. It runs after
// the walk, so that one type check of the unmutated tests and importers covers just the constants that have mutants.
func (c *cursor) finishConstantMutants(mutants []*mutant.Mutant) []*mutant.Mutant {
	if len(c.constantMutants) == 0 {
		return mutants
	}
	var specs []ast.Node
	for _, at := range c.constantMutants {
		if isConstDecl(at.stack[0]) {
			specs = append(specs, at.stack[1])
		}
	}
	dependents := c.listDependentUnits(specs)
	return slices.DeleteFunc(mutants, func(m *mutant.Mutant) bool {
		at := c.constantMutants[m]
		return at != nil && !at.switchUsesOfConstants(m, dependents)
	})
}

// switchUsesOfConstants finishes a mutant in a const declaration, and reports whether it compiles. It checks
// the edited package, and puts a switch on each constant expression whose value has changed.
func (c *cursor) switchUsesOfConstants(m *mutant.Mutant, dependents dependentUnits) bool {
	fset := c.pkg.Graph.Fset
	decl := c.stack[0]
	editedFile, err := parser.ParseFile(fset, c.file.Path, "package p;"+c.getEditedText(decl.Pos(), decl.End(), m), parser.SkipObjectResolution)
	if err != nil {
		return false
	}
	defer fset.RemoveFile(fset.File(editedFile.FileStart))
	names, units, areUnitsKnown := c.findDependentUnits(dependents)
	before := func(file *load.File) *ast.File { return c.stubOtherBodies(file.Syntax, names) }
	after := func(file *load.File) *ast.File {
		edited := before(file)
		if file == c.file {
			edited.Decls[slices.Index(file.Syntax.Decls, decl.(ast.Decl))] = editedFile.Decls[0]
		}
		return edited
	}
	variant := c.pkg.NewVariant(after)
	mutated, err := variant.CheckChanged()
	if err != nil && len(c.pkg.CgoFiles) == 0 { // cgo's names are never known.
		return false
	}

	m.Switches, m.MissingInput = nil, ""
	// The package's own uses come last, since the last use describes the mutant.
	isSwitched := areUnitsKnown && c.switchUsesInUnits(m, units, variant, before, after) && len(c.pkg.CgoFiles)+len(c.pkg.SFiles) == 0
	for _, file := range c.pkg.Files {
		isSwitched = c.switchChangedValues(m, file, listConstantUses(before(file), c.info), listConstantUses(after(file), mutated.Info)) && isSwitched
	}
	m.Rebuild = !isSwitched
	if len(m.Switches) > 1 { // They share a cell, so the trace cannot tell whose values it holds.
		m.Change = mutant.Change{Effect: "a use of the constant ran with its new value"}
	}
	return true
}

// switchChangedValues switches each use in a file whose value differs, and reports whether all can be switched.
func (c *cursor) switchChangedValues(m *mutant.Mutant, file *load.File, original, mutated []constantUse) bool {
	if len(original) != len(mutated) {
		return false
	}
	isSwitched := true
	for i, use := range original {
		if value := mutated[i].value; !isSameValue(use.value, value) {
			alt := spellLiteral(value)
			isSwitched = c.switchConstant(m, file, use, alt, value) && alt != "" && isSwitched
		}
	}
	return isSwitched
}

// switchUsesInUnits switches the uses in tests and importers, and reports whether that can be done. If one of
// them does not compile with the mutant, a rebuild finds that out.
func (c *cursor) switchUsesInUnits(m *mutant.Mutant, units []*dependentUnit, variant *load.Variant, before, after func(*load.File) *ast.File) bool {
	for _, unit := range units {
		if len(unit.Package.CgoFiles)+len(unit.Package.SFiles) > 0 {
			return false
		}
		original := unit.checkOriginal()
		mutated, err := variant.CheckUnit(unit.Unit)
		if original == nil || err != nil {
			return false
		}
		inUnit := *c
		inUnit.pkg, inUnit.info, inUnit.innerNames = original.Typed, original.Info, original.innerNames
		for _, file := range unit.Files {
			if (file.Package != c.pkg.Package || file.IsTest()) &&
				!inUnit.switchChangedValues(m, file, listConstantUses(before(file), original.Info), listConstantUses(after(file), mutated.Info)) {
				return false
			}
		}
	}
	return true
}

func mentions(root ast.Node, names map[string]bool) bool {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok && names[id.Name] {
			return true
		}
	}
	return false
}

func (c *cursor) bodyMentions(body *ast.BlockStmt, names map[string]bool) bool {
	if c.bodyNames[body] == nil {
		c.bodyNames[body] = map[string]bool{}
		for n := range ast.Preorder(body) {
			if id, ok := n.(*ast.Ident); ok {
				c.bodyNames[body][id.Name] = true
			}
		}
	}
	for name := range names {
		if c.bodyNames[body][name] {
			return true
		}
	}
	return false
}

// stubOtherBodies returns file with an endless loop for each body that mentions none of the names, to check it faster.
func (c *cursor) stubOtherBodies(file *ast.File, names map[string]bool) *ast.File {
	shallow := *file
	shallow.Decls = slices.Clone(file.Decls)
	for i, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil && !c.bodyMentions(f.Body, names) {
			stub := *f
			stub.Body = &ast.BlockStmt{Lbrace: f.Body.Lbrace, List: []ast.Stmt{&ast.ForStmt{Body: &ast.BlockStmt{}}}, Rbrace: f.Body.Rbrace}
			shallow.Decls[i] = &stub
		}
	}
	return &shallow
}

// listConstantUses lists the largest constant expressions outside const declarations.
func listConstantUses(file *ast.File, info *types.Info) (uses []constantUse) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		e, _ := n.(ast.Expr)
		if v := info.Types[e].Value; v != nil && v.Kind() != constant.Unknown {
			uses = append(uses, constantUse{e, v, [2]ast.Node(stack[len(stack)-2:])})
			return false
		}
		return !isConstDecl(n)
	})
	return uses
}

// spellLiteral spells a value, or returns "" for a complex one.
func spellLiteral(v constant.Value) string {
	switch v.Kind() {
	case constant.Float:
		f, _ := constant.Float64Val(v)
		return strconv.FormatFloat(f, 'e', -1, 64)
	case constant.Bool:
		if constant.BoolVal(v) {
			return "0 == 0"
		}
		return "0 != 0"
	case constant.Int, constant.String:
		return v.ExactString()
	}
	return ""
}
