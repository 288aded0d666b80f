package generate

import (
	"fmt"
	"strings"
)

// state is the model of one test process: the unmutated program's shared values, by name.
// It supplies the expected value of every assertion.
type state map[string]int

// trait restricts the phases in which code can run.
type trait uint8

const (
	writesState trait = 1 << iota
	asserts
	usesTestingT
	usesTestFileVariable
)

// expression is Go source together with its effect on the model.
type expression struct {
	code     string
	evaluate func(state) int
	traits   trait
}

func newConstant(value int) expression {
	return expression{code: fmt.Sprint(value), evaluate: func(state) int { return value }}
}

func newSum(left, right expression) expression {
	evaluate := func(s state) int { return left.evaluate(s) + right.evaluate(s) }
	return expression{"(" + left.code + " + " + right.code + ")", evaluate, left.traits | right.traits}
}

// weaken returns the parity of e, which hides the mutants that change e by an even number.
func weaken(e expression) expression {
	return expression{e.code + "%2", func(s state) int { return e.evaluate(s) % 2 }, e.traits}
}

// bodyWriter renders the body of one function while it runs that body on the model.
type bodyWriter struct {
	state state
	phase phase
	code  strings.Builder
	// output is the expected output of an example.
	output       strings.Builder
	subtestCount int
}

func (w *bodyWriter) writeLine(format string, arguments ...any) {
	fmt.Fprintf(&w.code, format+"\n", arguments...)
}

// step is a sequence of statements in a test.
type step struct {
	write  func(*bodyWriter)
	traits trait
}

func joinSteps(steps ...step) step {
	joined := step{write: func(w *bodyWriter) {
		for _, s := range steps {
			s.write(w)
		}
	}}
	for _, s := range steps {
		joined.traits |= s.traits
	}
	return joined
}

func newStatement(code string) step {
	return step{write: func(w *bodyWriter) { w.writeLine("%s", code) }}
}

// runCall calls a function and discards its result.
func runCall(call expression) step {
	return step{func(w *bodyWriter) {
		call.evaluate(w.state)
		w.writeLine("%s", call.code)
	}, call.traits}
}

func assignValue(target *store, value expression) step {
	return step{func(w *bodyWriter) {
		w.state[target.name] = value.evaluate(w.state)
		w.writeLine(target.setFormat, value.code)
	}, value.traits | target.traits | writesState}
}

// assertValue compares e with its value in the model, in the form that the phase allows.
func assertValue(e expression) step {
	return step{func(w *bodyWriter) {
		expected := e.evaluate(w.state)
		switch w.phase {
		case internalExample, externalExample:
			w.writeLine("fmt.Println(%s)", e.code)
			fmt.Fprintf(&w.output, "// %d\n", expected)
		case internalTest, externalTest, parallelTest:
			w.writeLine("if actual := %s; actual != %d {\nt.Errorf(\"actual %%d, expected %[2]d\", actual)\n}", e.code, expected)
		default:
			w.writeLine("if actual := %s; actual != %d {\npanic(actual)\n}", e.code, expected)
		}
	}, e.traits | asserts}
}

// runIfUnchanged skips body when a mutant has changed the value of condition.
func runIfUnchanged(condition *store, body step) step {
	return step{func(w *bodyWriter) {
		w.writeLine("if %s == %d {", condition.getCode, w.state[condition.name])
		body.write(w)
		w.writeLine("}")
	}, body.traits | condition.traits}
}

// declareLocal returns a local variable of a test as a store, and its declaration.
func declareLocal(name string) (*store, step) {
	return &store{name: name, getCode: name, setFormat: name + " = %s"}, step{func(w *bodyWriter) {
		w.state[name] = 0
		w.writeLine("var %s int", name)
	}, usesTestingT}
}

func runSubtest(steps ...step) step {
	body := joinSteps(steps...)
	return step{func(w *bodyWriter) {
		w.subtestCount++
		w.writeLine("t.Run(\"case%d\", func(t *testing.T) {", w.subtestCount)
		body.write(w)
		w.writeLine("})")
	}, body.traits | usesTestingT}
}

// runParallelSubtest requires that body shares no written state with its siblings.
func runParallelSubtest(body step) step {
	return runSubtest(newStatement("t.Parallel()"), body)
}
