package instrument

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// A template is a switch's text before the original, in place of its operator, and after it. In it, @ is the
// probe, # the key and ? the type argument; what is in capitals between $ signs is filled in.
type template struct{ open, operator, closing string }

func selectTemplate(s site) template {
	switch s.Form {
	case mutant.Statement:
		t := template{open: "if @.$HELPER$(#$PEEK$) { $ALT$ } else { ", closing: " }"}
		if s.InHeader {
			t = template{open: "func() { " + t.open, closing: t.closing + " }()"}
		}
		return t
	case mutant.Either:
		return template{open: "(@.MayChange(#) && @.Bool($ALT$) || !@.Is(#) && @.Bool(", closing: "))"}
	case mutant.Force:
		if s.Value {
			return template{open: "(@.Skips(#) || @.Yields(#, @.Bool(", closing: "), @.True))"}
		}
		return template{open: "(!@.Skips(#) && @.Yields(#, @.Bool(", closing: "), @.False))"}
	case mutant.Observe:
		return template{open: "@." + cmp.Or(s.Helper, "Yields") + "(#, ", closing: ", $ALT$)"}
	case mutant.Flip:
		if s.Helper == "Inverts" {
			return template{open: "$TYPE$(@.Skips(#) != @.Inverts(#, @.Bool(", closing: ")))"}
		}
		return template{open: "$TYPE$(@.Changes(#) != @.Bool(", closing: "))"}
	case mutant.Logic:
		left, right := "(#+"+strconv.Itoa(probe.DropLeft)+")", "(#+"+strconv.Itoa(probe.DropRight)+")"
		if s.Value {
			return template{
				"$TYPE$(@.Is(#) != (@.Left(#, @.True, @.Skips" + left + " || @.Bool(",
				")$PEEK$) && @.Right(#, @.True, @.Skips" + right + " || @.Bool(", "))))",
			}
		}
		return template{
			"$TYPE$(@.Is(#) != (@.Left(#, @.False, !@.Skips" + left + " && @.Bool(",
			")$PEEK$) || @.Right(#, @.False, !@.Skips" + right + " && @.Bool(", "))))",
		}
	case mutant.Compare:
		// Comparing with True leaves the result untyped, as the original's is.
		return template{"(@.$HELPER$?(#, ", ",", ") == @.True)"}
	case mutant.Compute:
		if s.Operator.Start == s.Start {
			return template{"@.$HELPER$?(#, ", " ", ")"}
		}
		return template{"@.$HELPER$?(#, ", ",", ")"}
	}
	return template{open: "@.$HELPER$?(#, ", closing: ", $ALT$$PEEK$)"}
}

// writeSwitch adds a switch. Unless mayAddLiteral is set, the trace does without what it would evaluate in one.
func (w *writer) writeSwitch(all *edits, s site, mayAddLiteral bool) {
	if step := findSignedStep(s.Switch); step != nil {
		w.writeSignedStep(all, s, step)
		return
	}
	if s.Helper == "WhenSafe" && !mayAddLiteral {
		s.Helper = "MayChange"
	}
	typeName, typeArgument := w.spellType(s.Type), ""
	if typeName != "" {
		typeArgument = "[" + typeName + "]"
	}
	if s.Form == mutant.Statement && s.Operands != "" && s.Helper != "MayChange" {
		s.Peek = fmt.Sprintf("%s.AssignsDifferently(%d, %s)", prefix, s.key, s.Operands)
	}
	peek := ""
	switch {
	case s.Helper == "PickWhen":
		peek = ", " + s.Operands
	case s.Helper == "When":
		peek = ", " + prefix + ".Bool(" + s.Peek + ")"
	case s.Peek != "" && mayAddLiteral:
		peek = ", func() " + prefix + ".Bool { return " + prefix + ".Bool(" + s.Peek + ") }"
	case s.Form == mutant.Logic:
		peek = ", " + prefix + ".NoPeek"
	}
	fill := strings.NewReplacer("@", prefix, "#", strconv.Itoa(int(s.key)), "?", typeArgument,
		"$HELPER$", s.Helper, "$TYPE$", typeName, "$PEEK$", peek, "$ALT$", s.Alt)
	t := selectTemplate(s)
	// The space keeps the opener apart from a keyword before it.
	all.wrap(s.Span, int(s.Form), w.keepLines(" "+fill.Replace(t.open), s.Start), w.keepLines(fill.Replace(t.closing), s.End))
	if t.operator != "" {
		all.replace(s.Operator, w.keepLines(fill.Replace(t.operator), s.Operator.End))
	}
}

func (w *writer) writeSignedStep(all *edits, s site, step *signedStep) {
	call := fmt.Sprintf(" %s.Signed(%d, %s, ", prefix, s.key, w.file.Text(step.counter))
	if step.amount != nil {
		all.wrap(w.getSpan(step.amount), outermost, call, ")")
		return
	}
	all.replace(step.operator, fmt.Sprintf(" %c=%s1)", w.file.Source[step.operator.Start], call))
}
