package instrument_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// prelude is what generated functions call. It gets no mutants, so fuel stops every loop.
const prelude = `package m

import "fmt"

type Flag bool

type Box struct{ N int }

var (
	Log    string
	Shared int
	fuel   int
)

func burn() {
	if fuel--; fuel < 0 {
		panic("out of fuel")
	}
}

func noisy(n int) int { Log += fmt.Sprint(n, ","); Shared++; return n }

func pair(n int) (int, error) { return n, fmt.Errorf("e%d", n) }

// Run describes all that a call did.
func Run(f func(int, int, uint8, float64, []int, *Box) (int, bool, error), a, b int, x float64, p *Box) (did string) {
	Log, Shared, fuel = "", 0, 30
	xs := []int{4, 0, 9}
	defer func() { did += fmt.Sprint(recover() != nil, Log, Shared, xs, p) }()
	return fmt.Sprint(f(a, b, uint8(a*77), x, xs, p))
}
`

// signature goes with Run.
const signature = "(a, b int, u uint8, x float64, xs []int, p *Box) (r int, ok bool, err error)"

// A generator draws the parts of one function.
type generator struct {
	t      *rapid.T
	labels int
}

// expand fills each of a randomly chosen form's holes: I is an int, B a bool and S some statements.
func (g *generator) expand(depth int, leaves, branches []string) string {
	forms := leaves
	if depth > 0 {
		forms = append(append(forms[:len(forms):len(forms)], branches...), branches...)
	}
	form := rapid.SampledFrom(forms).Draw(g.t, "form")
	g.labels++
	var text strings.Builder
	for i, part := range strings.Split(strings.ReplaceAll(form, "#", fmt.Sprint(g.labels)), "$") {
		if i == 0 {
			text.WriteString(part)
			continue
		}
		text.WriteString(map[byte]func(int) string{'I': g.integer, 'B': g.boolean, 'S': g.statements}[part[0]](depth-1) + part[1:])
	}
	return text.String()
}

func (g *generator) integer(depth int) string {
	return g.expand(depth, []string{"a", "b", "r", "Shared", "p.N", "xs[b]", "len(xs)", "a + 1", "int(u>>2)", "int(u + 200)"}, []string{
		"($I + $I)", "$I - $I", "$I * 3", "$I / b", "($I % a)", "($I & $I)", "($I | 1<<(u%3))", "($I &^ b ^ a)", "-($I)", "noisy($I)",
		"func() int { return $I }()",
	})
}

func (g *generator) boolean(depth int) string {
	return g.expand(depth, []string{"ok", "a < b", "p != nil", "x >= 0.5", "1/-x > 0", "x*x <= x+x", "err == nil"}, []string{
		"$I < $I", "$I >= 2", "$I == $I", "$B && $B", "($B || $B)", "!($B)", "($B ||\n$B && $B)", "bool(!Flag($B) || Flag(ok))",
	})
}

func (g *generator) statements(depth int) string {
	var text strings.Builder
	for range rapid.IntRange(1, 2).Draw(g.t, "statements") {
		text.WriteString(g.expand(depth, []string{
			"r = $I", "a += $I", "r *= b", "b--", "ok = $B", "xs[a&1] = $I", "p.N = 0", "noisy($I)", "u <<= 1", "x /= x", "ok = true", "defer noisy(r)",
		}, []string{
			"if $B {\n$S}", "if v := $I; v > 0 {\n$S} else {\n$S}", "if $B {\nreturn $I, $B, err\n}",
			"for i := 0; i < a; i++ {\nburn()\nif $B {\ncontinue\n}\n$S}",
			"l#:\nfor $B {\nburn()\nfor range xs {\nif $B {\nbreak l#\n}\n$S}\n}",
			"switch {\ncase $B:\n$Scase $B, $B:\nr++\nfallthrough\ndefault:\n$S}", "switch $I {\ncase 0, 2:\n$S}",
			"func() (int, bool, error) {\n$Sreturn 2, ok, nil\n}()", "r = $I + noisy($I)", "{\nv := $I - $I\nr += v\n}",
		}) + "\n")
	}
	return text.String()
}

func function(t *rapid.T) string {
	g := &generator{t: t}
	return signature + " {\n" + g.statements(3) + "n, err := pair(r)\n" + g.statements(2) + "return n + " + g.integer(2) + ", " + g.boolean(2) + ", err\n}\n"
}
