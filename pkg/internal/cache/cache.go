// Package cache keeps profiles and mutant results between runs. What it cannot read is evaluated again.
package cache

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// retentionDays bounds a cache that sees only narrowed runs, which cannot tell which mutants are gone.
const retentionDays = 30

// Cache is the directory of cached results. It is safe for concurrent use once its suites are open.
type Cache struct {
	// IsWhole is set when nothing narrows the run. IsFresh makes every load of a suite's records miss.
	IsWhole, IsFresh bool

	root, dir   string
	outputDirs  []string
	warn        func(string)
	openedAt    time.Time
	fileDigests sync.Map
	suites      []*Suite

	saveMu sync.Mutex
	mu     sync.Mutex
}

// Open returns the cache in stateDir, for a project in root whose reports go to outputDir. Open it before copying the project.
func Open(root, stateDir, outputDir string, warn func(string)) *Cache {
	go getBuildID()
	return &Cache{root: root, dir: filepath.Join(stateDir, "verdicts"), outputDirs: []string{stateDir, outputDir}, warn: warn, openedAt: time.Now()}
}

func getSuiteFileName(importPath string) string {
	return fmt.Sprintf("%x.gob.gz", testrun.Hash([]byte(importPath)))
}

func getToday() int64 { return time.Now().Unix() / (24 * 60 * 60) }

// Prune drops the entries of mutants that are gone, and the files of packages that this run has not opened.
func (c *Cache) Prune(mutantExists func(id string) bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	isUsed := map[string]bool{snapshotFileName: true}
	for _, s := range c.suites {
		isUsed[s.fileName] = true
		for id, stored := range s.record.Entries {
			if !mutantExists(id) {
				delete(s.record.Entries, id)
				s.isUnsaved = true
			} else if stored.Day < getToday()-retentionDays/2 {
				s.record.Entries[id], s.isUnsaved = entryRecord{stored.Entry, getToday()}, true
			}
		}
	}
	files, _ := os.ReadDir(c.dir)
	var errs []error
	for _, file := range files {
		// A recent hidden file may be one that another run is writing.
		if info, err := file.Info(); err == nil && !isUsed[file.Name()] && (file.Name()[0] != '.' || time.Since(info.ModTime()) > time.Hour) {
			errs = append(errs, textfile.Remove(filepath.Join(c.dir, file.Name())))
		}
	}
	return errors.Join(errs...)
}

// Save writes what has changed. What it fails to write stays unsaved, so the next call reports a lasting failure.
func (c *Cache) Save() error {
	c.saveMu.Lock()
	defer c.saveMu.Unlock()
	for _, s := range c.suites {
		c.mu.Lock()
		isUnsaved, record := s.isUnsaved, suiteRecord{}
		if isUnsaved {
			s.isUnsaved, record = false, suiteRecord{maps.Clone(s.record.Profiles), maps.Clone(s.record.Entries)}
		}
		c.mu.Unlock()
		if !isUnsaved {
			continue
		}
		maps.DeleteFunc(record.Entries, func(_ string, stored entryRecord) bool { return stored.Day < getToday()-retentionDays })
		if err := writeRecord(c, s.fileName, &record); err != nil {
			s.withRecord(true, func(*suiteRecord) {})
			return err
		}
	}
	return nil
}

// KeepSaving saves in the background, so that a run that is killed loses little, until stop is called.
func (c *Cache) KeepSaving() (stop func()) {
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		// Saving is given a fiftieth of the time at most.
		for pause := time.Second; ; {
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
			start := time.Now()
			_ = c.Save() // The final Save tries again.
			pause = min(max(time.Second, 50*time.Since(start)), 30*time.Second)
		}
	}()
	return func() { close(done); <-stopped }
}

// Snapshot is the report of the last whole run, which holds while nothing has changed.
type Snapshot struct {
	Key      testrun.Digest
	Inputs   trace.Inputs
	Report   *report.Report
	Warnings []string
}

const snapshotFileName = "last-run.gob.gz"

// LoadSnapshot returns the last whole run, or nil.
func (c *Cache) LoadSnapshot() *Snapshot { return readRecord[Snapshot](c, snapshotFileName) }

// SaveSnapshot replaces the last whole run; nil removes it.
func (c *Cache) SaveSnapshot(snapshot *Snapshot) error {
	if snapshot == nil {
		return textfile.Remove(filepath.Join(c.dir, snapshotFileName))
	}
	return writeRecord(c, snapshotFileName, snapshot)
}
