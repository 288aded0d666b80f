package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/report"
)

var editSeedCount = flag.Uint64("edit-seeds", 2, "the number of random sequences of edits to check")

// A toggleModule is a module in which each input enables the only check of one function.
type toggleModule struct {
	*module
	isEnabled map[string]bool
	// testOrder lists the tests in source order. TestMask hides the mutant of Store if it comes before TestStore.
	testOrder []string
}

var toggledTests = map[string]string{
	"TestMask":     `Stored = 1`,
	"TestStore":    `Store(1); check(t, true, Stored == 1)`,
	"TestFunction": `check(t, isFunctionEnabled(), ByFunction(1) == 1)`,
	"TestConstant": `check(t, isConstantEnabled, ByConstant(1) == 1)`,
	"TestHelper":   `check(t, isHelperEnabled(), ByHelper(1) == 1)`,
	"TestContent":  `check(t, read("testdata/content") == "true", ByContent(1) == 1)`,
	"TestOptional": `_, err := os.Stat("testdata/optional"); check(t, err == nil, ByOptional(1) == 1)`,
	"TestSymlink":  `check(t, read("testdata/symlink") == "true", BySymlink(1) == 1)`,
	"TestListing":  `names, _ := os.ReadDir("testdata/listing"); check(t, len(names) > 1, ByListing(1) == 1)`,
	"TestVariable": `check(t, os.Getenv("CHECK_ENABLED") == "true", ByVariable(1) == 1)`,
}

var toggledInputs = []string{"Function", "Constant", "Helper", "Content", "Optional", "Symlink", "Listing", "Variable"}

// writeIfChanged leaves other files alone, since a cache may go by their times.
func (s *toggleModule) writeIfChanged(name, text string) {
	if old, err := os.ReadFile(filepath.Join(s.dir, name)); err != nil || string(old) != text {
		s.write(name, text)
	}
}

func (s *toggleModule) setPresence(name string, isPresent bool) {
	if isPresent {
		s.writeIfChanged(name, "")
	} else {
		expect.NoError(s.t, os.RemoveAll(filepath.Join(s.dir, name)))
	}
}

func (s *toggleModule) writeInputs() {
	source := "package m\n\nvar Stored int\n\nfunc Store(n int) { Stored = n }\n"
	for _, input := range toggledInputs {
		source += "\nfunc By" + input + "(n int) int { return n }\n"
	}
	tests := fmt.Sprintf(`package m

import ("os"; "testing")

func check(t *testing.T, isEnabled, isCorrect bool) { if isEnabled && !isCorrect { t.Fail() } }
func read(name string) string { text, _ := os.ReadFile(name); return string(text) }
func isHelperEnabled() bool { return %t }
`, s.isEnabled["Helper"])
	for _, name := range s.testOrder {
		tests += fmt.Sprintf("func %s(t *testing.T) { %s }\n", name, toggledTests[name])
	}
	for name, text := range map[string]string{
		"mutation.toml": `paths_to_mutate = ["m.go"]`, "m.go": source, "m_test.go": tests,
		"flags.go":         fmt.Sprintf("package m\n\nconst isConstantEnabled = %t\n\nfunc isFunctionEnabled() bool { return %t }\n", s.isEnabled["Constant"], s.isEnabled["Function"]),
		"testdata/content": fmt.Sprint(s.isEnabled["Content"]), "testdata/true": "true", "testdata/false": "false", "testdata/listing/first": "",
	} {
		s.writeIfChanged(name, text)
	}
	s.setPresence("testdata/optional", s.isEnabled["Optional"])
	s.setPresence("testdata/listing/second", s.isEnabled["Listing"])
	link, target := filepath.Join(s.dir, "testdata", "symlink"), fmt.Sprint(s.isEnabled["Symlink"])
	if old, _ := os.Readlink(link); old != target {
		expect.NoError(s.t, os.RemoveAll(link))
		expect.NoError(s.t, os.Symlink(target, link))
	}
	s.t.Setenv("CHECK_ENABLED", fmt.Sprint(s.isEnabled["Variable"]))
	time.Sleep(20 * time.Millisecond) // A file written as a run begins counts as changed during it.
}

// applyEdit toggles an input, or inserts, deletes or moves TestMask.
func (s *toggleModule) applyEdit(random *rand.Rand, edit string) {
	if edit != "Order" {
		s.isEnabled[edit] = !s.isEnabled[edit]
		return
	}
	maskIndex := slices.Index(s.testOrder, "TestMask")
	wasMasked := maskIndex >= 0 && maskIndex < slices.Index(s.testOrder, "TestStore")
	s.testOrder = slices.DeleteFunc(s.testOrder, func(name string) bool { return name == "TestMask" })
	if !wasMasked {
		s.testOrder = slices.Insert(s.testOrder, random.IntN(1+slices.Index(s.testOrder, "TestStore")), "TestMask")
	} else if random.IntN(2) == 0 {
		s.testOrder = append(s.testOrder, "TestMask")
	}
}

// The fresh runs are in a second directory, so that the warm cache carries its entries through the whole sequence.
func TestWarmRunEqualsAFreshOneAfterRandomEdits(t *testing.T) {
	skipUnlessLinux(t)
	for seed := range *editSeedCount {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			warm := &toggleModule{newModule(t, ""), map[string]bool{}, []string{"TestStore"}}
			for _, input := range toggledInputs {
				warm.isEnabled[input] = random.IntN(2) == 0
				warm.testOrder = slices.Insert(warm.testOrder, random.IntN(1+len(warm.testOrder)), "Test"+input)
			}
			edits := append([]string{"Order", "Order"}, toggledInputs...)
			random.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
			freshModule, request := newModule(t, ""), engine.Request{AlwaysScripts: seed%2 == 1}
			warm.writeInputs()
			previous := formatStatuses(warm.evaluate(request))
			for index, edit := range edits {
				warm.applyEdit(random, edit)
				fresh := &toggleModule{freshModule, warm.isEnabled, warm.testOrder}
				warm.writeInputs()
				fresh.writeInputs()
				actual, expected := formatStatuses(warm.evaluate(request)), formatStatuses(fresh.evaluate(engine.Request{Fresh: true}))
				if actual != expected {
					t.Fatalf("after edits of %s:\n%s", strings.Join(edits[:index+1], ", "), udiff.Unified("fresh", "warm", expected, actual))
				}
				if actual == previous {
					t.Fatalf("the edit of %s changed no status, so it checks nothing", edit)
				}
				previous = actual
			}
		})
	}
}

func TestChangeSeenOnlyThroughEnvironInvalidatesResults(t *testing.T) {
	skipUnlessLinux(t)
	m := newModule(t, twoFunctions)
	m.edit("m_test.go", `import "testing"`, `import ("os"; "slices"; "testing")`)
	m.edit("m_test.go", "Loose(2)", `if Loose(2) != 16 && slices.Contains(os.Environ(), "STRICT_CHECKS=1") { t.Fail() }`)
	before := countStatuses(m.evaluate(engine.Request{}), "Loose")
	t.Setenv("STRICT_CHECKS", "1")
	expect.DeepEqual(t, countStatuses(m.evaluate(engine.Request{}), "Loose"), map[report.Status]int{report.Killed: before[report.Survived]})
}
