package report

// RevertOperator is the Operator of a mutant that undoes a hunk of a change. Only the pull-request gate makes these.
// Its Location and Replacement omit any edits of imports and of other declarations that it needs in order to compile.
const RevertOperator = "revert"
