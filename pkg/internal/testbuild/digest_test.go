package testbuild_test

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

func TestDigestOfTheDeclarationsCoversEmbeddedFiles(t *testing.T) {
	const archive = "-- m.go --\npackage m\n\nimport _ \"embed\"\n\n//go:embed data.go terms.txt\nvar text string\n" +
		"-- terms.txt --\nterms\n-- data.go --\npackage m\n\nfunc Data() { println(1) }\n"
	hashDeclarations := func(archive string) testrun.Digest {
		suite, _ := newSuite(t, archive, testrun.Digest{})
		return suite.HashCode(nil)
	}
	original := hashDeclarations(archive)
	for _, edit := range [][2]string{{"\nterms\n", "\nother terms\n"}, {"println(1)", "println(2)"}} {
		expect.Equal(t, hashDeclarations(strings.Replace(archive, edit[0], edit[1], 1)) != original, true)
	}
}
