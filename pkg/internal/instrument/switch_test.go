package instrument

import (
	"cmp"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

const packageClause = "package m;"

// locateSwitch parses declarations in which « and » enclose the switch s, and ‹ and › its operator.
func locateSwitch(t *testing.T, declarations string, s mutant.Switch) mutant.Switch {
	t.Helper()
	offsets := map[rune]*int{'«': &s.Start, '»': &s.End, '‹': &s.Operator.Start, '›': &s.Operator.End}
	s.File = &load.File{Path: "m.go"}
	for _, character := range packageClause + declarations {
		if offset := offsets[character]; offset != nil {
			*offset = len(s.File.Source)
		} else {
			s.File.Source = append(s.File.Source, string(character)...)
		}
	}
	fileSet := token.NewFileSet()
	parsed, err := parser.ParseFile(fileSet, s.File.Path, s.File.Source, 0)
	expect.NoError(t, err)
	s.File.Syntax, s.File.Token = parsed, fileSet.File(parsed.Pos())
	return s
}

// renderSwitch returns the statements with the switch written in under key 7, and with P for the probe.
func renderSwitch(t *testing.T, statements string, s mutant.Switch, mayAddLiteral bool) string {
	t.Helper()
	const head = "func f() {"
	s = locateSwitch(t, head+statements+"}", s)
	var all edits
	(&writer{file: s.File}).writeSwitch(&all, site{Switch: s, key: 7}, mayAddLiteral)
	text := all.apply(s.File.Source, mutant.Span{Start: len(packageClause + head), End: len(s.File.Source) - 1})
	return strings.TrimSpace(strings.ReplaceAll(text, prefix, "P"))
}

func TestEachFormOfSwitchWrapsTheOriginal(t *testing.T) {
	flag := mutant.TypeName{Name: "Flag"}
	for name, c := range map[string]struct {
		source   string
		edit     mutant.Switch
		expected string
		// withoutLiteral is the text where no function literal may be added, if that differs.
		withoutLiteral string
	}{
		"statement": {source: "«g()»", edit: mutant.Switch{Helper: "MayChange", Operands: "a, b"}, expected: "if P.MayChange(7) {  } else { g() }"},
		"statement with a condition": {
			source: "«n++»", edit: mutant.Switch{Helper: "When", Alt: "n--", Peek: "ok"}, expected: "if P.When(7, P.Bool(ok)) { n-- } else { n++ }",
		},
		"assignment that may panic": {
			source: "«p.n = 1»", edit: mutant.Switch{Helper: "WhenSafe", Operands: "p.n, 1"},
			expected:       "if P.WhenSafe(7, func() P.Bool { return P.Bool(P.AssignsDifferently(7, p.n, 1)) }) {  } else { p.n = 1 }",
			withoutLiteral: "if P.MayChange(7) {  } else { p.n = 1 }",
		},
		"statement in a header": {
			source: "for ;;«n *= 2» {}", edit: mutant.Switch{Helper: "Changes", Alt: "n /= 2", InHeader: true},
			expected: "for ;; func() { if P.Changes(7) { n /= 2 } else { n *= 2 } }() {}",
		},
		"increment in a header": {
			source: "for ;;«i++» {}", edit: mutant.Switch{Alt: "i--", InHeader: true}, expected: "for ;;i += P.Signed(7, i, 1) {}",
		},
		"subtraction in a header": {
			source: "for ;;«i -= n» {}", edit: mutant.Switch{Alt: "i += n", InHeader: true}, expected: "for ;;i -=  P.Signed(7, i, n) {}",
		},
		"either": {
			source: "_ =«a»", edit: mutant.Switch{Form: mutant.Either, Alt: "b"}, expected: "_ = (P.MayChange(7) && P.Bool(b) || !P.Is(7) && P.Bool(a))",
		},
		"force true":  {source: "_ =«a»", edit: mutant.Switch{Form: mutant.Force, Value: true}, expected: "_ = (P.Skips(7) || P.Yields(7, P.Bool(a), P.True))"},
		"force false": {source: "_ =«a»", edit: mutant.Switch{Form: mutant.Force}, expected: "_ = (!P.Skips(7) && P.Yields(7, P.Bool(a), P.False))"},
		"observe":     {source: "_ =«a»", edit: mutant.Switch{Form: mutant.Observe, Alt: "0"}, expected: "_ = P.Yields(7, a, 0)"},
		"observe a float": {
			source: "_ =«a»", edit: mutant.Switch{Form: mutant.Observe, Helper: "YieldsFloat", Alt: "0"}, expected: "_ = P.YieldsFloat(7, a, 0)",
		},
		"flip":   {source: "_ =«a»", edit: mutant.Switch{Form: mutant.Flip, Type: flag}, expected: "_ = Flag(P.Changes(7) != P.Bool(a))"},
		"invert": {source: "_ =«a»", edit: mutant.Switch{Form: mutant.Flip, Helper: "Inverts"}, expected: "_ = (P.Skips(7) != P.Inverts(7, P.Bool(a)))"},
		"and": {
			source: "_ =«a‹&&›b»", edit: mutant.Switch{Form: mutant.Logic, Value: true, Peek: "b"},
			expected:       "_ = (P.Is(7) != (P.Left(7, P.True, P.Skips(7+1) || P.Bool(a), func() P.Bool { return P.Bool(b) }) && P.Right(7, P.True, P.Skips(7+2) || P.Bool(b))))",
			withoutLiteral: "_ = (P.Is(7) != (P.Left(7, P.True, P.Skips(7+1) || P.Bool(a), P.NoPeek) && P.Right(7, P.True, P.Skips(7+2) || P.Bool(b))))",
		},
		"or": {
			source: "_ =«a‹||›b»", edit: mutant.Switch{Form: mutant.Logic, Type: flag},
			expected: "_ = Flag(P.Is(7) != (P.Left(7, P.False, !P.Skips(7+1) && P.Bool(a), P.NoPeek) || P.Right(7, P.False, !P.Skips(7+2) && P.Bool(b))))",
		},
		"comparison": {source: "_ =«a‹<›b»", edit: mutant.Switch{Form: mutant.Compare, Helper: "Less"}, expected: "_ = (P.Less(7, a,b) == P.True)"},
		"binary operator with an imported type": {
			source: "_ =«a‹+›b»", edit: mutant.Switch{Form: mutant.Compute, Helper: "Add", Type: mutant.TypeName{Import: "time", Name: "Duration"}},
			expected: "_ = P.Add[PImport0.Duration](7, a,b)",
		},
		"unary operator": {source: "_ =«‹-›a»", edit: mutant.Switch{Form: mutant.Compute, Helper: "Negate"}, expected: "_ = P.Negate(7,  a)"},
		"constant":       {source: "_ =«1»", edit: mutant.Switch{Form: mutant.Constant, Helper: "Pick", Alt: "2", Operands: "n"}, expected: "_ = P.Pick(7, 1, 2)"},
		"compared constant": {
			source: "_ = n <«1»", edit: mutant.Switch{Form: mutant.Constant, Helper: "PickWhen", Alt: "2", Operands: "n, n < 1, n < 2"},
			expected: "_ = n < P.PickWhen(7, 1, 2, n, n < 1, n < 2)",
		},
		"line break": {
			source: "«g()»", edit: mutant.Switch{Helper: "Changes", Alt: "h(\n)"}, expected: "if P.Changes(7) { h(\n) } else { /*line :1:21*/g() }",
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect.Equal(t, renderSwitch(t, c.source, c.edit, true), c.expected)
			expect.Equal(t, renderSwitch(t, c.source, c.edit, false), cmp.Or(c.withoutLiteral, c.expected))
		})
	}
}
