package load_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

// loadWithLaterGo loads a package whose text in memory is source, while the compiler sees compiledSource. That stands in
// for a later Go release, which accepts what go/parser and go/types refuse.
func loadWithLaterGo(t *testing.T, source, compiledSource string) error {
	t.Helper()
	dir := loadtest.Module(t, "-- m.go --\n"+compiledSource)
	graph, err := load.List(t.Context(), dir, nil)
	expect.NoError(t, err)
	expect.NoError(t, graph.Read())
	graph.Tool.Env["GOVERSION"], graph.Own[0].Files[0].Source = "go1.99.2 X:future", []byte(source)
	if err := graph.CheckSyntax(t.Context(), graph.Own); err != nil {
		return err
	}
	return graph.Check(t.Context(), graph.Own, func(*load.Typed) error { return nil })
}

func TestCodeOfALaterGoReleaseNamesBothVersionsAndTheRebuild(t *testing.T) {
	ownRelease, _, _ := strings.Cut(runtime.Version(), " ")
	for _, source := range []string{"package m\n\nnovel syntax\n", "package m\n\nvar _ = novelBuiltin()\n"} {
		err := loadWithLaterGo(t, source, "package m\n")
		expect.Equal(t, exitcode.FromError(err), exitcode.Untrusted)
		expect.Contains(t, fmt.Sprint(err), "built with "+ownRelease, "m.go:3", "GOTOOLCHAIN=go1.99.2 go install github.com/thresh-go/thresh/cmd/thresh@")
	}
}

func TestRealErrorIsNotBlamedOnTheGoRelease(t *testing.T) {
	for _, source := range []string{"package m\n\nfunc F() { 1 + }\n", "package m\n\nvar _ = missing\n"} {
		message := fmt.Sprint(loadWithLaterGo(t, source, source))
		expect.Contains(t, message, "does not build", "m.go:3")
		expect.NotContains(t, message, "rebuild")
	}
}

func TestFileConstrainedToALaterGoReleaseIsChecked(t *testing.T) {
	expect.NoError(t, loadWithLaterGo(t, "//go:build go1.99\n\npackage m\n", "package m\n"))
}
