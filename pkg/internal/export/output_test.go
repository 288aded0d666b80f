package export

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"

	"github.com/thresh-go/thresh/pkg/report"
)

func TestUnwritableOutputDirectoryIsAnError(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	expect.NoError(t, os.WriteFile(file, nil, 0o644))
	e := New(reporttest.NewSample(), Options{})
	expect.Equal(t, e.WriteFiles(file) != nil, true)
	expect.Equal(t, os.IsNotExist(e.AppendStepSummary(filepath.Join(t.TempDir(), "no", "summary"))), true)
}

func BenchmarkWriteFiles2000Mutants(b *testing.B) {
	r, dir := reporttest.NewUniform(20, 100, report.Result{Status: report.Killed, StatusReason: strings.Repeat("a test's failure ", 12)}), b.TempDir()
	for _, m := range r.All() {
		if m.Location.Start.Line%4 == 0 {
			m.Result = reporttest.Survived
		}
	}
	for b.Loop() {
		expect.NoError(b, New(r, Options{}).WriteFiles(dir))
	}
}
