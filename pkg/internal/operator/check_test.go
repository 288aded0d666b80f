package operator_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
)

func TestEditIsListedExactlyWhenItsPackageCompiles(t *testing.T) {
	for _, name := range []string{"testdata/risky.txtar", "testdata/module.txtar"} {
		archive, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pkg := loadtest.CheckArchive(t, string(archive))
		var candidates []*mutant.Mutant
		listed, _ := find(pkg, pkg.Files, operator.Options{Enable: listOptInNames(), Keep: func(m *mutant.Mutant) bool {
			candidates = append(candidates, m)
			return true
		}})
		for _, m := range candidates {
			if err, isListed := check(pkg, m), slices.Contains(listed, m); isListed != (err == nil) {
				t.Errorf("listed = %t, type error = %v: %s", isListed, err, describe(m))
			}
		}
		if len(listed) == len(candidates) {
			t.Errorf("%s: expected some of %d edits not to compile", name, len(candidates))
		}
	}
}

func TestLongChainIsNotRepeatedForEachOperator(t *testing.T) {
	var terms strings.Builder
	for i := range 100 {
		fmt.Fprintf(&terms, "s == \"%01000d\" ||\n", i)
	}
	archive := "-- m.go --\npackage m\n\nfunc F(s string) bool {\nreturn " + terms.String() + "len(s) > 1\n}\n"
	pkg := loadtest.CheckArchive(t, archive)
	mutants, _ := find(pkg, pkg.Files, operator.Options{})
	dropCount, textSize := 0, 0
	for _, m := range mutants {
		textSize += m.End - m.Start + len(m.Replacement)
		if strings.HasSuffix(m.Description, "is dropped") && check(pkg, m) == nil {
			dropCount++
		}
	}
	if dropCount != 101 || textSize > 10*len(archive) {
		t.Errorf("%d of 101 operands are dropped, and the mutants hold %d bytes for a file of %d", dropCount, textSize, len(archive))
	}
}

func TestAllocationIsLinearInTheSizeOfAFunction(t *testing.T) {
	if testing.Short() {
		t.Skip("type-checks thousands of mutants")
	}
	for name, shape := range map[string]struct{ header, repeated, footer string }{
		"switch":  {"switch n {", "case %d:\nreturn n + 200", "}"},
		"panics":  {"switch n {", "case %d:\npanic(n)", "}"},
		"loops":   {"for n > 0 {", "if n == %d {\ncontinue\n}", "}"},
		"labels":  {"", "goto l%[1]d\nl%[1]d:\nn++", ""},
		"map":     {"_ = map[int][]func() int{", "%d: {nil, func() int { return 200 }},", "}"},
		"array":   {"_ = [...]int{", "%d: F(200),", "}"},
		"structs": {"_ = []struct{ a, b int }{", "{a: %d, b: F(n)},", "}"},
	} {
		measureAllocation := func(count int) uint64 {
			var source strings.Builder
			for i := range count {
				fmt.Fprintf(&source, shape.repeated+"\n", 2*i)
			}
			archive := "-- m.go --\npackage m\n\nfunc F(n int) int {\n" + shape.header + "\n" + source.String() + shape.footer + "\nreturn n\n}\n"
			pkg := loadtest.CheckArchive(t, archive)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if mutants, _ := find(pkg, pkg.Files, operator.Options{Enable: listOptInNames()}); len(mutants) < count {
				t.Errorf("%s: %d mutants in %d repetitions", name, len(mutants), count)
			}
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := measureAllocation(200), measureAllocation(800); large > 5*small {
			t.Errorf("%s: 4 times the code allocates %d bytes, against %d", name, large, small)
		}
	}
}
