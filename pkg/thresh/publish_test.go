package thresh

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/report"
)

// publisher saves reports in a module that lies in the directory svc of its repository.
type publisher struct {
	t    *testing.T
	root string
}

func newPublisher(t *testing.T) publisher {
	t.Helper()
	top := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "git", "init", top).CombinedOutput(); err != nil {
		t.Fatalf("git init: %v\n%s", err, out)
	}
	p := publisher{t, filepath.Join(top, "svc")}
	p.write("go.mod", "module example.com/svc\n")
	return p
}

func (p publisher) write(name, text string) {
	p.t.Helper()
	if err := os.CopyFS(p.root, fstest.MapFS{name: {Data: []byte(text)}}); err != nil {
		p.t.Fatal(err)
	}
}

// save saves a report of one mutant, as an interrupted run would, and returns what went to stderr.
func (p publisher) save(status Status, scope report.Scope, variables map[string]string) string {
	p.t.Helper()
	var stderr strings.Builder
	s, err := beginSession(Options{Cwd: p.root, Stderr: &stderr, Getenv: func(name string) string { return variables[name] }})
	if err != nil {
		p.t.Fatal(err)
	}
	r, at := report.New(), report.Position{Line: 1, Column: 1}
	r.Run.Scope = scope
	r.Files["a.go"] = &report.File{Mutants: []*Mutant{{Location: report.Location{Start: at, End: at}, Result: report.Result{Status: status}}}}
	ctx, cancel := context.WithCancel(p.t.Context())
	cancel()
	if err := s.save(ctx, r); err != nil {
		p.t.Fatal(err)
	}
	return stderr.String()
}

func (p publisher) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.root, name))
	return string(text)
}

func (p publisher) expect(text, part string, present bool) {
	p.t.Helper()
	if strings.Contains(text, part) != present {
		p.t.Errorf("expected %q present: %t, in:\n%s", part, present, text)
	}
}

func TestOnlyWholeScoredRunsEnterTheHistory(t *testing.T) {
	p := newPublisher(t)
	p.save(Killed, report.Scope{}, nil)
	p.save(Killed, report.Scope{Shard: report.Shard{Index: 1, Count: 2}}, nil)
	for _, status := range []Status{Pending, RuntimeError, NoCoverage, Survived} {
		p.save(status, report.Scope{}, nil)
	}
	p.save(Killed, report.Scope{Lines: "1"}, nil)

	runs, err := history.Read(filepath.Join(p.root, ".thresh"))
	if err != nil || len(runs) != 2 || runs[0].Stats.Killed != 1 || runs[1].Stats.Survived != 1 || runs[1].Time.IsZero() {
		t.Errorf("actual %+v, %v", runs, err)
	}
	for _, page := range []string{"index.html", "partial/index.html"} {
		if actual := strings.Count(p.read("out/reports/mutation/"+page), `{"time":`); actual != 2 {
			t.Errorf("%s shows %d runs, expected 2", page, actual)
		}
	}
}

func TestReportsShowTheFloorInForce(t *testing.T) {
	const markdown = "out/reports/mutation/mutation-report.md"
	p := newPublisher(t)
	p.expect(p.save(Killed, report.Scope{}, nil), "warning", false)
	p.expect(p.read(markdown), "floor", false)

	p.write("mutation.toml", "[thresholds]\nbreak = 60\n")
	p.save(Killed, report.Scope{}, nil)
	p.expect(p.read(markdown), "floor of 60%", true)
	p.save(Killed, report.Scope{}, map[string]string{"MUTATION_FLOOR": "70"})
	p.expect(p.read(markdown), "floor of 70%", true)
	p.expect(p.save(Killed, report.Scope{}, map[string]string{"MUTATION_FLOOR": "high"}), `the reports show no floor: MUTATION_FLOOR is "high"`, true)
}

func TestActionsGetsAnnotationsAndASummaryOncePerRun(t *testing.T) {
	p := newPublisher(t)
	variables := map[string]string{"GITHUB_STEP_SUMMARY": filepath.Join(p.root, "summary")}
	p.expect(p.save(Survived, report.Scope{}, variables), "::", false)
	variables["GITHUB_ACTIONS"] = "true"
	p.expect(p.save(Survived, report.Scope{Shard: report.Shard{Index: 1, Count: 2}}, variables), "::", false)
	p.expect(p.read("summary"), "Mutation score", false)

	stderr := p.save(Survived, report.Scope{Shard: report.Shard{Index: 1, Count: 1}}, variables)
	p.expect(stderr, "::warning file=svc/a.go,line=1,", true)
	p.expect(stderr, "no step summary", false)
	p.expect(p.read("summary"), "Mutation score: 0.0%", true)

	variables["GITHUB_STEP_SUMMARY"] = p.root
	p.expect(p.save(Survived, report.Scope{}, variables), "no step summary was written", true)
}

func TestAHistoryFromANewerThreshIsOnlyAWarning(t *testing.T) {
	p := newPublisher(t)
	p.write(".thresh/history.json", `{"version":2}`)
	p.expect(p.save(Killed, report.Scope{}, nil), "the score history was not updated", true)
	p.expect(p.read("out/reports/mutation/index.html"), `"project":"svc"`, true)
}
