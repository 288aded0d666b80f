// Package operator finds the mutants of a type-checked package.
package operator

// Operator is one kind of edit.
type Operator struct {
	Name string
	Doc  string
	// OptIn operators are off unless the config enables them.
	OptIn bool
	// find looks at the cursor's node and emits any edits of it.
	find func(*cursor)
}

// All lists every operator, the default ones first. Where two make the same edit, the earlier keeps it.
func All() []Operator {
	return []Operator{
		{"arithmetic", "Swaps + and -, swaps * and /, and turns % into *.", false, arithmetic},
		{"assignment", "Swaps the operator of += and its kin, or makes it a plain =.", false, assignment},
		{"increment", "Swaps ++ and --.", false, increment},
		{"bitwise", "Swaps & and |, swaps << and >>, and turns ^ and &^ into &.", false, bitwise},
		{"unary_minus", "Drops a leading minus.", false, unaryMinus},
		{"boundary", "Swaps < and <=, and > and >=.", false, boundary},
		{"negation", "Turns a comparison into its opposite.", false, negation},
		{"logical", "Swaps && and ||, drops one of their operands, or drops a !.", false, logical},
		{"conditional", "Forces a condition true or false.", false, conditional},
		{"boolean_literal", "Swaps true and false.", false, booleanLiteral},
		{"number_literal", "Swaps 0 and 1, and adds 1 to any other number.", false, numberLiteral},
		{"statement_removal", "Removes a call, an assignment, a send, a defer or a go.", false, statementRemoval},
		{"branch_removal", "Empties a case or an else.", false, branchRemoval},
		{"loop_control", "Swaps break and continue.", false, loopControl},
		{"return_nil", "Returns nil in place of an error, a pointer, a slice or the like.", false, returnNil},
		{"return_zero", "Returns the zero value in place of a number, a string or a struct.", false, returnZero},
		{"return_bool", "Returns true or false in place of a computed result.", false, returnBool},
		{"string_literal", "Empties a string, or fills an empty one.", true, stringLiteral},
		{"error_wrap", "Turns %w into %v in fmt.Errorf.", true, errorWrap},
		{"body_removal", "Empties a whole function.", true, bodyRemoval},
		{"library_call", "Swaps min and max, HasPrefix and HasSuffix, Before and After; turns errors.Is into ==.", true, libraryCall},
		{"argument_swap", "Swaps two neighbouring arguments of the same type.", true, argumentSwap},
		{"field_removal", "Drops a field from a struct literal.", true, fieldRemoval},
	}
}
