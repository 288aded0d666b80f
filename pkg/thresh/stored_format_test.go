package thresh_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/report"
	"github.com/thresh-go/thresh/pkg/thresh"
)

const (
	storedDir    = "testdata/format1"
	storedReport = "out/reports/mutation/mutation-report.json"
	storedStats  = "out/reports/mutation/mutation-stats.json"
)

// storedProject is a copy of storedDir.
type storedProject struct {
	options        thresh.Options
	stdout, stderr bytes.Buffer
}

func copyStoredProject(t *testing.T) *storedProject {
	t.Helper()
	p := &storedProject{}
	p.options = thresh.Options{Cwd: t.TempDir(), Stdout: &p.stdout, Stderr: &p.stderr, Getenv: func(string) string { return "" }}
	expect.NoError(t, os.CopyFS(p.options.Cwd, os.DirFS(storedDir)))
	return p
}

func readStoredFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	expect.NoError(t, err)
	return text
}

func readStoredReport(t *testing.T) *thresh.Report {
	t.Helper()
	r, err := report.Read(filepath.Join(storedDir, storedReport))
	expect.NoError(t, err)
	return r
}

// expectValuesKept fails unless the document actual has every value of stored, at the same path.
// Tables may gain keys, and arrays may gain elements at the end.
func expectValuesKept(t *testing.T, unmarshal func([]byte, any) error, actual, stored []byte) {
	t.Helper()
	flattenDocument := func(text []byte) map[string]string {
		var document any
		expect.NoError(t, unmarshal(text, &document))
		values := map[string]string{}
		flattenValue(values, "", document)
		return values
	}
	actualValues, storedValues := flattenDocument(actual), flattenDocument(stored)
	for _, path := range slices.Sorted(maps.Keys(storedValues)) {
		if value, exists := actualValues[path]; !exists || value != storedValues[path] {
			t.Errorf("%s: actual %q, stored %q", path, value, storedValues[path])
		}
	}
}

func flattenValue(values map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, element := range value {
			flattenValue(values, path+"/"+key, element)
		}
	case []map[string]any:
		for index, element := range value {
			flattenValue(values, fmt.Sprint(path, "/", index), element)
		}
	case []any:
		for index, element := range value {
			flattenValue(values, fmt.Sprint(path, "/", index), element)
		}
	default:
		values[path] = fmt.Sprint(value)
	}
}

func TestStoredConfigKeepsEveryKey(t *testing.T) {
	p, spoolDir := copyStoredProject(t), t.TempDir()
	t.Setenv("INVENTORY_SPOOL", spoolDir)
	p.options.Config = "every-key.toml"

	cfg, err := config.Load(config.Flags{Cwd: p.options.Cwd, File: p.options.Config})
	expect.NoError(t, err)
	loaded, err := toml.Marshal(cfg)
	expect.NoError(t, err)
	stored := bytes.ReplaceAll(readStoredFile(t, storedDir, p.options.Config), []byte(`"$INVENTORY_SPOOL"`), []byte("'"+spoolDir+"'"))
	expectValuesKept(t, toml.Unmarshal, loaded, stored)

	sites, err := thresh.Scan(t.Context(), thresh.ScanOptions{Options: p.options, JSON: true})
	expect.NoError(t, err)
	storedSites := readStoredFile(t, storedDir, "every-key-scan.json")
	expectValuesKept(t, json.Unmarshal, p.stdout.Bytes(), storedSites)
	expect.Equal(t, len(sites), bytes.Count(storedSites, []byte(`"id":`)))
}

func TestStoredMutantIDsAreUnchangedForEveryOperator(t *testing.T) {
	var expected, actual []string
	operators := map[string]bool{}
	for path, m := range readStoredReport(t).All() {
		expected = append(expected, fmt.Sprintln(m.ID, path, m.Location.Start.Line, m.Location.Start.Column, m.Operator, m.Subject))
		operators[m.Operator] = true
	}
	const releasedOperatorCount = 23
	expect.Equal(t, len(operators), releasedOperatorCount)

	sites, err := thresh.Scan(t.Context(), thresh.ScanOptions{Options: copyStoredProject(t).options})
	expect.NoError(t, err)

	for _, site := range sites {
		actual = append(actual, fmt.Sprintln(site.ID, site.File, site.Line, site.Column, site.Operator, site.Subject))
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual mutants:\n%s\nstored mutants:\n%s", actual, expected)
	}
}

func TestStoredReportKeepsEveryField(t *testing.T) {
	outputDir := t.TempDir()

	expect.NoError(t, readStoredReport(t).Write(outputDir))

	for _, name := range []string{storedReport, storedStats} {
		expectValuesKept(t, json.Unmarshal, readStoredFile(t, outputDir, filepath.Base(name)), readStoredFile(t, storedDir, name))
	}
}

func TestStoredReportAndStatsPassTheFloor(t *testing.T) {
	stats := readStoredReport(t).Stats()
	// With no file named, Floor also checks the report's fingerprints against the sources.
	for _, name := range []string{"", storedStats, storedReport} {
		p := copyStoredProject(t)

		_, err := thresh.Floor(t.Context(), thresh.FloorOptions{Options: p.options, Stats: name})

		expect.NoError(t, err)
		expect.Contains(t, p.stdout.String(), fmt.Sprintf("%d killed, %d survived", stats.Killed, stats.Survived))
	}
}

func TestStoredManifestSelectsOnlyChangedDeclarations(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles a module")
	}
	p := copyStoredProject(t)
	edited := bytes.Replace(readStoredFile(t, storedDir, "stock/stock.go"), []byte("count > s.Count"), []byte("s.Count < count"), 1)
	expect.NoError(t, os.WriteFile(filepath.Join(p.options.Cwd, "stock/stock.go"), edited, 0o644))

	r, err := thresh.Mutate(t.Context(), thresh.MutateOptions{Options: p.options, SinceLastRun: true})

	expect.NoError(t, err)
	var subjects []string
	for _, m := range r.All() {
		subjects = append(subjects, m.Subject)
	}
	expect.Equal(t, strings.Join(slices.Compact(subjects), ", "), "Shelf.Remove")
}

func TestMutateOnStoredProject(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles a module")
	}
	p, stored := copyStoredProject(t), readStoredReport(t)

	r, err := thresh.Mutate(t.Context(), thresh.MutateOptions{Options: p.options, Strict: true})

	expect.NoError(t, err)
	t.Run("discards the result cache silently", func(t *testing.T) {
		expect.Equal(t, r.Run.Reused, 0)
		expect.NotContains(t, p.stderr.String(), "warning")
	})
	t.Run("gives the stored results and accepted reasons", func(t *testing.T) {
		describeResult := func(m *thresh.Mutant) string {
			return fmt.Sprintf("%s: detected %t, undetected %t, accepted %q", m.ID, m.Status.Detected(), m.Status.Undetected(), m.Accepted)
		}
		expect.Equal(t, r.Stats().Total, stored.Stats().Total)
		for _, expected := range stored.All() {
			if _, actual := r.Find(expected.ID); actual == nil {
				t.Errorf("mutant %s is missing", expected.ID)
			} else {
				expect.Equal(t, describeResult(actual), describeResult(expected))
			}
		}
	})
	t.Run("appends to the score history", func(t *testing.T) {
		const name = ".thresh/history.json"
		actual, expected := readStoredFile(t, p.options.Cwd, name), readStoredFile(t, storedDir, name)
		expectValuesKept(t, json.Unmarshal, actual, expected)
		expect.Equal(t, bytes.Count(actual, []byte(`"time"`)), bytes.Count(expected, []byte(`"time"`))+1)
	})
	t.Run("keeps every accepted entry when the file is rewritten", func(t *testing.T) {
		const name, boundaryID = "mutation-accepted.toml", "1e6ca96dbc68"
		// Without its comments, the file shows whether Accept has rewritten it.
		_, entries, _ := bytes.Cut(readStoredFile(t, storedDir, name), []byte("\nversion"))
		entries = append([]byte("version"), entries...)
		expect.NoError(t, os.WriteFile(filepath.Join(p.options.Cwd, name), entries, 0o644))

		_, err := thresh.Accept(t.Context(), thresh.AcceptOptions{Options: p.options, IDs: []string{boundaryID}})

		expect.NoError(t, err)
		rewritten := readStoredFile(t, p.options.Cwd, name)
		expect.Contains(t, string(rewritten), "# ")
		expectValuesKept(t, toml.Unmarshal, rewritten, entries)
	})
}
