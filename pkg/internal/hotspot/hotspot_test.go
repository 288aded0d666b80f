package hotspot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/thresh-go/thresh/pkg/report"
)

type byFirstLine map[int]report.Ratio

func (c byFirstLine) Share(_ string, first, _ int) report.Ratio { return c[first] }

func TestFunctionsAreRankedByCRAP(t *testing.T) {
	const source = `package p
func Covered() { if a { } else if b { } }
func (T) Half() {
	for range a { for a && b || c+1 > 0 { } }
	switch { case a, b: ; case c: ; default: }
	select { case <-c: ; case c <- 1: ; default: }
}
var handler = func() { if a { } }
func First() { f() }
func Second() { f() }
func Empty() {}
func Assembly()
const limit = a && b
`
	root := t.TempDir()
	for name, text := range map[string]string{"p.go": source, "broken.go": "package"} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ranked, err := Rank(root, []string{"p.go"}, byFirstLine{2: {Part: 3, Whole: 3}, 3: {Part: 2, Whole: 4}})
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, f := range ranked {
		actual = append(actual, fmt.Sprintf("%s %s:%d-%d %d %g", f.Name, f.File, f.FirstLine, f.LastLine, f.Complexity, f.CRAP()))
	}
	expected := []string{"T.Half p.go:3-7 9 19.125", "handler p.go:8-8 2 6", "Covered p.go:2-2 3 3", "First p.go:9-9 1 2", "Second p.go:10-10 1 2"}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual  %q\nwant %q", actual, expected)
	}
	for _, name := range []string{"broken.go", "missing.go"} {
		if _, err := Rank(root, []string{name}, byFirstLine{}); err == nil {
			t.Errorf("ranked %s", name)
		}
	}
}
