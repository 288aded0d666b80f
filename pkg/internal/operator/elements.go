package operator

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// literalCompiles checks m in the composite literal c.stack[index], without the elements that m cannot conflict with.
func (c *cursor) literalCompiles(index int, m *mutant.Mutant) bool {
	literal := c.stack[index].(*ast.CompositeLit)
	text, affectsLayout := c.pruneLiteral(index, m)
	return c.isValid(text, literal.Pos()) && (!affectsLayout || c.declarationCompiles(m))
}

// pruneLiteral returns the edited text of c.stack[index], with only the element that holds m and any with an equal key.
// affectsLayout reports that m moves positional elements or changes an array's length, which that text does not show.
func (c *cursor) pruneLiteral(index int, m *mutant.Mutant) (text string, affectsLayout bool) {
	literal := c.stack[index].(*ast.CompositeLit)
	element := c.stack[index+1]
	pair, isKeyed := element.(*ast.KeyValueExpr)
	_, isStruct := dereference(c.getType(literal)).Underlying().(*types.Struct)
	if isStruct && !isKeyed || element == c.node && isKeyed || element.Pos() < literal.Lbrace {
		return c.getEditedText(literal.Pos(), literal.End(), m), false
	}
	valueIndex, elements := index+1, []string(nil)
	if isKeyed {
		valueIndex++
	}
	inner, isLiteral := c.stack[valueIndex].(*ast.CompositeLit)
	switch {
	case isKeyed && c.stack[valueIndex] == pair.Key:
		keys := c.findEqualConstants(literal, pair.Key, m)
		for _, key := range append(keys, c.getEditedText(pair.Key.Pos(), pair.Key.End(), m)) {
			elements = append(elements, key+": "+c.getText(pair.Value))
		}
		affectsLayout = c.keyAffectsLayout(literal, pair.Key, m)
	case isLiteral && valueIndex+1 < len(c.stack):
		text, affectsLayout = c.pruneLiteral(valueIndex, m)
		elements = []string{c.getTextBetween(element.Pos(), inner.Pos()) + text}
	default:
		elements = []string{c.getEditedText(element.Pos(), element.End(), m)}
	}
	return c.getTextBetween(literal.Pos(), literal.Lbrace) + "{" + strings.Join(elements, ", ") + "}", affectsLayout
}

func dereference(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// keyAffectsLayout reports whether m, an edit of a key of literal, can change the index of another element or the length.
func (c *cursor) keyAffectsLayout(literal *ast.CompositeLit, key ast.Expr, m *mutant.Mutant) bool {
	t := dereference(c.getType(literal)).Underlying()
	if _, isMap := t.(*types.Map); isMap {
		return false
	}
	if c.indexConstants(literal).hasPositional {
		return true
	}
	array, isArray := t.(*types.Array)
	result, _ := c.evaluate(c.getEditedText(key.Pos(), key.End(), m), key.Pos())
	return isArray && slices.ContainsFunc([]constant.Value{c.getValue(key), result.Value}, func(v constant.Value) bool {
		if v == nil {
			return true
		}
		keyIndex, _ := constant.Int64Val(constant.ToInt(v))
		return keyIndex >= array.Len()-1
	})
}

// constantIndex holds the constant cases of a switch, or the constant keys of a composite literal, which must be distinct.
type constantIndex struct {
	byValue       map[string][]ast.Expr
	hasPositional bool
}

func (c *cursor) indexConstants(container ast.Node) *constantIndex {
	if index := c.constantIndexes[container]; index != nil {
		return index
	}
	index := &constantIndex{byValue: map[string][]ast.Expr{}}
	var members []ast.Expr
	switch container := container.(type) {
	case *ast.SwitchStmt:
		for _, clause := range container.Body.List {
			members = append(members, clause.(*ast.CaseClause).List...)
		}
	case *ast.CompositeLit:
		for _, element := range container.Elts {
			if pair, isKeyed := element.(*ast.KeyValueExpr); isKeyed {
				members = append(members, pair.Key)
			} else {
				index.hasPositional = true
			}
		}
	}
	for _, member := range members {
		if v := c.getValue(member); v != nil {
			key := hashConstant(v, c.getType(member))
			index.byValue[key] = append(index.byValue[key], member)
		}
	}
	c.constantIndexes[container] = index
	return index
}

// findEqualConstants returns the text of container's other cases or keys that may equal member once m is applied.
func (c *cursor) findEqualConstants(container, member ast.Node, m *mutant.Mutant) (texts []string) {
	result, _ := c.evaluate(c.getEditedText(member.Pos(), member.End(), m), member.Pos())
	if result.Value == nil {
		return nil
	}
	for _, other := range c.indexConstants(container).byValue[hashConstant(result.Value, c.getType(member.(ast.Expr)))] {
		if other != member {
			texts = append(texts, c.getText(other))
		}
	}
	return texts
}

// hashConstant gives the same text for values that are equal once converted to t.
func hashConstant(v constant.Value, t types.Type) string {
	switch {
	case v.Kind() < constant.Int:
		return v.ExactString()
	case is(t, types.IsInteger):
		return constant.ToInt(v).ExactString()
	}
	rounded, _ := constant.Float32Val(constant.Real(v))
	return strconv.FormatFloat(float64(rounded), 'g', -1, 32)
}
