package revert

import (
	"path"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

func TestImportsFollowTheRevertedCode(t *testing.T) {
	const baseArchive = "-- a.go --\npackage p\n\nimport (\n\"os\"\n\"net/url\"\nfp \"path/filepath\"\n)\n-- b.go --\npackage p\n\nimport \"other/url\"\n"
	baseFiles := loadtest.BuildGraph(t, "/base", baseArchive).Own[0].Files
	for text, expected := range map[string]string{
		`package p; import "os"; var _ = os.Args`:                      `package p; import "os"; var _ = os.Args`,
		`package p; import ("os"; text "strings")`:                     `package p; import (_ "os"; _ "strings")`,
		`package p; import (. "os"; "C")`:                              `package p; import (. "os"; "C")`,
		`package p; import "os"; func f(os T) { os.Close(); g().x() }`: `package p; import _ "os"; func f(os T) { os.Close(); g().x() }`,
		`package p; var _ = url.Parse(fp.Clean(""))`:                   `package p; import url "net/url"; import fp "path/filepath"; var _ = url.Parse(fp.Clean(""))`,
	} {
		file := newFile("p.go", "")
		builder := Builder{GetPackageName: path.Base, Hunks: []codediff.Hunk{
			{File: file, BaseFile: baseFiles[0], Edits: []udiff.Edit{{New: text}}}, {File: file, BaseFile: baseFiles[1]}, {File: file},
		}}
		texts, isValid := builder.applyGroup([]int{0, 1, 2})
		expect.Equal(t, isValid, true)
		expect.Equal(t, texts[file], expected)
	}
}
