package seam

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

const (
	goFile  = "package p\n\nfunc A() bool { return true }\n\nfunc (*T) Bee() bool { return true }\n\nfunc init() {}\nfunc init() {}\n"
	sqlFile = "\ufeffx = 1\r\n-- end\r\n-- begin x = 1\r\nx = 1\r\nAND y\r\n-- end\r\nx = 1\r\n-- end\r\n"
)

func writeProject(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range map[string]string{
		"p.go": goFile, "q.sql": sqlFile, "broken.go": "package", "wide.sql": "\xff\xfex\x00", "huge.txt": "",
		"ten.txt": strings.Repeat("aaa\n", 5), "more.txt": strings.Repeat("a\n", 11),
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Truncate(filepath.Join(root, "huge.txt"), maxSize+1); err != nil {
		t.Fatal(err)
	}
	return root
}

func addMutation(s config.Seam, find, replace string) config.Seam {
	s.Name, s.Mutations = "s", append(s.Mutations, config.Mutation{ID: "m", Find: find, Replace: replace})
	return s
}

func TestOnlyTheFoundTextChanges(t *testing.T) {
	root := writeProject(t)
	marked := config.Seam{File: "q.sql", Markers: []string{"-- begin x = 1", "-- end"}}
	for _, c := range []struct {
		seam     config.Seam
		line     int
		expected string
	}{
		{addMutation(config.Seam{File: "p.go"}, "package p\r\n", "package q\r\n"), 1, strings.Replace(goFile, "package p", "package q", 1)},
		{addMutation(config.Seam{File: "p.go", Declaration: "A"}, "true }", "false }"), 3, strings.Replace(goFile, "true", "false", 1)},
		{addMutation(config.Seam{File: "p.go", Declaration: "(*T).Bee"}, "true", "no"), 5, strings.Replace(goFile, "Bee() bool { return true", "Bee() bool { return no", 1)},
		{addMutation(marked, "x = 1", "TRUE"), 4, strings.Replace(sqlFile, "x = 1\r\nAND", "TRUE\r\nAND", 1)},
		{addMutation(marked, "\nAND y\n", "\nOR y\n"), 4, strings.Replace(sqlFile, "AND", "OR", 1)},
	} {
		actual, err := Locate(root, []config.Seam{c.seam})
		if err != nil || len(actual) != 1 || actual[0].Text != c.expected || actual[0].Line != c.line {
			t.Errorf("actual %+v, %v; expected %q on line %d", actual, err, c.expected, c.line)
		}
	}
}

func TestEveryDriftIsListedInOneUsageError(t *testing.T) {
	cases := map[string]config.Seam{
		`seam "s", mutation "m": find "true" matches 2 times in p.go (lines 3, 5), and must match once`: addMutation(config.Seam{File: "p.go"}, "true", ""),

		`find "Bee" matches 0 times in A of p.go, and must match once; update`: addMutation(addMutation(config.Seam{File: "p.go", Declaration: "A"}, "gone", ""), "Bee", ""),
		`find "z" matches 0 times in lines 3-6 of q.sql`:                       addMutation(config.Seam{File: "q.sql", Markers: []string{"begin", "-- end"}}, "z", ""),
		`10 times in ten.txt (lines 1, 1, 2, 2, 3, 3, 4, 4, 5, 5),`:            addMutation(config.Seam{File: "ten.txt"}, "aa", ""),
		`11 times in more.txt (lines 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, …),`:       addMutation(config.Seam{File: "more.txt"}, "a", ""),

		`did you mean "T.Bee"`: {File: "p.go", Declaration: "T.Be"},
		`declaration "init" matches 2 times in p.go (lines 7, 8)`: {File: "p.go", Declaration: "init"},
		"use markers in q.sql":                                     {File: "q.sql", Declaration: "A"},
		"broken.go:1:":                                             {File: "broken.go", Declaration: "A"},
		`the start marker "-- end" matches 3 times`:                {File: "q.sql", Markers: []string{"-- end", "x"}},
		`"begin" is not in q.sql after the start marker on line 5`: {File: "q.sql", Markers: []string{"AND", "begin"}},
		"missing.go":                                               {File: "missing.go"},
		"wide.sql is binary or UTF-16":                             {File: "wide.sql"},
		"huge.txt is larger than the limit of 64 MiB":              {File: "huge.txt"},
	}
	var seams []config.Seam
	for _, s := range cases {
		seams = append(seams, s)
	}
	_, err := Locate(writeProject(t), seams)
	if exitcode.FromError(err) != exitcode.Usage || strings.Count(err.Error(), "\n") != len(cases) {
		t.Fatalf("error = %v", err)
	}
	for expected := range cases {
		if !strings.Contains(err.Error(), expected) {
			t.Errorf("no %q in:\n%v", expected, err)
		}
	}
}
