package instrument

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

func TestSwitchRenamesAClosureOnlyByCopyingItOrAddingOneBeforeIt(t *testing.T) {
	copies, inHeader := mutant.Switch{Alt: "h(func() {})"}, mutant.Switch{Alt: "n /= 2", InHeader: true}
	for _, c := range []struct {
		source   string
		edit     mutant.Switch
		expected bool
	}{
		{"func f() { «g(func() {})» }", copies, true},
		{"func f() { _ = «func() {}» }", copies, true},
		{"func f() { «g(func() {})» }", mutant.Switch{Alt: "h()"}, false},
		{"func f() { «g(func() {})» }", mutant.Switch{Alt: "if false { g(func() {}) }"}, false},
		{`func f() { g(func() {}); «g("func")»; g(func() {}) }`, copies, false},
		{"var v = «g(func() {})»", copies, false},
		{"var v = func() { «g(func() {})» }", copies, true},
		{"func f() { for ;; «n *= 2» { g(func() {}) } }", inHeader, true},
		{"func f() { g(func() {}); for ;; «n *= 2» {} }", inHeader, false},
		{"func f() { g(func() { for ;; «n *= 2» {} }); g(func() {}) }", inHeader, false},
		{"func f() { for ;; «n++» { g(func() {}) } }", mutant.Switch{Alt: "n--", InHeader: true}, false},
	} {
		if actual := renamesClosure(locateSwitch(t, c.source, c.edit)); actual != c.expected {
			t.Errorf("%s with %q: actual %t, expected %t", c.source, c.edit.Alt, actual, c.expected)
		}
	}
}

func TestSignedStepIsAReversalOfACounterWithoutEffects(t *testing.T) {
	for _, c := range []struct {
		statement, alternative string
		expected               bool
	}{
		{"i++", "i--", true},
		{"p.i--", "p.i++", true},
		{"i += g()", "i -= g()", true},
		{"i -= 2", "i += 2", true},
		{"i++", "", false},
		{"i += 2", "i -= 3", false},
		{"i *= 2", "i  2", false},
		{"g()", "", false},
		{"a[g()]++", "a[g()]--", false},
		{"a[<-c]++", "a[<-c]--", false},
		{"p.\ni++", "p.\ni--", false},
	} {
		s := locateSwitch(t, "func f() { for ;; «"+c.statement+"» {} }", mutant.Switch{Alt: c.alternative, InHeader: true})
		if actual := findSignedStep(s) != nil; actual != c.expected {
			t.Errorf("%q with %q: actual %t, expected %t", c.statement, c.alternative, actual, c.expected)
		}
		s.InHeader = false
		expect.Equal(t, findSignedStep(s), nil)
	}
}
