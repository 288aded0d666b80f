package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

// A module is a project in a temporary directory. It observes its own runs.
type module struct {
	t   *testing.T
	dir string

	mu               sync.Mutex
	phases, warnings []string
	onProgress       func(done int)
}

func newModule(t *testing.T, archive string) *module {
	t.Helper()
	return &module{t: t, dir: loadtest.Module(t, archive)}
}

func (m *module) write(name, text string) { m.t.Helper(); loadtest.Write(m.t, m.dir, name, text) }

func (m *module) edit(name, old, text string) {
	m.t.Helper()
	source, err := os.ReadFile(filepath.Join(m.dir, name))
	if err != nil || !strings.Contains(string(source), old) {
		m.t.Fatalf("%s lacks %q (%v)", name, old, err)
	}
	m.write(name, strings.Replace(string(source), old, text, 1))
}

func (m *module) Phase(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.phases = append(m.phases, text)
}
func (m *module) Warn(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.warnings = append(m.warnings, text)
}

func (m *module) Progress(done, _ int) {
	if m.onProgress != nil {
		m.onProgress(done)
	}
}

func (m *module) open() *engine.Project {
	m.t.Helper()
	m.phases, m.warnings = nil, nil
	cfg, err := config.Load(config.Flags{Cwd: m.dir})
	if err != nil {
		m.t.Fatal(err)
	}
	project, err := engine.Open(m.t.Context(), cfg, m)
	if err != nil {
		m.t.Fatal(err)
	}
	return project
}

func (m *module) scan(request engine.Request) *report.Report {
	m.t.Helper()
	return m.requireReport(m.open().Scan(m.t.Context(), request))
}

func (m *module) evaluate(request engine.Request) *report.Report {
	m.t.Helper()
	return m.requireReport(m.open().Evaluate(m.t.Context(), request))
}

// evaluateInBothModes calls check with a cold run by default settings, and with one that uses scripts as a large project does.
func (m *module) evaluateInBothModes(check func(*testing.T, *report.Report)) {
	m.t.Helper()
	parent := m.t
	defer func() { m.t = parent }()
	for _, name := range []string{"default", "scripts"} {
		parent.Run(name, func(t *testing.T) {
			m.t = t
			check(t, m.evaluate(engine.Request{Fresh: true, AlwaysScripts: name == "scripts"}))
		})
	}
}

func (m *module) requireReport(r *report.Report, err error) *report.Report {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
	return r
}

func (m *module) expectWarning(text string) {
	m.t.Helper()
	if !strings.Contains(strings.Join(m.warnings, "\n"), text) {
		m.t.Errorf("no warning says %q: %q", text, m.warnings)
	}
}

// formatStatuses lists each mutant with its status and, if it is undetected, the cause.
func formatStatuses(r *report.Report) string {
	var text strings.Builder
	for path, m := range r.All() {
		fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("%s:%d:%d %s: %s: %s %s", path, m.Location.Start.Line, m.Location.Start.Column, m.Operator, m.Description, m.Status, m.Cause)))
	}
	return text.String()
}

// countStatuses counts the mutants of one declaration, or of all, by status.
func countStatuses(r *report.Report, subject string) map[report.Status]int {
	counts := map[report.Status]int{}
	for _, m := range r.All() {
		if subject == "" || m.Subject == subject {
			counts[m.Status]++
		}
	}
	return counts
}

func expectAll(t *testing.T, r *report.Report, subject string, status report.Status) {
	t.Helper()
	if counts := countStatuses(r, subject); len(counts) != 1 || counts[status] == 0 {
		t.Errorf("the mutants of %s are %v, expected all %s", subject, counts, status)
	}
}
