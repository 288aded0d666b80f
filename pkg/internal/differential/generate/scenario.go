package generate

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// scenario is one pattern applied to one store: a few functions to mutate, and their tests in order.
type scenario struct {
	random *rand.Rand
	// index makes function names unique in the module.
	index int
	store *store
	// usesStore is false for a pattern that has state of its own, or none.
	usesStore bool
	// packageName is the package that declares the functions.
	packageName string

	// source gets mutants, and declarations do not.
	source, declarations strings.Builder
	functions            []function
	tests                []step
}

// function returns a call with the given argument.
type function func(argument int) expression

// defineFunction declares "func name(n int)", with an int result if body ends in a return statement.
// In body, GET is the store's value, "SET(value)" ends a line that assigns it, and NAME is the function's name.
func (s *scenario) defineFunction(name, body string, traits trait, evaluate func(values state, n int) int) function {
	name += strconv.Itoa(s.index)
	s.usesStore = s.usesStore || strings.Contains(body, "GET") || strings.Contains(body, "SET(")
	lines := strings.Split(strings.ReplaceAll(body, "NAME", name), "\n")
	for i, line := range lines {
		if value, isAssignment := strings.CutPrefix(line, "SET("); isAssignment {
			lines[i] = fmt.Sprintf(s.store.setFormat, strings.TrimSuffix(value, ")"))
		}
	}
	result := ""
	if strings.HasPrefix(lines[len(lines)-1], "return ") {
		result = "int"
	}
	fmt.Fprintf(&s.source, "func %s(n int) %s {\n%s\n}\n\n", name, result, strings.ReplaceAll(strings.Join(lines, "\n"), "GET", s.store.getCode))
	call := func(argument int) expression {
		code := fmt.Sprintf("%s.%s(%d)", s.packageName, name, argument)
		return expression{code, func(values state) int { return evaluate(values, argument) }, traits}
	}
	s.functions = append(s.functions, call)
	return call
}

// defineUpdate declares a function whose only effect is on the store.
func (s *scenario) defineUpdate(name, body string, update func(value, n int) int) function {
	return s.defineFunction(name, body, writesState, func(values state, n int) int {
		values[s.store.name] = update(values[s.store.name], n)
		return 0
	})
}

func (s *scenario) defineSetter(name string) function {
	return s.defineUpdate(name, "SET(n)", func(_, n int) int { return n })
}

func (s *scenario) defineAdder() function {
	return s.defineUpdate("Add", "SET(GET + n)", func(value, n int) int { return value + n })
}

// definePure declares a function without side effects.
func (s *scenario) definePure(name, body string, compute func(n int) int) function {
	return s.defineFunction(name, body, 0, func(_ state, n int) int { return compute(n) })
}

// defineArithmetic declares one of several small pure functions.
func (s *scenario) defineArithmetic(name string) function {
	k := s.drawOperand()
	switch s.random.IntN(4) {
	case 0:
		return s.definePure(name, fmt.Sprintf("return n + %d", k), func(n int) int { return n + k })
	case 1:
		return s.definePure(name, "return n * n", func(n int) int { return n * n })
	case 2:
		return s.definePure(name, fmt.Sprintf("return n & %d", k), func(n int) int { return n & k })
	default:
		return s.definePure(name, "return -n", func(n int) int { return -n })
	}
}

func (s *scenario) addTest(steps ...step) { s.tests = append(s.tests, joinSteps(steps...)) }

func (s *scenario) addDeclarations(source string) { s.declarations.WriteString(source + "\n\n") }

// drawOperand avoids 0 and 1, with which most arithmetic mutants compute the original value.
func (s *scenario) drawOperand() int { return 2 + s.random.IntN(8) }

// getTestStore returns the store as tests access it.
func (s *scenario) getTestStore() *store { return cmp.Or(s.store.alias, s.store) }

func (s *scenario) assertStore() step { return assertValue(s.getTestStore().getValue()) }

func (s *scenario) assignStore(value int) step {
	return assignValue(s.getTestStore(), newConstant(value))
}

// drawStep returns a step that is no part of the pattern.
func (s *scenario) drawStep() step {
	switch choice := s.random.IntN(6); {
	case s.usesStore && choice == 0:
		return s.assignStore(s.random.IntN(10))
	case s.usesStore && choice == 1:
		return s.assertStore()
	case s.usesStore && choice == 2:
		return assertValue(weaken(s.getTestStore().getValue()))
	default:
		return runCall(drawElement(s.random, s.functions)(s.random.IntN(10)))
	}
}

func drawElement[T any](random *rand.Rand, elements []T) T {
	return elements[random.IntN(len(elements))]
}
