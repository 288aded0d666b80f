package codediff

import (
	"fmt"
	"go/ast"
	"go/constant"
	gotoken "go/token"
	"go/types"
	"slices"
	"strings"
)

// normalizer turns one declaration into statements of tokens that do not depend on formatting: it drops
// comments, parentheses and package qualifiers, and represents a literal by its value.
type normalizer struct {
	version     *version
	info        *types.Info
	declaration *declaration
}

func (n *normalizer) startStatement(node ast.Node, parent *statement) *statement {
	s := &statement{parent: parent, node: node}
	if parent != nil {
		s.depth = parent.depth + 1
	}
	n.declaration.statements = append(n.declaration.statements, s)
	return s
}

func (n *normalizer) addStatement(node ast.Node, parent *statement) {
	n.addNode(node, n.startStatement(node, parent))
}

func (n *normalizer) addStatements(list []ast.Stmt, parent *statement) {
	for _, node := range list {
		if _, isEmpty := node.(*ast.EmptyStmt); !isEmpty {
			n.addStatement(node, parent)
		}
	}
}

func (n *normalizer) addToken(s *statement, pos gotoken.Pos, label string) *token {
	f := n.declaration.file
	t := &token{label: label, offset: f.Offset(pos), line: f.Token.PositionFor(pos, false).Line}
	s.tokens = append(s.tokens, t)
	return t
}

func (n *normalizer) addBlockEnd(block ast.Stmt) {
	n.declaration.blockEnds = append(n.declaration.blockEnds, block.End()-1)
}

func (n *normalizer) addNode(node ast.Node, s *statement) {
	if node == nil || n.addSpecialNode(node, s) {
		return
	}
	n.addToken(s, getAnchor(node), getLabel(node))
	ast.Inspect(node, func(child ast.Node) bool {
		if child != node {
			n.addNode(child, s)
		}
		return child == node
	})
	switch node := node.(type) {
	case *ast.ValueSpec:
		// The value of such a constant depends on its index in the group.
		if c, isConstant := n.info.Defs[node.Names[0]].(*types.Const); isConstant && len(node.Values) == 0 {
			n.addToken(s, node.Pos(), c.Val().ExactString())
		}
	case ast.Expr:
		n.addToken(s, getEnd(node)-1, ")")
	}
}

// addSpecialNode adds a node that is not represented as a label followed by its children. It reports whether node is one.
func (n *normalizer) addSpecialNode(node ast.Node, s *statement) bool {
	switch node := node.(type) {
	case *ast.CommentGroup:
	case *ast.ParenExpr:
		n.addNode(node.X, s)
	case *ast.ExprStmt:
		n.addNode(node.X, s)
	case *ast.AssignStmt:
		// Linters ask for "_ = f()" in place of "f()".
		if len(node.Rhs) > 1 || slices.ContainsFunc(node.Lhs, func(target ast.Expr) bool { return types.ExprString(target) != "_" }) {
			return false
		}
		n.addNode(node.Rhs[0], s)
	case *ast.CallExpr:
		if !n.isRedundantConversion(node) {
			return false
		}
		n.addNode(node.Args[0], s)
	case *ast.Ident:
		n.addIdentifier(node, s)
	case *ast.BasicLit:
		n.addLiteral(node, s)
	case *ast.BlockStmt:
		if s.node == node {
			n.addToken(s, node.Pos(), "{")
		}
		n.addStatements(node.List, s)
		n.addBlockEnd(node)
	case *ast.IfStmt:
		n.addIf(node, s)
	case *ast.CaseClause:
		n.addToken(s, node.Pos(), "case")
		for _, value := range node.List {
			n.addNode(value, s)
		}
		n.addStatements(node.Body, s)
	case *ast.CommClause:
		n.addToken(s, node.Pos(), "case")
		n.addNode(node.Comm, s)
		n.addStatements(node.Body, s)
	case *ast.FieldList:
		n.addFields(node, s)
	case *ast.CompositeLit:
		n.addCompositeLiteral(node, s)
	case *ast.InterfaceType:
		if node.Methods.NumFields() > 0 {
			return false
		}
		n.addToken(s, node.Pos(), "any")
	case *ast.SelectorExpr:
		qualifier, _ := node.X.(*ast.Ident)
		if _, isPackage := n.info.Uses[qualifier].(*types.PkgName); !isPackage {
			return false
		}
		n.addIdentifier(node.Sel, s)
	default:
		return false
	}
	return true
}

// isRedundantConversion is false for a constant, which takes its type from the conversion, and for a
// floating-point value, whose conversion forces rounding.
func (n *normalizer) isRedundantConversion(call *ast.CallExpr) bool {
	if !n.info.Types[call.Fun].IsType() || len(call.Args) != 1 {
		return false
	}
	operand := n.info.Types[call.Args[0]]
	if operand.Type == nil || operand.Value != nil || operand.IsNil() {
		return false
	}
	basic, isBasic := operand.Type.Underlying().(*types.Basic)
	return (!isBasic || basic.Info()&(types.IsFloat|types.IsComplex) == 0) && types.Identical(operand.Type, n.info.TypeOf(call))
}

func (n *normalizer) addIdentifier(id *ast.Ident, s *statement) {
	t := n.addToken(s, id.Pos(), id.Name)
	object, isUse := n.info.Uses[id]
	if !isUse {
		object = n.info.Defs[id]
	}
	// In "switch v := x.(type)", v has one object per clause, all at the position of id.
	if _, isDefinition := n.info.Defs[id]; isDefinition && object == nil {
		object = types.NewVar(id.Pos(), types.NewPackage(n.declaration.file.Package.ImportPath, ""), id.Name, types.Typ[types.Invalid])
	}
	if object == nil || id.Name == "_" {
		return
	}
	object = resolveEmbeddedField(object)
	if t.symbol = n.version.findSymbol(object); t.symbol == nil {
		if getScope(object) == packageScope {
			t.label = object.Pkg().Name() + "." + id.Name
		}
		return
	}
	t.label = ""
	// An embedded field both defines a field and uses a type. A receiver's type parameter is in both maps too.
	if !isUse || object.Pos() == id.Pos() {
		n.declaration.definitions = append(n.declaration.definitions, definition{t.symbol, s, len(s.tokens) - 1})
	}
}

// resolveEmbeddedField returns the type name of an embedded field, which is renamed with its type, and otherwise object.
func resolveEmbeddedField(object types.Object) types.Object {
	if field, isVariable := object.(*types.Var); isVariable && field.Embedded() {
		fieldType := field.Type()
		if pointer, isPointer := fieldType.(*types.Pointer); isPointer {
			fieldType = pointer.Elem()
		}
		if named, isNamed := fieldType.(interface{ Obj() *types.TypeName }); isNamed {
			return named.Obj()
		}
	}
	return object
}

// addLiteral adds one token per line of a raw string, so that an edit marks only its own line.
func (n *normalizer) addLiteral(literal *ast.BasicLit, s *statement) {
	if !strings.Contains(literal.Value, "\n") {
		n.addToken(s, literal.Pos(), literal.Kind.String()+constant.MakeFromLiteral(literal.Value, literal.Kind, 0).ExactString())
		return
	}
	f := n.declaration.file.Token
	firstLine := f.PositionFor(literal.Pos(), false).Line
	for i, text := range strings.Split(literal.Value, "\n") {
		n.addToken(s, max(literal.Pos(), f.LineStart(firstLine+i)), "`"+text)
	}
}

// addIf treats an else branch after a terminating body as the statements that follow the if statement.
func (n *normalizer) addIf(node *ast.IfStmt, s *statement) {
	n.addToken(s, node.Pos(), "if")
	n.addNode(node.Init, s)
	n.addNode(node.Cond, s)
	n.addStatements(node.Body.List, s)
	n.addBlockEnd(node.Body)
	if node.Else == nil {
		return
	}
	parent := s.parent
	if !isTerminating(node.Body) {
		parent = n.startStatement(node.Else, s)
		n.addToken(parent, node.Else.Pos(), "else")
		n.addBlockEnd(node.Else)
	}
	if block, isBlock := node.Else.(*ast.BlockStmt); isBlock {
		n.addStatements(block.List, parent)
	} else {
		n.addStatement(node.Else, parent)
	}
}

func isTerminating(block *ast.BlockStmt) bool {
	if len(block.List) > 0 {
		switch block.List[len(block.List)-1].(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return true
		}
	}
	return false
}

// addFields expands "a, b int" to "a int, b int".
func (n *normalizer) addFields(fields *ast.FieldList, s *statement) {
	n.addToken(s, fields.Pos(), "fields")
	for _, field := range fields.List {
		for i := range max(1, len(field.Names)) {
			if len(field.Names) > 0 {
				n.addIdentifier(field.Names[i], s)
			}
			n.addNode(field.Type, s)
			if field.Tag != nil {
				n.addLiteral(field.Tag, s)
			}
		}
	}
}

// addCompositeLiteral omits the element types that gofmt -s removes.
func (n *normalizer) addCompositeLiteral(literal *ast.CompositeLit, s *statement) {
	n.addToken(s, literal.Pos(), "{")
	n.addNode(literal.Type, s)
	container, _ := n.info.TypeOf(literal).(interface{ Elem() types.Type })
	for _, element := range literal.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair {
			n.addToken(s, pair.Pos(), ":")
			n.addNode(pair.Key, s)
			element = pair.Value
		}
		if inner, isLiteral := element.(*ast.CompositeLit); isLiteral && container != nil && types.Identical(container.Elem(), n.info.TypeOf(inner)) {
			element = &ast.CompositeLit{Lbrace: inner.Lbrace, Elts: inner.Elts, Rbrace: inner.Rbrace}
		}
		n.addNode(element, s)
	}
	n.addToken(s, literal.Rbrace, "}")
}

// getAnchor returns the position whose line changes when node itself does, as opposed to one of its operands.
func getAnchor(node ast.Node) gotoken.Pos {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		return node.OpPos
	case *ast.CallExpr:
		return node.Lparen
	case *ast.SelectorExpr:
		return node.Sel.Pos()
	}
	return node.Pos()
}

// getEnd keeps the end of a function literal's signature on the line of the signature.
func getEnd(node ast.Expr) gotoken.Pos {
	if literal, isLiteral := node.(*ast.FuncLit); isLiteral {
		return literal.Type.End()
	}
	return node.End()
}

// getLabel returns the kind of node, with the attributes that its children do not show.
func getLabel(node ast.Node) string {
	label := fmt.Sprintf("%T", node)
	switch node := node.(type) {
	case *ast.BinaryExpr:
		return label + node.Op.String()
	case *ast.UnaryExpr:
		return label + node.Op.String()
	case *ast.AssignStmt:
		return fmt.Sprint(label, node.Tok, len(node.Lhs))
	case *ast.IncDecStmt:
		return label + node.Tok.String()
	case *ast.BranchStmt:
		return label + node.Tok.String()
	case *ast.RangeStmt:
		return label + node.Tok.String()
	case *ast.GenDecl:
		return label + node.Tok.String()
	case *ast.ForStmt:
		return fmt.Sprint(label, node.Init != nil, node.Post != nil)
	case *ast.SliceExpr:
		return fmt.Sprint(label, node.Low != nil, node.High != nil)
	case *ast.CallExpr:
		return fmt.Sprint(label, node.Ellipsis.IsValid())
	case *ast.ChanType:
		return fmt.Sprint(label, node.Dir)
	case *ast.TypeSpec:
		return fmt.Sprint(label, node.Assign.IsValid())
	}
	return label
}
