// Package generate creates small, seeded Go modules whose tests are deterministic and share state.
//
// A module combines a few scenarios. Each applies a random pattern, such as "an earlier test masks a mutant",
// to a random store, such as the environment, and spreads its tests over random phases, such as init or examples.
// A model of the shared state computes the expected values, so the tests pass in any combination.
package generate

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// ModulePath is the path of every generated module.
const ModulePath = "example.com/generated"

// The packages of a module. The client imports the core.
const (
	corePackage   = "core"
	clientPackage = "client"
)

// scenarioCount gives most modules 10 to 20 mutants.
const scenarioCount = 3

// Module is a generated module.
type Module struct {
	// Features names the patterns, stores and test layouts that the module uses, in sorted order.
	Features []string

	random    *rand.Rand
	features  map[string]bool
	stores    []*store
	scenarios []*scenario
	tests     []test
	// hasDuplicateNames is set when a package and its external test package use the same test names.
	hasDuplicateNames bool
	// phases has each phase as often as its weight.
	phases   []phase
	settings []string
}

// phase is a part of a test process. The constants are in execution order.
type phase int

const (
	packageInit phase = iota
	testInit
	beforeTests
	internalTest
	externalTest
	parallelTest
	internalExample
	externalExample
	afterTests
)

func (p phase) String() string {
	return [...]string{
		"package init", "test init", "TestMain set-up", "internal test", "external test", "parallel test",
		"internal example", "external example", "TestMain teardown",
	}[p]
}

// test is a step with its position in the test process of one package.
type test struct {
	step
	packageName string
	phase       phase
	// order interleaves the scenarios within a phase.
	order float64
}

// NewModule returns the module of a seed.
func NewModule(seed uint64) *Module {
	m := &Module{random: rand.New(rand.NewPCG(seed, 0)), features: map[string]bool{}}
	m.phases = m.drawPhaseWeights()
	patterns, stores := listPatterns(), listStores()
	for index := range scenarioCount {
		s := &scenario{random: m.random, index: index + 1, store: drawElement(m.random, stores), packageName: corePackage}
		if len(m.stores) > 0 && m.drawFeature("scenarios share a store", 0.15) {
			s.store = drawElement(m.random, m.stores)
		}
		if m.drawFeature("mutants in a second package", 0.07) {
			s.packageName = clientPackage
		}
		selected := drawPattern(m.random, patterns)
		patterns = slices.DeleteFunc(patterns, func(p pattern) bool { return p.name == selected.name })
		m.features[selected.name] = true
		selected.build(s)
		if s.usesStore && !slices.Contains(m.stores, s.store) {
			m.features[s.store.name] = true
			m.stores = append(m.stores, s.store)
			stores = slices.DeleteFunc(stores, func(other *store) bool {
				return other == s.store || other.resource != "" && other.resource == s.store.resource
			})
		}
		m.scenarios = append(m.scenarios, s)
		m.scheduleScenario(s)
	}
	slices.SortStableFunc(m.tests, func(a, b test) int { return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.order, b.order)) })
	hasPhases := func(a, b phase) bool { return m.features[a.String()] && m.features[b.String()] }
	m.hasDuplicateNames = hasPhases(internalExample, externalExample) && m.drawFeature("duplicate example names", 0.5) ||
		hasPhases(internalTest, externalTest) && m.drawFeature("duplicate test names", 0.3)
	if m.drawFeature("one worker", 0.15) {
		m.settings = append(m.settings, "max_workers = 1")
	}
	if m.drawFeature("body removal", 0.1) {
		m.settings = append(m.settings, `enable_operators = ["body_removal"]`)
	}
	m.Features = slices.Sorted(maps.Keys(m.features))
	return m
}

// drawFeature reports whether the module gets the named feature, and records it if so.
func (m *Module) drawFeature(name string, probability float64) bool {
	isDrawn := m.random.Float64() < probability
	if isDrawn {
		m.features[name] = true
	}
	return isDrawn
}

// drawPhaseWeights gives most modules mostly ordinary tests.
func (m *Module) drawPhaseWeights() []phase {
	common := []phase{internalTest, internalTest}
	if m.drawFeature("mostly examples", 0.1) {
		common = []phase{internalExample, externalExample}
	}
	return append(slices.Repeat(common, 11), externalTest, externalTest, externalTest, parallelTest, parallelTest,
		packageInit, testInit, beforeTests, internalExample, externalExample, afterTests)
}

func drawPattern(random *rand.Rand, patterns []pattern) pattern {
	var weighted []pattern
	for _, p := range patterns {
		weighted = append(weighted, slices.Repeat([]pattern{p}, p.weight)...)
	}
	return drawElement(random, weighted)
}

// scheduleScenario adds random steps to the tests of s, and assigns the tests to packages.
func (m *Module) scheduleScenario(s *scenario) {
	steps := s.tests
	for m.random.Float64() < 0.3 {
		steps = slices.Insert(steps, m.random.IntN(len(steps)+1), s.drawStep())
	}
	if len(steps) > 1 && m.drawFeature("scenario as subtests", 0.15) {
		for i := range steps {
			steps[i] = runSubtest(steps[i])
		}
		steps = []step{joinSteps(steps...)}
	}
	switch {
	case s.packageName == clientPackage:
		m.scheduleTests(s, clientPackage, steps)
	case m.drawFeature("tests in a second package", 0.12):
		m.scheduleTests(s, clientPackage, steps)
		// The package's own tests cover the mutants too, but are unlikely to kill them.
		m.scheduleTests(s, corePackage, []step{s.drawStep()})
	default:
		m.scheduleTests(s, corePackage, steps)
	}
}

// scheduleTests gives steps random phases and positions, in ascending order.
func (m *Module) scheduleTests(s *scenario, packageName string, steps []step) {
	phases, orders := make([]phase, len(steps)), make([]float64, len(steps))
	for i := range steps {
		phases[i], orders[i] = drawElement(m.random, m.phases), m.random.Float64()
	}
	slices.Sort(phases)
	slices.Sort(orders)
	for i, current := range steps {
		selected := phases[i]
		switch {
		case selected == parallelTest && current.traits&writesState != 0:
			selected = externalTest
		case current.traits&usesTestingT != 0:
			selected = min(max(selected, internalTest), externalTest)
		case selected == packageInit && (current.traits&(asserts|usesTestFileVariable) != 0 || s.packageName != corePackage):
			selected = testInit
		}
		m.features[selected.String()] = true
		// An engine may run cheap tests first, so cost must not follow source order.
		switch {
		case selected < internalTest:
		case m.drawFeature("test that sleeps", 0.1):
			current = joinSteps(current, newStatement("time.Sleep(5 * time.Millisecond)"))
		case m.drawFeature("test that allocates", 0.2):
			current = joinSteps(current, newStatement("core.AllocateMemory(1 << 21)"))
		}
		m.tests = append(m.tests, test{current, packageName, selected, orders[i]})
	}
}

func (m *Module) renderConfig() string {
	return strings.Join(append([]string{`do_not_mutate = ["core/helpers.go"]`}, m.settings...), "\n") + "\n"
}
