package thresh

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

const manifestFile = ".thresh/manifest.json"

func TestMutateWritesTheReportAndPrintsItsSummary(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig+"thresholds = {high = 95, low = 90}\n")
	r, err := w.runMutate(MutateOptions{MaxTime: time.Hour, Selection: Selection{MutationWarning: pointerTo(1)}})
	expect.NoError(t, err)
	expect.Elements(t, describeResults(r), "Adult Killed", "Senior Survived")
	expect.Equal(t, r.Thresholds, report.Thresholds{High: 95, Low: 90})
	expect.Equal(t, r.Run.Fingerprints["go.mod"] != "", true)
	expect.Elements(t, w.listWarnings(), "age.go has 2 mutants, more than 1; consider splitting it")
	expect.Contains(t, w.stdout.String(), "thresh mutate --id "+seniorID, "Mutation score: 50.0%", "Report: "+wholeDir+"/index.html")
	expect.Contains(t, w.readFile(wholeStats), `"killed": 1`, `"survived": 1`)
	expect.Equal(t, w.readFile(manifestFile), "")
}

func TestStrictRunFailsOnAnUndetectedMutantAndPrintsOnlyJSON(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	r, err := w.runMutate(MutateOptions{Strict: true, JSON: true})
	w.expectExit(err, 1, "--strict: 0 survived, 2 covered by no test and 0 timed out")
	var printed runJSON
	expect.NoError(t, json.Unmarshal(w.stdout.Bytes(), &printed))
	expect.Equal(t, printed.Stats, r.Stats())
	expect.Equal(t, printed.Score, nil)
	expect.Equal(t, printed.Page, wholeDir+"/index.html")
}

func TestRunWithOnlyAcceptedSurvivorsWritesTheManifest(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.writeAccepted(map[string]string{adultID: "age.go", seniorID: "age.go"})
	r, err := w.runMutate(MutateOptions{Strict: true})
	expect.NoError(t, err)
	expect.Equal(t, r.Stats().Total, 2)
	expect.Contains(t, w.readFile(manifestFile), "Senior")
	expect.Elements(t, w.listWarnings())
}

func TestMaxTimeStopsARunThatIsStillListingPackages(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.expectExit(getError(w.runMutate(MutateOptions{MaxTime: time.Nanosecond})), 3, "stopped at --max-time 1ns")
}

// cancellingWriter calls cancel when a write holds trigger.
type cancellingWriter struct {
	io.Writer
	trigger string
	cancel  func()
}

func (c cancellingWriter) Write(text []byte) (int, error) {
	if strings.Contains(string(text), c.trigger) {
		c.cancel()
	}
	return c.Writer.Write(text)
}

var errCancelled = errors.New("cancelled by the test")

// cancelAtBaseline returns a context that ends with errCancelled when the command announces its run without a mutant.
func (w *workbench) cancelAtBaseline() (context.Context, Options) {
	ctx, cancel := context.WithCancelCause(w.t.Context())
	options := w.options()
	options.Stderr = cancellingWriter{options.Stderr, "without a mutant", func() { cancel(errCancelled) }}
	return ctx, options
}

func TestStoppedRunSavesItsResults(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig, "child/child.go", strings.Replace(childSource, "}", "} //thresh:ignore", 1))
	w.writeAccepted(map[string]string{"111111111111": "age.go"})
	ctx, options := w.cancelAtBaseline()
	r, err := Mutate(ctx, MutateOptions{Options: options})
	w.expectExit(err, 3, "cancelled by the test with 2 of 3 mutants not evaluated")
	expect.Equal(t, r.Run.Stopped, errCancelled.Error())
	expect.Contains(t, w.readFile(wholeStats), `"total": 3`)
	expect.Elements(t, w.listWarnings())
}

func TestStoppedShowPrintsNothing(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig)
	ctx, options := w.cancelAtBaseline()
	w.expectExit(getError(Show(ctx, ShowOptions{Options: options, ID: seniorID})), 3, errCancelled.Error())
	expect.Equal(t, w.stdout.String(), "")
}

func TestUnwritableStateDirectoryIsAnError(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly, ".thresh", "a file")
	w.expectExit(getError(w.runMutate(MutateOptions{UpdateManifest: true})), 3, ".thresh")
	w.expectExit(w.newSession().save(t.Context(), report.New()), 3, ".thresh")
}
