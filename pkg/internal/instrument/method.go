package instrument

import (
	"fmt"
	"go/ast"
	"strings"
)

// getMethodOpening returns the statement that tells the probe of a testify suite's test method, or "" if f cannot be one.
func getMethodOpening(f function) string {
	decl, isDeclared := f.node.(*ast.FuncDecl)
	if !isDeclared || f.receiver == nil || !strings.HasPrefix(decl.Name.Name, "Test") || f.Params.NumFields()+f.Results.NumFields() > 0 {
		return ""
	}
	return fmt.Sprintf("defer %[1]s.LeaveMethod(%[1]s.EnterMethod(%[2]q));", prefix, decl.Name.Name)
}
