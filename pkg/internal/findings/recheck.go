package findings

import "github.com/thresh-go/thresh/pkg/report"

// FormatRecheckFor is FormatRecheck for any mutant of r: a revert exists only in a run of the gate.
func (in Invocation) FormatRecheckFor(r *report.Report, m *report.Mutant) string {
	if m.Operator != report.RevertOperator {
		return in.FormatRecheck(m.ID)
	}
	if in.usesMage() {
		return in.formatCommand("survivors", "", flag{"since", r.Run.Scope.Since}, flag{"revert", "true"})
	}
	// A boolean flag of the CLI takes no separate value, so it is joined to the name of the next flag.
	return in.formatCommand("survivors", "", flag{"revert --since", r.Run.Scope.Since})
}
