package codediff

import (
	"go/ast"
	gotoken "go/token"
	"go/types"
	"slices"
)

// extraction is a new function, together with one declaration whose statements may have moved into it.
type extraction struct {
	function, caller *declaration
	// source is the base declaration that held the statements.
	source *declaration
	// origins maps each local of the function to the local of source that it replaces, and targets is the inverse.
	origins, targets map[*symbol]*symbol
}

// matchExtractedFunctions matches the statements of new functions with those that their callers lost.
func matchExtractedFunctions(head []*declaration) {
	type pendingCaller struct{ caller, source *declaration }
	var queue []pendingCaller
	newFunctions := map[*symbol]*declaration{}
	for _, d := range head {
		if _, isFunction := d.node.(*ast.FuncDecl); d.counterpart != nil {
			queue = append(queue, pendingCaller{d, d.counterpart})
		} else if isFunction && d.getSymbol() != nil {
			newFunctions[d.getSymbol()] = d
		}
	}
	// An extracted function may call further new functions, so it joins the queue.
	var extractions []extraction
	isVisited := map[pendingCaller]bool{}
	for i := 0; i < len(queue); i++ {
		for _, t := range queue[i].caller.listTokens() {
			next := pendingCaller{newFunctions[t.symbol], queue[i].source}
			if next.caller == nil || isVisited[next] {
				continue
			}
			isVisited[next], queue = true, append(queue, next)
			e := extraction{next.caller, queue[i].caller, next.source, map[*symbol]*symbol{}, map[*symbol]*symbol{}}
			if e.matchBody() {
				extractions = append(extractions, e)
			}
		}
	}
	// Callees come first, since their calls are part of their callers' bodies.
	for _, e := range slices.Backward(extractions) {
		e.matchPlumbing()
	}
}

// matchBody reports whether any statement of the function comes from the source.
func (e extraction) matchBody() (isExtracted bool) {
	// The return of an error check that moved also matches the one after the call, so it is a candidate with its check.
	isRemoved := func(s *statement) bool { return slices.ContainsFunc(s.tokens, isUnmatchedToken) }
	removed := filterOut(e.source.statements[1:], func(s *statement) bool { return !isRemoved(s) && (s.depth == 1 || !isRemoved(s.parent)) })
	body := e.function.statements[1:]
	origins := map[*statement]*statement{}
	for i, j := range alignKeys(formatStatements(removed, ignoreLocalNames), formatStatements(body, ignoreLocalNames)) {
		if e.bindLocals(removed[i].tokens, body[j].tokens) {
			// Almost any two functions have a plain return in common.
			origins[body[j]], isExtracted = removed[i], isExtracted || !isPlainReturn(body[j].node)
			e.matchMovedErrorCheck(removed[i], body[j], origins)
		}
	}
	if isExtracted {
		for s, origin := range origins {
			linkTokens(origin.tokens, s.tokens)
			markExtracted(slices.Concat(origin.tokens, s.tokens))
		}
	}
	return e.matchReturnedExpression(removed) || isExtracted
}

// matchMovedErrorCheck adds to origins the error check that moved with a statement. That check does not count as
// removed from the source, because the caller repeats it after the call.
func (e extraction) matchMovedErrorCheck(origin, moved *statement, origins map[*statement]*statement) {
	base, head := e.source.findErrorCheckAfter(origin), e.function.findErrorCheckAfter(moved)
	for i, j := range alignKeys(formatStatements(base, ignoreLocalNames), formatStatements(head, ignoreLocalNames)) {
		if e.bindLocals(base[i].tokens, head[j].tokens) {
			origins[head[j]] = base[i]
		}
	}
}

func isUnmatchedToken(t *token) bool { return !t.isMatched }

// matchReturnedExpression matches "return EXPRESSION" at the end of the function with EXPRESSION inside a removed statement.
func (e extraction) matchReturnedExpression(removed []*statement) bool {
	last := e.function.statements[len(e.function.statements)-1]
	if _, isReturn := last.node.(*ast.ReturnStmt); !isReturn || last.tokens[0].isMatched || isPlainReturn(last.node) {
		return false
	}
	expression := last.tokens[1:]
	key := formatTokens(expression, ignoreLocalNames)
	for _, s := range removed {
		for start := 0; start+len(expression) <= len(s.tokens); start++ {
			candidate := s.tokens[start : start+len(expression)]
			if candidate[0].label == expression[0].label && formatTokens(candidate, ignoreLocalNames) == key && e.bindLocals(candidate, expression) {
				linkTokens(candidate, expression)
				markExtracted(slices.Concat(candidate, last.tokens))
				return true
			}
		}
	}
	return false
}

// bindLocals reports whether the locals of two token sequences correspond one to one, and records that they do.
func (e extraction) bindLocals(base, head []*token) bool {
	for i, t := range head {
		origin, local := base[i].symbol, t.symbol
		if local == nil || local.scope != localScope {
			continue
		}
		if e.origins[local] == nil && e.targets[origin] == nil && !e.isSwap(origin, local) {
			e.origins[local], e.targets[origin] = origin, local
		}
		if e.origins[local] != origin {
			return false
		}
	}
	return true
}

// isSwap reports whether local replaces origin although both names exist in both declarations.
func (e extraction) isSwap(origin, local *symbol) bool {
	declaresName := func(d *declaration, name string) bool {
		return slices.ContainsFunc(d.definitions, func(def definition) bool { return def.symbol.name == name })
	}
	return origin.name != local.name && declaresName(e.function, origin.name) && declaresName(e.source, local.name)
}

// matchPlumbing matches what an extraction must add: the signature, a final return of plain values and,
// if the function holds no new code, its calls.
func (e extraction) matchPlumbing() {
	statements := e.function.statements
	markExtracted(statements[0].tokens)
	if last := statements[len(statements)-1]; last.depth == 1 && isPlainReturn(last.node) {
		markExtracted(last.tokens)
	}
	if slices.ContainsFunc(e.function.listTokens(), isUnmatchedToken) {
		return
	}
	for i, s := range e.caller.statements {
		if call := e.findCall(s); i > 0 && call != nil && e.passesOriginalVariables(call, s) {
			e.matchCall(call, e.caller.statements[i:])
		}
	}
}

// isPlainReturn reports whether node returns only identifiers, such as variables and nil.
func isPlainReturn(node ast.Node) bool {
	statement, isReturn := node.(*ast.ReturnStmt)
	return isReturn && !slices.ContainsFunc(statement.Results, func(result ast.Expr) bool {
		id, isIdentifier := result.(*ast.Ident)
		return !isIdentifier || id.Name == "true" || id.Name == "false"
	})
}

// findCall returns the call of the function in s, or nil.
func (e extraction) findCall(s *statement) (found *ast.CallExpr) {
	index := slices.IndexFunc(s.tokens, func(t *token) bool { return t.symbol == e.function.getSymbol() })
	if index < 0 {
		return nil
	}
	nameEnd := s.tokens[index].offset + len(e.function.getSymbol().name)
	for node := range ast.Preorder(s.node) {
		if call, isCall := node.(*ast.CallExpr); isCall && e.caller.file.Offset(call.Fun.End()) == nameEnd {
			found = call
		}
	}
	return found
}

// passesOriginalVariables reports whether each parameter receives the variable that it replaces.
func (e extraction) passesOriginalVariables(call *ast.CallExpr, s *statement) bool {
	parameters := e.function.getSymbol().object.Type().(*types.Signature).Params()
	if parameters.Len() != len(call.Args) {
		return false
	}
	for i, argument := range call.Args {
		if address, isUnary := argument.(*ast.UnaryExpr); isUnary && address.Op == gotoken.AND {
			argument = address.X
		}
		// The end of "&x" has the offset of the last byte of x.
		tokens := filterOut(e.findTokens(argument, s), func(t *token) bool { return t.label == ")" })
		if len(tokens) != 1 || tokens[0].symbol == nil {
			return false
		}
		for local, origin := range e.origins {
			if local.object == parameters.At(i) && origin.getKey() != tokens[0].symbol.getKey() && e.caller.counterpart != nil {
				return false
			}
		}
	}
	return true
}

func (e extraction) findTokens(node ast.Node, s *statement) []*token {
	start, end := e.caller.file.Offset(node.Pos()), e.caller.file.Offset(node.End())
	return filterOut(s.tokens, func(t *token) bool { return t.offset < start || t.offset >= end })
}

// matchCall matches the first of statements if it only makes the call and forwards its error, or if it equals
// a removed statement apart from the extracted expression.
func (e extraction) matchCall(call *ast.CallExpr, statements []*statement) {
	s := statements[0]
	if guard, isIf := s.node.(*ast.IfStmt); isIf && onlyCalls(guard.Init, call) {
		if isErrorCheck(guard) {
			markExtracted(slices.Concat(s.tokens, statements[1].tokens))
		}
	} else if onlyCalls(s.node, call) {
		markExtracted(s.tokens)
		for _, check := range e.caller.findErrorCheckAfter(s) {
			markExtracted(check.tokens)
		}
	}
	callTokens := e.findTokens(call, s)
	rest := filterOut(s.tokens, func(t *token) bool { return slices.Contains(callTokens, t) })
	for _, candidate := range e.source.statements {
		remainder := filterOut(candidate.tokens, func(t *token) bool { return t.isExtracted })
		if len(remainder) < len(candidate.tokens) && formatTokens(remainder, (*symbol).getKey) == formatTokens(rest, (*symbol).getKey) {
			linkTokens(remainder, rest)
			markExtracted(slices.Concat(remainder, s.tokens))
			return
		}
	}
}

// onlyCalls reports whether node makes call, and at most assigns or returns its results.
func onlyCalls(node ast.Node, call *ast.CallExpr) bool {
	switch node := node.(type) {
	case *ast.ExprStmt:
		return node.X == call
	case *ast.ReturnStmt:
		return slices.Equal(node.Results, []ast.Expr{call})
	case *ast.AssignStmt:
		return (node.Tok == gotoken.ASSIGN || node.Tok == gotoken.DEFINE) && slices.Equal(node.Rhs, []ast.Expr{call})
	}
	return false
}

// isErrorCheck reports whether node is "if err != nil { return ..., err }", with or without an initializer.
func isErrorCheck(node ast.Node) bool {
	guard, isIf := node.(*ast.IfStmt)
	if !isIf || guard.Else != nil || len(guard.Body.List) != 1 {
		return false
	}
	exit, isReturn := guard.Body.List[0].(*ast.ReturnStmt)
	return isReturn && len(exit.Results) > 0 && types.ExprString(guard.Cond) == types.ExprString(exit.Results[len(exit.Results)-1])+" != nil"
}

// findErrorCheckAfter returns the if and return statements of an error check that follows s, or nil.
// A check with an initializer is of another call.
func (d *declaration) findErrorCheckAfter(s *statement) []*statement {
	rest := d.statements[slices.Index(d.statements, s)+1:]
	if len(rest) > 0 && rest[0].parent == s.parent && isErrorCheck(rest[0].node) && rest[0].node.(*ast.IfStmt).Init == nil {
		return rest[:2]
	}
	return nil
}

func markExtracted(tokens []*token) {
	for _, t := range tokens {
		t.isMatched, t.isExtracted = true, true
	}
}
