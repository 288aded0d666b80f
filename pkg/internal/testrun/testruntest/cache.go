package testruntest

import (
	"fmt"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// resultCache implements testrun.ResultCache in memory. The content of an input file is its item in Project.Code.
type resultCache struct {
	suite *Suite

	mu            sync.Mutex
	profile       *trace.Profile
	profileDigest testrun.Digest
	entries       map[string]testrun.CacheEntry
}

func (c *resultCache) LoadProfile() *trace.Profile {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.profileDigest != c.suite.HashSources() {
		return nil
	}
	return c.profile
}

func (c *resultCache) SaveProfile(profile *trace.Profile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.profile, c.profileDigest = profile, c.suite.HashSources()
}

func (c *resultCache) HashInputs(inputs trace.Inputs) testrun.Digest {
	var text []byte
	for _, name := range inputs.Files {
		text = fmt.Appendln(text, name, c.suite.Code[name])
	}
	return testrun.Hash(text)
}

func (c *resultCache) LoadEntry(mutantID string) (testrun.CacheEntry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries[mutantID]
	return entry, found
}

func (c *resultCache) SaveEntry(mutantID string, entry testrun.CacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[mutantID] = entry
}

func (c *resultCache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.profile = nil
	clear(c.entries)
}
