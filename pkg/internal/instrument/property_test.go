package instrument_test

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/thresh-go/thresh/pkg/internal/instrument"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
	"github.com/thresh-go/thresh/pkg/internal/probe"
)

var (
	seed      = flag.Int("seed", 1, "the seed of the first generated function")
	functions = flag.Int("functions", 12, "how many functions to generate")
)

// driver compares the switched functions with plain copies of the originals and of every mutant.
const driver = `package m

import (
	"fmt"
	"math"

	probe "example.com/m/threshprobe"
)

type F = func(int, int, uint8, float64, []int, *Box) (int, bool, error)

type Case struct {
	Switched, Original, Edited F
	Key                        uint32
	Effects                    bool
	Name                       string
}

func Check(cases []Case) {
	differing := 0
	for _, c := range cases {
		differs := false
		for i := range 48 {
			run := func(f F, active uint32, tracing bool) string {
				probe.Set(active, tracing, c.Key)
				p := &Box{i % 5}
				if i%7 == 6 {
					p = nil
				}
				return Run(f, i%6-2, i/6%4, []float64{0, 1, -2.5, math.NaN(), 0.5}[i%5], p)
			}
			original, edited := run(c.Original, 0, false), run(c.Edited, 0, false)
			for _, got := range [][3]string{
				{"dormant", run(c.Switched, 0, false), original},
				{"active", run(c.Switched, c.Key, false), edited},
				{"traced", run(c.Switched, 0, true), original},
			} {
				if got[1] != got[2] {
					fmt.Printf("%s, input %d: %q\n", c.Name, i, got)
				}
			}
			if bits := probe.Seen(c.Key); edited != original && (bits == 0 || bits == probe.Covered && !c.Effects) {
				fmt.Printf("%s, input %d: the trace saw no infection\n", c.Name, i)
			}
			differs = differs || edited != original
		}
		if differs {
			differing++
		}
	}
	if differing > len(cases)/4 {
		fmt.Print("ok")
	}
}
`

// controls lets one process act as many.
const controls = `package probe

func init() { useShared(new(Shared)) }

func Set(key uint32, trace bool, watched uint32) {
	if on := key != 0 || trace; on != isSwitched[0] {
		for i := range isSwitched {
			isSwitched[i] = on
		}
	}
	clear(activeKeys[:])
	activeKeys[GetSlot(key)], tracing, isLeader = key, trace, false
	for k := max(watched&(1<<SlotBits-1), 2) - 2; k < watched&(1<<SlotBits-1)+3; k++ {
		shared.Cells[k] = 0
	}
}

func Seen(key uint32) int32 { return *getCell(key) }
`

func TestSwitchedMutantsBehaveAsEditedSource(t *testing.T) {
	loadtest.SkipIfShort(t)
	const header = "package m\n\nfunc "
	dir := loadtest.Module(t, "-- prelude.go --\n"+prelude+"-- m_test.go --\npackage m\n")
	copies := "package m\n\n"
	for i := range *functions {
		text := rapid.Custom(function).Example(*seed + i)
		loadtest.Write(t, dir, fmt.Sprintf("f%d.go", i), fmt.Sprintf("%sf%d%s", header, i, text))
		copies += fmt.Sprintf("func f%dOriginal%s", i, text)
	}
	graph := loadtest.Graph(t, dir)
	pkg := loadtest.Typed(t, graph)
	mutants := operator.Find(pkg, pkg.Files[:*functions], operator.Options{
		Enable: []string{"argument_swap", "body_removal"},
		Keep: func(m *mutant.Mutant) bool {
			return !strings.Contains(string(m.File.Source[m.Start:m.End]), "burn()") || m.Operator != "statement_removal"
		},
	})
	program, err := instrument.New(graph, mutants, func(path string) string { return path })
	if err != nil {
		t.Fatal(err)
	}
	texts := program.GetOverlay(graph.Own, true)
	texts[filepath.Join(dir, "threshprobe", "hooks.go")] = []byte(controls)
	delete(texts, filepath.Join(dir, "threshprobe", "hooks_unix.go"))
	for path, text := range texts {
		loadtest.Write(t, "", path, string(text))
	}
	cases, switched := "", 0
	for i, m := range mutants {
		if program.GetKey(m) == 0 {
			continue
		}
		switched++
		copies += fmt.Sprintf("func edited%d%s", i, m.Apply()[len(header)+len(m.Subject):])
		name := fmt.Sprintf("%s:%d %s", m.File.Rel, m.File.Token.Line(m.File.Token.Pos(m.Start)), m.Description)
		cases += fmt.Sprintf("{%s, %[1]sOriginal, edited%d, %d, %t, %q},\n", m.Subject, i, program.GetKey(m), m.Effects, name)
	}
	if switched < 30**functions || switched < len(mutants)*9/10 {
		t.Errorf("%d of %d mutants are switched", switched, len(mutants))
	}
	if _, cells := program.GetCells(graph.Own[0]); cells < uint32(switched) || cells >= 1<<probe.SlotBits {
		t.Errorf("%d cells for %d mutants", cells, switched)
	}
	loadtest.Write(t, dir, "driver.go", driver)
	loadtest.Write(t, dir, "copies.go", copies+"var Cases = []Case{\n"+cases+"}\n")
	loadtest.Write(t, dir, "run/main.go", "package main\n\nimport \"example.com/m\"\n\nfunc main() { m.Check(m.Cases) }\n")
	run := exec.Command("go", "run", "-ldflags=-checklinkname=0", "./run")
	run.Dir = dir
	if out, err := run.CombinedOutput(); err != nil || string(out) != "ok" {
		t.Errorf("seed %d: %v\n%.4000s", *seed, err, out)
	}
}
