package load

import (
	"errors"
	"go/ast"
	"go/version"
	"runtime"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
)

func TestOnlyALaterLanguageVersionIsNewer(t *testing.T) {
	own := version.Lang(getRelease(runtime.Version()))
	for goVersion, expected := range map[string]bool{"": false, "go1.21.0": false, own + ".99": false, "go1.99": true, "go1.99.2 X:future": true} {
		expect.Equal(t, isNewerThanOwnGo(goVersion), expected)
	}
	for constraint, expected := range map[string]string{"": "", "go1.21": "go1.21", "go1.99": own} {
		file := &ast.File{GoVersion: constraint}
		limitGoVersion(file)
		expect.Equal(t, file.GoVersion, expected)
	}
}

func TestOwnReleaseNeedsNoCompilerToExplainAnError(t *testing.T) {
	g, cause := &Graph{Tool: &gotool.Tool{Env: map[string]string{"GOVERSION": runtime.Version()}}}, errors.New("m.go:3: undefined: x")
	p := &Package{Package: &gotool.Package{ImportPath: "example.com/m"}, Files: []*File{{Source: []byte("novel syntax")}}}
	expect.NoError(t, g.CheckSyntax(t.Context(), []*Package{p}))
	expect.Equal(t, g.explainFailure(t.Context(), p, cause).Error(), "example.com/m does not build:\nm.go:3: undefined: x")
}

func TestToolchainErrorQuotesTheFirstLineOfItsCause(t *testing.T) {
	g := &Graph{Tool: &gotool.Tool{Env: map[string]string{"GOVERSION": "go1.99.2 X:future"}}}
	err := g.newToolchainError(&Package{Package: &gotool.Package{ImportPath: "example.com/m"}}, errors.New("first\nsecond"))
	expect.ErrorContains(t, err, "example.com/m compiles with the project's go1.99.2, but", "cannot read it (first); ", "/cmd/thresh@latest")
}
