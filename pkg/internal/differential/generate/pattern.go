package generate

import "fmt"

// pattern is one way in which the status of a mutant depends on more than the test that covers it.
type pattern struct {
	name string
	// weight is the relative frequency. Patterns with hanging mutants are rare, because each costs a timeout.
	weight int
	build  func(*scenario)
}

func listPatterns() []pattern {
	return []pattern{
		{"earlier test masks a mutant", 20, buildMaskingTest},
		{"later test fails through state", 20, buildLaterFailure},
		{"reset between tests", 10, buildReset},
		{"mutant leaks state", 15, buildLeak},
		{"mutant writes state", 10, buildConditionalWrite},
		{"mutants cancel each other", 15, buildCancellingPair},
		{"mutant masks another", 10, buildMaskingPair},
		{"mutant skips another", 10, buildSkippingPair},
		{"mutants fail only together", 10, buildRedundantPair},
		{"sync.Once", 8, buildOnce},
		{"cache", 8, buildCache},
		{"goroutine outlives its test", 10, buildLateGoroutine},
		{"subtests share locals", 8, buildSharedLocals},
		{"parallel subtests share locals", 8, buildParallelLocals},
		{"weak tests", 15, buildWeakTests},
		{"closure name", 4, buildClosureName},
		{"longer finite loop", 5, buildLongerLoop},
		{"slower fallback", 5, buildSlowerFallback},
		{"hang", 2, buildHang},
	}
}

// buildMaskingTest has a second test that kills the setter's mutant only when it runs alone.
func buildMaskingTest(s *scenario) {
	set, value := s.defineSetter("Set"), s.drawOperand()
	get := s.defineFunction("Get", "return GET + n", 0, func(values state, n int) int { return values[s.store.name] + n })
	s.addTest(s.assignStore(value))
	s.addTest(runCall(set(value)), drawElement(s.random, []step{assertValue(get(s.random.IntN(2))), s.assertStore()}))
}

// buildLaterFailure has a killing test that covers no mutant.
func buildLaterFailure(s *scenario) {
	k := s.drawOperand()
	scale := s.defineUpdate("AddScaled", fmt.Sprintf("SET(GET + n*%d)", k), func(value, n int) int { return value + n*k })
	s.addTest(runCall(scale(s.drawOperand())))
	s.addTest(s.assertStore())
}

// buildReset has first and last tests that fail together, with no mutant, unless the second runs.
func buildReset(s *scenario) {
	add := s.defineAdder()
	s.addTest(runCall(add(s.drawOperand())))
	s.addTest(s.assignStore(s.random.IntN(2)))
	s.addTest(runCall(add(s.random.IntN(2))), s.assertStore())
}

// buildLeak has a test that leaves state behind only under a mutant.
func buildLeak(s *scenario) {
	body := "previous := GET\nSET(n)\nresult := GET\nSET(previous)\nreturn result"
	override := s.defineFunction("Override", body, writesState, func(_ state, n int) int { return n })
	s.addTest(assertValue(override(s.drawOperand())))
	s.addTest(s.assertStore())
}

// buildConditionalWrite has an assignment that is covered only under a mutant.
func buildConditionalWrite(s *scenario) {
	limit := s.drawOperand()
	record := s.defineUpdate("RecordExcess", fmt.Sprintf("if n > %d {\nSET(n)\n}", limit), func(value, n int) int {
		if n > limit {
			return n
		}
		return value
	})
	s.addTest(runCall(record(limit - s.random.IntN(2))))
	s.addTest(s.assertStore())
}

// buildCancellingPair has mutants that the last test kills one at a time, but not in pairs.
func buildCancellingPair(s *scenario) {
	add, amount := s.defineAdder(), s.drawOperand()
	subtract := s.defineUpdate("Subtract", "SET(GET - n)", func(value, n int) int { return value - n })
	s.addTest(runCall(add(amount)))
	s.addTest(runCall(subtract(amount)))
	s.addTest(s.assertStore())
}

// buildMaskingPair has a survivor, "if true" in the clamp, that repairs the effect of the setter's mutant.
func buildMaskingPair(s *scenario) {
	set, limit := s.defineSetter("Set"), s.drawOperand()
	clamp := s.defineUpdate("Clamp", "if GET > n {\nSET(n)\n}", func(value, n int) int { return min(value, n) })
	s.addTest(runCall(set(limit)))
	s.addTest(runCall(clamp(limit)))
	s.addTest(s.assertStore())
}

// buildSkippingPair has a survivor under which the mutants of another function are not covered.
func buildSkippingPair(s *scenario) {
	set, compute := s.defineSetter("Enable"), s.defineArithmetic("Compute")
	result, declaration := declareLocal("result")
	call := compute(s.drawOperand())
	s.addTest(runCall(set(s.drawOperand())))
	s.addTest(declaration, runIfUnchanged(s.getTestStore(), joinSteps(runSubtest(assignValue(result, call)), runSubtest(assertValue(result.getValue())))))
}

// buildRedundantPair has two survivors that fail the last test when both are active.
func buildRedundantPair(s *scenario) {
	value := s.drawOperand()
	s.addTest(runCall(s.defineSetter("Configure")(value)))
	s.addTest(runCall(s.defineSetter("Reconfigure")(value)))
	s.addTest(s.assertStore())
}

// buildOnce has mutants that only the first test covers, and that only the second can kill.
func buildOnce(s *scenario) {
	s.addDeclarations("var Once sync.Once\nvar OnceResult int")
	body := "core.Once.Do(func() {\ncore.OnceResult = n * n\n})\nreturn core.OnceResult"
	load := s.defineFunction("LoadOnce", body, writesState, func(values state, n int) int {
		if _, isLoaded := values["once"]; !isLoaded {
			values["once"] = n * n
		}
		return values["once"]
	})
	s.addTest(runCall(load(s.random.IntN(4))))
	s.addTest(assertValue(load(s.drawOperand())))
}

// buildCache has a second test that reads the entry that the first computed.
func buildCache(s *scenario) {
	s.addDeclarations("var Cache = map[int]int{}")
	body := "if _, isCached := core.Cache[n]; !isCached {\ncore.Cache[n] = n + n\n}\nreturn core.Cache[n]"
	lookUp, key := s.defineFunction("LookUp", body, writesState, func(_ state, n int) int { return n + n }), s.drawOperand()
	s.addTest(runCall(lookUp(key)))
	s.addTest(assertValue(lookUp(key)))
}

// buildLateGoroutine has a goroutine that the first test starts and that runs its mutants during the second.
func buildLateGoroutine(s *scenario) {
	s.addDeclarations(`
var waiting []chan struct{}

func Spawn(task func()) {
	signal := make(chan struct{})
	waiting = append(waiting, signal)
	go func() {
		<-signal
		task()
		close(signal)
	}()
}

func Drain() {
	for _, signal := range waiting {
		signal <- struct{}{}
		<-signal
	}
	waiting = nil
}`)
	start := s.defineFunction("StartAdd", "core.Spawn(func() {\nSET(GET + n)\n})", writesState, func(values state, n int) int {
		values["pending"] += n
		return 0
	})
	drain := expression{"core.Drain()", func(values state) int {
		values[s.store.name] += values["pending"]
		values["pending"] = 0
		return 0
	}, writesState}
	s.addTest(runCall(start(s.drawOperand())))
	s.addTest(runCall(drain))
	s.addTest(s.assertStore())
}

// buildSharedLocals has subtests that cover the mutants, and a sibling that asserts on their result.
func buildSharedLocals(s *scenario) {
	total, declaration := declareLocal("total")
	accumulate := func(name string) step {
		return runSubtest(assignValue(total, newSum(total.getValue(), s.defineArithmetic(name)(s.drawOperand()))))
	}
	s.addTest(declaration, accumulate("First"), accumulate("Second"), runSubtest(assertValue(total.getValue())))
}

// buildParallelLocals has parallel subtests that cover the mutants, and a parent that asserts on their results.
func buildParallelLocals(s *scenario) {
	left, leftDeclaration := declareLocal("left")
	right, rightDeclaration := declareLocal("right")
	group := runSubtest(
		runParallelSubtest(assignValue(left, s.defineArithmetic("Left")(s.drawOperand()))),
		runParallelSubtest(assignValue(right, s.defineArithmetic("Right")(s.drawOperand()))),
	)
	s.addTest(leftDeclaration, rightDeclaration, group, assertValue(newSum(left.getValue(), right.getValue())))
}

// buildWeakTests leaves survivors in several functions, and one function that its tests do not call.
func buildWeakTests(s *scenario) {
	s.addTest(runCall(s.defineArithmetic("Unchecked")(s.random.IntN(4))))
	s.addTest(assertValue(weaken(s.defineArithmetic("Checked")(s.random.IntN(10)))))
	s.defineArithmetic("Unused")
}

// buildClosureName has a test that checks the run-time name of a closure, and nothing about the function that it calls.
func buildClosureName(s *scenario) {
	s.addDeclarations(`
func RunNamed(suffix string, closure func()) {
	if name := runtime.FuncForPC(reflect.ValueOf(closure).Pointer()).Name(); !strings.HasSuffix(name, suffix) {
		panic(name)
	}
	closure()
}`)
	call := s.defineArithmetic("Compute")(s.drawOperand())
	// The compiler renames the closures of an inlined function.
	s.source.WriteString("//go:noinline\n")
	start := s.definePure("Start", "core.RunNamed(\".NAME.func1\", func() {\n"+call.code+"\n})", func(int) int { return 0 })
	s.addTest(runCall(start(0)))
}

// buildLongerLoop has survivors that iterate 2 million times instead of fewer than 11. That takes a few milliseconds,
// far below any timeout.
func buildLongerLoop(s *scenario) {
	s.addDeclarations(`
func Advance(index *int) bool {
	*index++
	return *index < 2_000_000
}`)
	body := "var index int\nfor core.Advance(&index) {\nif index > n {\nbreak\n}\n}\nreturn n"
	s.addTest(assertValue(s.definePure("Search", body, func(n int) int { return n })(s.drawOperand())))
}

// buildSlowerFallback has survivors that compute the same result after a sleep, or by a recursion 200,000 calls deep.
func buildSlowerFallback(s *scenario) {
	s.addDeclarations("func FallBack(resolve func(int) int, n int) int {\n" + drawElement(s.random, []string{
		"if n > 200_000 {\nreturn n\n}\nreturn resolve(n+1) - 1",
		"time.Sleep(50 * time.Millisecond)\nreturn n",
	}) + "\n}")
	body := "if n < 10 {\nreturn n\n}\nreturn core.FallBack(NAME, n)"
	s.addTest(assertValue(s.definePure("Resolve", body, func(n int) int { return n })(s.drawOperand())))
}

// buildHang has mutants that loop forever or deadlock, without allocating.
func buildHang(s *scenario) {
	body := drawElement(s.random, []string{
		"var count int\nfor count < n {\ncount++\n}\nreturn count",
		"result := make(chan int)\ngo func() {\nresult <- n\n}()\nreturn <-result",
	})
	s.addTest(assertValue(s.definePure("Wait", body, func(n int) int { return n })(s.drawOperand())))
}
