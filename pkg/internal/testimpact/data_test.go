package testimpact

import "testing"

func TestDataFileAffectsTheTestsThatMayNameIt(t *testing.T) {
	const all = "a: TestDirectory TestEmbedded TestExtension TestGrouped TestLiteral TestWildcard"
	runImpactCases(t, `
-- a/a_test.go --
package a

// Not a directive: notes.txt
//
//go:embed "schema.sql" all:static
var embedded FS

var (
	//go:embed logo.png
	grouped []byte
)

func TestEmbedded() { read(embedded) }

func TestGrouped() { read(grouped) }

func TestExtension() { glob("*.golden") }

func TestDirectory() { glob("testdata/cases/*") }

func TestLiteral() { read("list[1].csv", 'x') }

func TestWildcard() { glob("../*", "") }
-- root_test.go --
package m

func TestRoot() { read(name + ".yaml") }
`, map[string]impactCase{
		"embedded file":        {dataPath: "a/schema.sql", expected: "a: TestEmbedded"},
		"embedded directory":   {dataPath: "a/static/app.js", expected: "a: TestEmbedded"},
		"grouped variable":     {dataPath: "a/logo.png", expected: "a: TestGrouped"},
		"edited directive":     {old: "logo.png", replacement: "icon.png", expected: "a: TestGrouped"},
		"edited comment":       {old: "Not a directive", replacement: "No directive"},
		"named in comment":     {dataPath: "a/notes.txt a/x a/LICENSE"},
		"extension":            {dataPath: "a/out.golden", expected: "a: TestExtension"},
		"extension elsewhere":  {dataPath: "ab/out.golden"},
		"extension under root": {dataPath: "b/c.yaml", expected: ".: TestRoot"},
		"directory":            {dataPath: "a/testdata/cases/1.txt", expected: "a: TestDirectory"},
		"glob characters":      {dataPath: "a/list[1].csv", expected: "a: TestLiteral"},
		"named and unnamed":    {dataPath: "a/logo.png a/testdata/other", expected: all},
	})
}
