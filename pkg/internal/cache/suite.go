package cache

import (
	"maps"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// suiteRecord is the file of one package's tests.
type suiteRecord struct {
	// Profiles holds the latest profile of a whole run, under true, and of a narrowed one.
	Profiles map[bool]profileRecord
	// Entries is keyed by mutant id.
	Entries map[string]entryRecord
}

type profileRecord struct {
	// Binary stands for the sources and their switches, and Inputs for what the tests read.
	Binary, Inputs testrun.Digest
	Profile        *trace.Profile
	Demoted        []string
}

type entryRecord struct {
	Entry testrun.CacheEntry
	// Day is when it was saved, in days since 1970.
	Day int64
}

// Binary is the switched build that a profile describes.
type Binary interface {
	HashBinary() testrun.Digest
	// ListDemoted returns the mutants whose switches did not compile, and Demote restores them.
	ListDemoted() []string
	Demote(ids []string)
}

// Suite implements testrun.ResultCache.
type Suite struct {
	*Cache
	fileName string
	binary   Binary

	load sync.Once
	// The rest is guarded by Cache.mu.
	record    suiteRecord
	isUnsaved bool
}

// OpenSuite returns the records of one package's tests. Its file is read when first needed.
func (c *Cache) OpenSuite(importPath string, binary Binary) *Suite {
	s := &Suite{Cache: c, fileName: getSuiteFileName(importPath), binary: binary}
	c.suites = append(c.suites, s)
	return s
}

// withRecord calls use under the lock. It must replace, not edit, what is in the record's maps.
func (s *Suite) withRecord(isChange bool, use func(*suiteRecord)) {
	s.load.Do(func() {
		record := suiteRecord{map[bool]profileRecord{}, map[string]entryRecord{}}
		if stored := readRecord[suiteRecord](s.Cache, s.fileName); stored != nil {
			maps.Copy(record.Profiles, stored.Profiles)
			maps.Copy(record.Entries, stored.Entries)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.record = record
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isUnsaved = s.isUnsaved || isChange
	use(&s.record)
}

// LoadProfile implements testrun.ResultCache.
func (s *Suite) LoadProfile() *trace.Profile {
	var candidates []profileRecord
	s.withRecord(false, func(r *suiteRecord) { candidates = []profileRecord{r.Profiles[s.IsWhole], r.Profiles[!s.IsWhole]} })
	for _, stored := range candidates {
		if !s.IsFresh && stored.Profile != nil && stored.Binary == s.binary.HashBinary() && stored.Inputs == s.HashInputs(stored.Profile.Inputs) {
			s.binary.Demote(stored.Demoted)
			return stored.Profile
		}
	}
	return nil
}

// SaveProfile implements testrun.ResultCache.
func (s *Suite) SaveProfile(profile *trace.Profile) {
	stored := profileRecord{s.binary.HashBinary(), s.HashInputs(profile.Inputs), profile, s.binary.ListDemoted()}
	s.withRecord(true, func(r *suiteRecord) { r.Profiles[s.IsWhole] = stored })
}

// LoadEntry implements testrun.ResultCache.
func (s *Suite) LoadEntry(mutantID string) (entry testrun.CacheEntry, found bool) {
	s.withRecord(false, func(r *suiteRecord) {
		if stored, exists := r.Entries[mutantID]; exists && !s.IsFresh {
			entry, found = stored.Entry, true
		}
	})
	return entry, found
}

// SaveEntry implements testrun.ResultCache.
func (s *Suite) SaveEntry(mutantID string, entry testrun.CacheEntry) {
	s.withRecord(true, func(r *suiteRecord) { r.Entries[mutantID] = entryRecord{entry, getToday()} })
}

// Clear implements testrun.ResultCache.
func (s *Suite) Clear() {
	s.withRecord(true, func(r *suiteRecord) { clear(r.Profiles); clear(r.Entries) })
}
