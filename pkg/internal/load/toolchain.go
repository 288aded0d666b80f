package load

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/version"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// thresh parses and type-checks with the packages of the Go release that built it. A project on a later release works
// until it uses something that is new there.

// getRelease drops what follows the version in a string such as "go1.26.1 X:nodwarf5".
func getRelease(goVersion string) string {
	release, _, _ := strings.Cut(goVersion, " ")
	return release
}

func isNewerThanOwnGo(goVersion string) bool {
	own := version.Lang(getRelease(runtime.Version()))
	return own != "" && version.Compare(version.Lang(getRelease(goVersion)), own) > 0
}

// limitGoVersion lets go/types check a file that is constrained to a later release, which it would refuse unread.
func limitGoVersion(file *ast.File) {
	if isNewerThanOwnGo(file.GoVersion) {
		file.GoVersion = version.Lang(getRelease(runtime.Version()))
	}
}

// CheckSyntax fails if one of the packages has syntax that only the project's Go release knows.
// It leaves other syntax errors to the step that needs the file.
func (g *Graph) CheckSyntax(ctx context.Context, packages []*Package) error {
	if !isNewerThanOwnGo(g.Tool.Env["GOVERSION"]) {
		return nil
	}
	for _, p := range packages {
		var failure *syntaxError
		if errors.As(g.Parse(p.AllFiles()), &failure) && g.Tool.Compile(ctx, p.ImportPath, true) == nil {
			return g.newToolchainError(p, failure.cause)
		}
	}
	return nil
}

// explainFailure returns the error for a package that thresh cannot parse or type-check. Under a later Go release,
// only the compiler can say whether the package has an error.
func (g *Graph) explainFailure(ctx context.Context, p *Package, cause error) error {
	if isNewerThanOwnGo(g.Tool.Env["GOVERSION"]) {
		compileErr := g.Tool.Compile(ctx, p.ImportPath, false)
		if compileErr == nil {
			return g.newToolchainError(p, cause)
		}
		cause = compileErr
	}
	return fmt.Errorf("%s does not build:\n%w", p.ImportPath, cause)
}

func (g *Graph) newToolchainError(p *Package, cause error) error {
	projectRelease := getRelease(g.Tool.Env["GOVERSION"])
	firstLine, _, _ := strings.Cut(cause.Error(), "\n")
	return fmt.Errorf("%s compiles with the project's %s, but this thresh was built with %s and cannot read it (%s); "+
		"rebuild thresh with: GOTOOLCHAIN=%s go install %s/cmd/thresh@%s",
		p.ImportPath, projectRelease, getRelease(runtime.Version()), firstLine, projectRelease, modulePath, getOwnVersion())
}

const modulePath = "github.com/thresh-go/thresh"

// getOwnVersion returns the release of thresh that is running, or "latest" for a build that is not of a release.
func getOwnVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == modulePath && semver.IsValid(m.Version) && semver.Build(m.Version) == "" && !module.IsPseudoVersion(m.Version) {
				return m.Version
			}
		}
	}
	return "latest"
}
