package instrument

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

// A function is a declaration or a literal, with a body.
type function struct {
	node     ast.Node
	receiver *ast.FieldList
	*ast.FuncType
	body *ast.BlockStmt
}

// listFunctions returns the outermost functions within root, or root if it is one.
func listFunctions(root ast.Node) (functions []function) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				functions = append(functions, function{n, n.Recv, n.Type, n.Body})
			}
		case *ast.FuncLit:
			functions = append(functions, function{n, nil, n.Type, n.Body})
		default:
			return true
		}
		return false
	})
	return functions
}

// writeFunction instruments a function with the literals in it, and takes their sites from the writer.
func (w *writer) writeFunction(all *edits, f function, key uint16) {
	literals := listFunctions(f.body)
	for _, literal := range literals {
		w.writeFunction(all, literal, key)
	}
	body := mutant.Span{Start: w.file.Offset(f.body.Lbrace) + 1, End: w.file.Offset(f.body.Rbrace)}
	sites := w.takeSites(body)
	w.writeLoops(all, f, key)
	if len(sites) == 0 || len(literals) > 0 || w.file.IsTest() {
		// A second copy of a literal would have another name, and a test has an opening of its own, so these switches go in the only body.
		all.lead(body.Start, w.getTestOpening(all, f)+fmt.Sprintf("%s.Note(%d);", prefix, key))
		for _, s := range sites {
			w.writeSwitch(all, s, len(literals) == 0 || w.file.Offset(literals[len(literals)-1].node.End()) <= s.Start)
		}
		return
	}

	var switched edits
	w.keepParameters(&switched, f)
	w.writeLoops(&switched, f, key)
	for _, s := range sites {
		w.writeSwitch(&switched, s, true)
	}
	ending := ""
	if f.Results.NumFields() == 0 {
		ending = ";return"
	}
	all.lead(body.Start, fmt.Sprintf("if %s.Enter(%d) { %s%s };%s", prefix, key, switched.apply(w.file.Source, body), ending, w.getLineDirective(body.Start)))
	w.renameLabels(all, f)
}

// takeSites removes and returns the sites within a span.
func (w *writer) takeSites(span mutant.Span) (sites []site) {
	w.sites = slices.DeleteFunc(w.sites, func(s site) bool {
		isWithin := span.Start <= s.Start && s.End <= span.End
		if isWithin {
			sites = append(sites, s)
		}
		return isWithin
	})
	return sites
}

// writeLoops makes each iteration of the loops in f count as a step.
func (w *writer) writeLoops(all *edits, f function, key uint16) {
	opening := fmt.Sprintf("%s.Note(%d);", prefix, key)
	if w.file.IsTest() {
		opening += fmt.Sprintf("if %[1]s.WasHit() { %[1]s.EndIfFailed() };", prefix)
	}
	ast.Inspect(f.body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.RangeStmt:
			all.lead(w.file.Offset(n.Body.Lbrace)+1, opening)
		case *ast.ForStmt:
			all.lead(w.file.Offset(n.Body.Lbrace)+1, opening)
		}
		return true
	})
}

// getTestOpening returns the statements that tell the probe of a test or a subtest, or "" if f is neither.
func (w *writer) getTestOpening(all *edits, f function) (opening string) {
	if !w.file.IsTest() {
		return ""
	}
	index := slices.IndexFunc(w.tests, func(t syntax.Test) bool { return t.Decl == f.node })
	takesT := f.Params.NumFields() == 1 && f.Results.NumFields() == 0 && w.isTestingT(f.Params.List[0].Type)
	switch {
	case index >= 0 && w.tests[index].Kind == syntax.Example:
		return fmt.Sprintf("defer %s.Example(%d)();", prefix, index)
	case index < 0 && !takesT:
		return getMethodOpening(f)
	}
	name := prefix + "T"
	switch parameter := f.Params.List[0]; {
	case parameter.Names == nil:
		all.lead(w.file.Offset(parameter.Pos()), name+" ")
	case parameter.Names[0].Name == "_":
		all.replace(w.getSpan(parameter.Names[0]), name)
	default:
		name = parameter.Names[0].Name
	}
	if index >= 0 {
		opening = fmt.Sprintf("if !%s.Begin(%s, %d, %q) { return };", prefix, name, index, w.tests[index].Name)
	}
	if takesT || w.tests[index].Kind == syntax.PlainTest {
		opening += fmt.Sprintf("defer %[1]s.LeaveTest(%[2]s, %[1]s.EnterTest(%[2]s));", prefix, name)
	}
	return opening
}

// isTestingT reports whether a type is spelled as a pointer to T of the file's import of package testing.
func (w *writer) isTestingT(typ ast.Expr) bool {
	return slices.ContainsFunc(w.file.Syntax.Imports, func(imported *ast.ImportSpec) bool {
		name := "testing"
		if imported.Name != nil {
			name = imported.Name.Name
		}
		return imported.Path.Value == `"testing"` && w.file.Text(typ) == "*"+name+".T"
	})
}

// keepParameters undoes the one thing that a block changes: at the top of a body, n, err := f() assigns to
// a parameter or result err, but in the switched copy it would declare another. So it goes through a temporary.
func (w *writer) keepParameters(all *edits, f function) {
	isDeclared := map[string]bool{}
	for _, list := range []*ast.FieldList{f.receiver, f.Params, f.Results} {
		if list != nil {
			for _, field := range list.List {
				for _, name := range field.Names {
					isDeclared[name.Name] = name.Name != "_"
				}
			}
		}
	}
	for _, statement := range f.body.List {
		assign, ok := stripLabels(statement).(*ast.AssignStmt)
		if !ok || assign.Tok != token.DEFINE {
			continue
		}
		for _, left := range assign.Lhs {
			if name := w.file.Text(left); isDeclared[name] {
				temporary := fmt.Sprintf("%sAt%d", prefix, w.file.Offset(left.Pos()))
				all.replace(w.getSpan(left), temporary)
				all.wrap(w.getSpan(assign), innermost, temporary+" := "+name+"; ", "; "+name+" = "+temporary)
			}
		}
	}
}

func stripLabels(s ast.Stmt) ast.Stmt {
	if labeled, ok := s.(*ast.LabeledStmt); ok {
		return stripLabels(labeled.Stmt)
	}
	return s
}

// renameLabels keeps the original body's labels apart from those of the switched copy.
func (w *writer) renameLabels(all *edits, f function) {
	for n := range ast.Preorder(f.body) {
		var label *ast.Ident
		switch n := n.(type) {
		case *ast.LabeledStmt:
			label = n.Label
		case *ast.BranchStmt:
			label = n.Label
		}
		if label != nil && label.Name != "_" {
			all.replace(w.getSpan(label), prefix+label.Name)
		}
	}
}
