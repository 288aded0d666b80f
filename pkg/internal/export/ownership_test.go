package export

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func writeOutputDir(t *testing.T, r *report.Report) string {
	t.Helper()
	dir := t.TempDir()
	expect.NoError(t, r.Write(dir))
	expect.NoError(t, New(r, Options{}).WriteFiles(dir))
	return dir
}

func TestEveryWrittenFileIsRecognised(t *testing.T) {
	stopped := reporttest.NewUniform(1, 2, report.Result{Status: report.Pending})
	stopped.Run.Stopped = "interrupted"
	for _, r := range []*report.Report{reporttest.NewSample(), report.New(), stopped, reporttest.NewUniform(5, 100, reporttest.Survived)} {
		dir := writeOutputDir(t, r)
		expect.NoError(t, CheckOutputDir(dir))
		entries, err := os.ReadDir(dir)
		expect.NoError(t, err)
		expect.Equal(t, len(entries), len(signatures))
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			content, err := os.ReadFile(path)
			expect.NoError(t, err)
			expect.NoError(t, os.WriteFile(path, append([]byte("\ufeff"), bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))...), 0o644))
		}
		expect.NoError(t, CheckOutputDir(dir))
	}
}

func TestFilesOfFormat1AreRecognised(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/format1-output.txtar")
	expect.NoError(t, err)
	files, err := txtar.FS(archive)
	expect.NoError(t, err)
	dir := t.TempDir()
	expect.NoError(t, os.CopyFS(dir, files))
	expect.Equal(t, len(archive.Files), len(signatures))
	expect.NoError(t, CheckOutputDir(dir))
}

func TestUsersFileIsNeverReplaceable(t *testing.T) {
	const mutmutStats = `{"killed": 9, "survived": 1, "total": 10, "no_tests": 0, "skipped": 0, "suspicious": 0, "timeout": 0, ` +
		`"check_was_interrupted_by_user": 0, "segfault": 0}`
	for name, lookalike := range map[string]string{
		PageFile:          "<!doctype html><title>Mutation report</title><p>Written with thresh</p>",
		MarkdownFile:      "## Mutation score: our goals\n",
		SARIFFile:         `{"runs":[{"tool":{"driver":{"name":"other"}}}]}`,
		CodeQualityFile:   `[{"check_name":"lint/thresh"}]`,
		BadgeFile:         `{"schemaVersion":1,"label":"mutation","message":"good","color":"green"}`,
		report.StatsFile:  mutmutStats,
		report.ReportFile: `{"schemaVersion":"2","files":{"a.js":{"source":"\"thresh\":{\"format\":1}","mutants":[]}}}`,
	} {
		for _, content := range []string{lookalike, "my notes\n"} {
			dir := writeOutputDir(t, reporttest.NewSample())
			expect.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
			err := CheckOutputDir(dir)
			expect.Equal(t, exitcode.FromError(err), exitcode.Usage)
			expect.Contains(t, fmt.Sprint(err), "holds "+name+", which", "--out")

			expect.NoError(t, WithdrawStats(dir))
			_, err = os.Stat(filepath.Join(dir, report.StatsFile))
			expect.Equal(t, err == nil, name == report.StatsFile)
		}
	}
}

func TestLinksAndDirectoriesAreNotReplaceable(t *testing.T) {
	dir := t.TempDir()
	expect.NoError(t, os.Mkdir(filepath.Join(dir, BadgeFile), 0o755))
	if err := os.Symlink("missing.html", filepath.Join(dir, PageFile)); err != nil {
		t.Skip(err)
	}
	expect.Contains(t, fmt.Sprint(CheckOutputDir(dir)), PageFile+", "+BadgeFile)
}

func TestEmptyAndTruncatedFilesAreReplaceable(t *testing.T) {
	dir := writeOutputDir(t, reporttest.NewSample())
	for name := range signatures {
		size := int64(0)
		if strings.HasSuffix(name, "-report.json") || name == report.StatsFile {
			size = 40
		}
		expect.NoError(t, os.Truncate(filepath.Join(dir, name), size))
	}
	expect.NoError(t, CheckOutputDir(dir))
}

func TestReportIsRecognisedWhateverTheSizeOfItsParts(t *testing.T) {
	longText := strings.Repeat("x", reportTailSize)
	longSource, longRun := report.New(), report.New()
	longSource.Files["a.go"] = &report.File{Source: longText}
	longRun.Run.Fingerprints = map[string]string{"a.go": longText}
	expect.NoError(t, CheckOutputDir(writeOutputDir(t, longSource)))
	expect.NoError(t, CheckOutputDir(writeOutputDir(t, longRun)))
}
