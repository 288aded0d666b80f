package testimpact

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestNewRowAffectsATestUnlessEveryRowIsVisited(t *testing.T) {
	for code, isAffected := range map[string]bool{
		"func TestA() { for range []row{ROWS} { check() } }":                                                       false,
		"func TestA() { for range map[int]row{0: {}, ROWS} { check() } }":                                          false,
		"func TestA() { var n int; var rows = []row{ROWS}; for range rows { check(n) } }":                          false,
		"var rows = []row{ROWS}; func TestA() { for range rows { check() } }":                                      false,
		"func TestA() { rows := []row{ROWS}; for range rows { check(); continue }; for range others { check() } }": false,
		"func TestA() { rows := []row{ROWS}; for range rows { t.Run(func() { return }) } }":                        false,
		"func TestA() { for range []row{ROWS} { check(); break } }":                                                true,
		"func TestA() { for range []row{ROWS} { check(); return; continue; t.Log() } }":                            true,
		"func TestA() { for range []row{ROWS} { t.SkipNow() } }":                                                   true,
		"func TestA() { for range []row{ROWS} { count++ } }":                                                       true,
		"func TestA() { for range []row{named, ROWS} { check() } }":                                                true,
		"func TestA() { rows := list{ROWS}; for range rows { check() } }":                                          true,
		"func TestA() { rows := []row{ROWS} }":                                                                     true,
		"func TestA() { rows := []row{ROWS}; for range rows { check(); break } }":                                  true,
		"func TestA() { rows := []row{ROWS}; for range rows { check(rows[0]) } }":                                  true,
		"func TestA() { rows := []row{ROWS}; rows = nil; for range rows { check() } }":                             true,
		"func TestA() { s.rows = []row{ROWS}; for range s.rows { check() } }":                                      true,
		"var rows = []row{ROWS}; func TestA() { for range rows { check() } }; func helper() { print(rows) }":       true,
		"func TestA() { check(hooks{func() { for range []row{ROWS} { check() } }}) }":                              true,
	} {
		t.Run(code, func(t *testing.T) {
			archive := "-- a_test.go --\npackage a\n" + strings.Replace(code, "ROWS", "1: {1}", 1)
			impact := impactCase{old: "1: {1}", replacement: "2: {2}, 1: {1}, 3: {3}"}.analyze(t, archive)
			expect.Equal(t, len(impact.Suites) > 0, isAffected)
		})
	}
}

func TestEditOfATableOrItsLoopAffectsTheTest(t *testing.T) {
	runImpactCases(t, "-- a_test.go --\npackage a\n\nfunc TestA() { prepare(); for range []row{{1}, {2}} { check() } }\n", map[string]impactCase{
		"edited row":        {old: "{2}", replacement: "{3}", expected: ".: TestA"},
		"reordered rows":    {old: "{1}, {2}", replacement: "{2}, {1}", expected: ".: TestA"},
		"edit before table": {old: "prepare", replacement: "skip", expected: ".: TestA"},
		"new early exit":    {old: "check()", replacement: "check(); break", expected: ".: TestA"},
	})
}
