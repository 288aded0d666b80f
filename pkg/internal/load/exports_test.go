package load_test

import (
	"os"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

func TestExportDataIsListedAgainOnlyWhenItMayHaveChanged(t *testing.T) {
	t.Setenv("GOCACHE", t.TempDir())
	dir := loadtest.Module(t, `
-- go.mod --
module example.com/m

go 1.24

require example.com/lib v0.0.0

replace example.com/lib => ./lib
-- m.go --
package m

import "example.com/lib"

var Value = lib.Value
-- lib/go.mod --
module example.com/lib
-- lib/lib.go --
package lib

import "example.com/lib/inner"

var Value = inner.Value
-- lib/inner/inner.go --
package inner

var Value int
`)
	path := os.Getenv("PATH")
	getValueType := func(pathWhileChecking string) string {
		graph := loadtest.Graph(t, dir)
		t.Setenv("PATH", pathWhileChecking)
		defer t.Setenv("PATH", path)
		return loadtest.Typed(t, graph).Types.Scope().Lookup("Value").Type().String()
	}
	expect.Equal(t, getValueType(path), "int")
	expect.Equal(t, getValueType(""), "int")

	loadtest.Write(t, dir, "lib/inner/inner.go", "package inner\n\nvar Value string\n")
	expect.Equal(t, getValueType(path), "string")

	exportPaths, err := loadtest.Graph(t, dir).Tool.Exports(t.Context(), []string{"example.com/lib"})
	expect.NoError(t, err)
	expect.NoError(t, os.Remove(exportPaths["example.com/lib"]))
	expect.Equal(t, getValueType(path), "string")
}
