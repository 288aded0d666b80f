package symbol

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

func findInSample(t *testing.T, typed string) ([]Symbol, error) {
	t.Helper()
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"top.go":          {Data: []byte("package shop\n\nfunc New() {}\n")},
		"pkg/csv/read.go": {Data: []byte("package csv\n\ntype Reader struct{}\n\nfunc (r *Reader) Read() {\n}\nfunc (r *Reader) Close() {}\nfunc New() {}\n")},
		"pkg/v2/list.go":  {Data: []byte("package list\n\nfunc (l *List[T]) Close() {}\nfunc (l *List[T]) New() {}\nvar parse = func() {}\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	return Find(root, []string{"pkg/csv/read.go", "pkg/v2/list.go", "top.go"}, typed)
}

func TestFindAcceptsTheUsualSpellings(t *testing.T) {
	const read = "pkg/csv/read.go:5-6 Reader.Read"
	for typed, expected := range map[string]string{
		"Reader.Read": read, "(*Reader).Read": read, "Read()": read, "csv.Reader.Read": read, "./pkg/csv.Reader.Read": read,
		"example.com/shop/pkg/csv.(*Reader).Read": read,

		"list.(*List[...]).Close": "pkg/v2/list.go:3-3 List.Close",
		"parse":                   "pkg/v2/list.go:5-5 parse",
		"v2.parse":                "pkg/v2/list.go:5-5 parse",
		"New":                     "pkg/csv/read.go:8-8 New, top.go:3-3 New",
		"example.com/shop.New":    "top.go:3-3 New",
		"List.New":                "pkg/v2/list.go:4-4 List.New",
	} {
		symbols, err := findInSample(t, typed)
		var found []string
		for _, s := range symbols {
			found = append(found, fmt.Sprintf("%s:%d-%d %s", s.File, s.FirstLine, s.LastLine, s.Name))
		}
		if actual := strings.Join(found, ", "); err != nil || actual != expected {
			t.Errorf("Find(%q) = %q, %v; expected %q", typed, actual, err, expected)
		}
	}
}

func TestFindRefusesAnUnknownOrAmbiguousName(t *testing.T) {
	for typed, expected := range map[string]string{
		"Close":            "name one of List.Close, Reader.Close",
		"Reader.Raed":      `did you mean "Reader.Read"`,
		"sv.Reader.Read":   "names no function",
		"other/list.parse": "names no function",
		"Reader":           "names no function",
		"":                 "names no function",
	} {
		_, err := findInSample(t, typed)
		if exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), expected) {
			t.Errorf("Find(%q) returned %v; expected a usage error with %q", typed, err, expected)
		}
	}
}

func TestUnreadableOrInvalidFileIsAnError(t *testing.T) {
	root := t.TempDir()
	loadtest.Write(t, root, "valid.go", "package p\n\nfunc Parse() {}\n")
	loadtest.Write(t, root, "invalid.go", "package p\n\nfunc Broken( {}\n")
	_, err := Find(root, []string{"missing.go"}, "Parse")
	expect.Equal(t, errors.Is(err, os.ErrNotExist), true)

	files := []string{"invalid.go", "valid.go"}
	for _, typed := range []string{"Broken", "Unknown"} {
		_, err = Find(root, files, typed)
		expect.ErrorContains(t, err, "invalid.go:3")
	}
	// A file that does not contain the name is not parsed.
	symbols, err := Find(root, files, "p.Parse")
	expect.NoError(t, err)
	expect.Elements(t, symbols, Symbol{"valid.go", "Parse", 3, 3, "p"})
}
