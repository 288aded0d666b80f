package cache_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/cache"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const day = 24 * time.Hour

type fakeBinary struct {
	source  string
	demoted []string
}

func (b *fakeBinary) HashBinary() testrun.Digest { return testrun.Hash([]byte(b.source)) }
func (b *fakeBinary) ListDemoted() []string      { return b.demoted }
func (b *fakeBinary) Demote(ids []string)        { b.demoted = ids }

// A project is a directory in which each call of openCache or openSuite begins another run.
type project struct {
	t        *testing.T
	root     string
	binary   fakeBinary
	warnings []string
}

func newProject(t *testing.T) *project { t.Helper(); return &project{t: t, root: t.TempDir()} }

func (p *project) getPath(name string) string { return filepath.Join(p.root, name) }

func (p *project) writeFile(name, text string) { loadtest.Write(p.t, p.root, name, text) }

func (p *project) openCache() *cache.Cache {
	return cache.Open(p.root, p.getPath(".thresh"), p.getPath("reports/mutation"), func(text string) { p.warnings = append(p.warnings, text) })
}

func (p *project) openSuite() *cache.Suite {
	return p.openCache().OpenSuite("example.com/m", &p.binary)
}

func (p *project) listCacheFiles() []string {
	paths, err := filepath.Glob(p.getPath(".thresh/*/*"))
	expect.NoError(p.t, err)
	return paths
}

func (p *project) saveEntries(ids ...string) {
	suite := p.openSuite()
	for _, id := range ids {
		suite.SaveEntry(id, testrun.CacheEntry{WasHit: true})
	}
	expect.NoError(p.t, suite.Save())
}

func hasEntry(suite *cache.Suite, id string) bool {
	_, found := suite.LoadEntry(id)
	return found
}

func TestEntryIsLoadedByALaterRunOfTheSameSuiteUnlessThatIsFresh(t *testing.T) {
	p := newProject(t)
	expected := testrun.CacheEntry{Detection: &testrun.Detection{Reason: "wrong sum", TestID: ".:TestSum"}, EnteredFunctions: []uint16{4}, PassedTests: []uint64{9}}
	suite := p.openSuite()
	suite.SaveEntry("a", expected)
	expect.NoError(t, suite.Save())
	p.saveEntries("b")

	actual, _ := p.openSuite().LoadEntry("a")
	expect.DeepEqual(t, actual, expected)
	expect.Elements(t, []bool{hasEntry(p.openSuite(), "b"), hasEntry(p.openSuite(), "c"), hasEntry(p.openCache().OpenSuite("example.com/other", &p.binary), "a")}, true, false, false)
	suite = p.openSuite()
	suite.IsFresh = true
	expect.Equal(t, hasEntry(suite, "a"), false)
	expect.Elements(t, p.warnings)
}

func TestRunThatChangesNothingWritesNothing(t *testing.T) {
	p := newProject(t)
	suite := p.openSuite()
	suite.SaveEntry("a", testrun.CacheEntry{})
	expect.NoError(t, suite.Save())
	expect.NoError(t, os.RemoveAll(p.getPath(".thresh")))
	hasEntry(suite, "a")
	suite.LoadProfile()
	expect.NoError(t, suite.Save())
	expect.Elements(t, p.listCacheFiles())
}

func TestProfileHoldsWhileTheBinaryAndTheInputsAreUnchanged(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*testing.T, *cache.Suite, *project)
		expected bool
	}{
		"no change":   {func(*testing.T, *cache.Suite, *project) {}, true},
		"a whole run": {func(_ *testing.T, s *cache.Suite, _ *project) { s.IsWhole = true }, true},
		"a fresh run": {func(_ *testing.T, s *cache.Suite, _ *project) { s.IsFresh = true }, false},
		"the binary":  {func(_ *testing.T, _ *cache.Suite, p *project) { p.binary.source = "edited" }, false},
		"an input":    {func(t *testing.T, _ *cache.Suite, _ *project) { t.Helper(); t.Setenv("CACHE_TEST_INPUT", "set") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			suite := p.openSuite()
			p.binary.demoted = []string{"a"}
			suite.SaveProfile(&trace.Profile{Inputs: trace.Inputs{Variables: []string{"CACHE_TEST_INPUT"}}})
			expect.NoError(t, suite.Save())
			suite, p.binary.demoted = p.openSuite(), nil
			c.change(t, suite, p)
			expect.Elements(t, []bool{suite.LoadProfile() != nil, p.binary.demoted != nil}, c.expected, c.expected)
		})
	}
}

func TestNarrowedRunKeepsTheProfileOfTheWholeRun(t *testing.T) {
	p := newProject(t)
	suite := p.openSuite()
	walls := map[bool]time.Duration{true: 1, false: 2}
	for isWhole, wall := range walls {
		suite.IsWhole = isWhole
		suite.SaveProfile(&trace.Profile{Wall: wall})
	}
	for isWhole, wall := range walls {
		suite.IsWhole = isWhole
		expect.Equal(t, suite.LoadProfile().Wall, wall)
	}
}

func TestClearedSuiteStaysEmpty(t *testing.T) {
	p := newProject(t)
	suite := p.openSuite()
	suite.SaveProfile(&trace.Profile{Wall: 1})
	suite.SaveEntry("a", testrun.CacheEntry{})
	expect.NoError(t, suite.Save())
	suite.Clear()
	expect.NoError(t, suite.Save())
	expect.Equal(t, p.openSuite().LoadProfile(), nil)
	expect.Equal(t, hasEntry(p.openSuite(), "a"), false)
}

func TestUnusableFileIsAMissAndOnlyDamageIsReported(t *testing.T) {
	recompress := func(data []byte, edit func(*gzip.Writer, []byte) []byte) []byte {
		reader, err := gzip.NewReader(bytes.NewReader(data))
		expect.NoError(t, err)
		content, err := io.ReadAll(reader)
		expect.NoError(t, err)
		var result bytes.Buffer
		writer := gzip.NewWriter(&result)
		writer.Header = reader.Header
		_, err = writer.Write(edit(writer, content))
		expect.NoError(t, err)
		expect.NoError(t, writer.Close())
		return result.Bytes()
	}
	for name, damage := range map[string]func([]byte) []byte{
		"another build": func(data []byte) []byte {
			return recompress(data, func(w *gzip.Writer, content []byte) []byte { w.Comment += "0"; return content })
		},
		"empty":          func([]byte) []byte { return nil },
		"truncated":      func(data []byte) []byte { return data[:len(data)-1] },
		"wrong checksum": func(data []byte) []byte { data[len(data)-5]++; return data },
		"not a record": func(data []byte) []byte {
			return recompress(data, func(*gzip.Writer, []byte) []byte { return []byte("text") })
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.saveEntries("a")
			path := p.listCacheFiles()[0]
			data, err := os.ReadFile(path)
			expect.NoError(t, err)
			expect.NoError(t, os.WriteFile(path, damage(data), 0o600))
			for range 2 {
				expect.Equal(t, hasEntry(p.openSuite(), "a"), false)
			}
			if name == "another build" {
				expect.Elements(t, p.warnings)
			} else {
				expect.Equal(t, len(p.warnings), 1)
				expect.Contains(t, strings.Join(p.warnings, ""), path, "damaged")
			}
		})
	}
}

func TestFailedBackgroundSaveIsReportedByTheLastSaveAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t)
		suite := p.openSuite()
		suite.SaveEntry("a", testrun.CacheEntry{})
		p.writeFile(".thresh", "a file in place of the directory")
		stop := suite.KeepSaving()
		time.Sleep(time.Minute)
		stop()
		expect.ErrorContains(t, suite.Save(), ".thresh")
		expect.NoError(t, os.Remove(p.getPath(".thresh")))
		expect.NoError(t, suite.Save())
		expect.Equal(t, hasEntry(p.openSuite(), "a"), true)
	})
}

func TestBackgroundSaveGoesOnUntilItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t)
		suite := p.openSuite()
		stop := suite.KeepSaving()
		for _, id := range []string{"a", "b", "after stop"} {
			if id == "after stop" {
				stop()
			}
			suite.SaveEntry(id, testrun.CacheEntry{})
			time.Sleep(2 * time.Second)
			synctest.Wait()
			expect.Equal(t, hasEntry(p.openSuite(), id), id != "after stop")
		}
	})
}

func TestEntryExpiresAfterThirtyDaysUnlessAWholeRunStillListsItsMutant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		narrowed, whole := newProject(t), newProject(t)
		narrowed.saveEntries("old")
		whole.saveEntries("old")
		for _, age := range []time.Duration{30 * day, day} {
			time.Sleep(age)
			suite := whole.openSuite()
			hasEntry(suite, "old")
			if age != day {
				expect.NoError(t, suite.Prune(func(string) bool { return true }))
			}
			expect.NoError(t, suite.Save())
			narrowed.saveEntries("new")
			whole.saveEntries("new")
			expect.Elements(t, []bool{hasEntry(narrowed.openSuite(), "old"), hasEntry(whole.openSuite(), "old")}, age != day, true)
		}
	})
}

func TestPruneDropsWhatTheProjectNoLongerHas(t *testing.T) {
	p := newProject(t)
	p.saveEntries("kept", "gone")
	expect.NoError(t, p.openCache().SaveSnapshot(&cache.Snapshot{}))
	dir := filepath.Dir(p.listCacheFiles()[0])
	loadtest.Write(t, dir, ".being-written", "")
	expected := p.listCacheFiles()
	loadtest.Write(t, dir, "removed-package.gob.gz", "")
	loadtest.Write(t, dir, ".abandoned", "")
	expect.NoError(t, os.Chtimes(filepath.Join(dir, ".abandoned"), time.Time{}, time.Now().Add(-day)))

	suite := p.openSuite()
	hasEntry(suite, "kept")
	expect.NoError(t, suite.Prune(func(id string) bool { return id == "kept" }))
	expect.NoError(t, suite.Save())

	expect.Elements(t, p.listCacheFiles(), expected...)
	expect.Elements(t, []bool{hasEntry(p.openSuite(), "kept"), hasEntry(p.openSuite(), "gone")}, true, false)
}

func TestSnapshotIsSavedAndRemoved(t *testing.T) {
	p := newProject(t)
	for _, snapshot := range []*cache.Snapshot{nil, {Key: testrun.Digest{1}, Warnings: []string{"flaky"}}, nil} {
		expect.NoError(t, p.openCache().SaveSnapshot(snapshot))
		expect.DeepEqual(t, p.openCache().LoadSnapshot(), snapshot)
	}
}
