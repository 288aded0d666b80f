package evaluate

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// codeDigests tells whether a cache entry still holds. A kill depends on every test that runs before
// the killer ends, in their order, and a pass on all tests.
type codeDigests struct {
	suite   *testrun.Suite
	profile *trace.Profile
	// own stands for each test by itself.
	own     []uint64
	whole   prefix
	byTest  map[string]prefix
	sources testrun.Digest
}

// A prefix is the tests up to one, in source order.
type prefix struct {
	digest    testrun.Digest
	functions []uint16
}

func newCodeDigests(suite *testrun.Suite, profile *trace.Profile) *codeDigests {
	d := &codeDigests{suite: suite, profile: profile, own: make([]uint64, len(suite.Tests)), byTest: map[string]prefix{}}
	base := testrun.Hash(fmt.Appendln(nil, suite.Cache.HashInputs(profile.Inputs), suite.Builder.HashCode(profile.Outside.Functions),
		suite.ListTestIDs(profile.Flaky), suite.ListTestIDs(profile.Sensitive)))
	d.whole, d.sources = prefix{base, profile.Outside.Functions}, testrun.Hash(fmt.Appendln(nil, base, suite.Builder.HashSources()))
	prefixes := make([]prefix, len(suite.Tests))
	for _, index := range profile.Order {
		functions := profile.Tests[index].Functions
		own := testrun.Hash(fmt.Appendln(nil, base, suite.Tests[index].ID, suite.Builder.HashCode(functions)))
		d.whole = prefix{testrun.Hash(append(d.whole.digest[:], own[:]...)), trace.Union(d.whole.functions, functions)}
		d.own[index], prefixes[index] = binary.BigEndian.Uint64(own[:]), d.whole
	}
	for _, index := range profile.Order {
		tests := profile.ListTestsUntil(index)
		d.byTest[suite.Tests[index].ID] = prefixes[tests[len(tests)-1]]
	}
	return d
}

// getConfirmation stands for a test and for all code outside test files, any of which a mutant could make it enter.
func (d *codeDigests) getConfirmation(test int) uint64 {
	code := d.suite.Builder.HashNonTestFiles()
	return d.own[test] ^ binary.BigEndian.Uint64(code[:])
}

// getPrefix reports false if the entry names a test that no longer runs.
func (d *codeDigests) getPrefix(entry testrun.CacheEntry) (prefix, bool) {
	if entry.DependsOnSources {
		return prefix{digest: d.sources}, true
	}
	if entry.Detection == nil || entry.Detection.TestID == "" {
		return d.whole, true
	}
	found, exists := d.byTest[entry.Detection.TestID]
	return found, exists
}

func (d *codeDigests) hashEntry(p prefix, entry testrun.CacheEntry) testrun.Digest {
	code := d.suite.Builder.HashCode(entry.EnteredFunctions)
	return testrun.Hash(append(p.digest[:], code[:]...))
}

// getSelection returns the tests up to the killer that leave residue or that m infects, which are all that could
// change the outcome of a script. It needs a calibrated profile, and reports false if the killer no longer runs.
func (d *codeDigests) getSelection(index *testplan.Index, m *testrun.Mutant, entry testrun.CacheEntry) (selection prefix, exists bool) {
	if _, exists := d.byTest[entry.Detection.TestID]; !exists {
		return selection, false
	}
	killer := d.suite.FindTest(entry.Detection.TestID)
	var text []byte
	for _, test := range index.Profile.ListTestsUntil(killer) {
		if test == killer || index.MayAffect(m, test) {
			text = binary.BigEndian.AppendUint64(text, d.own[test])
		}
	}
	return prefix{testrun.Hash(text), index.Profile.Tests[killer].Functions}, true
}

// seal gives an entry its digests, and drops the functions that they stand for already.
func (d *codeDigests) seal(index *testplan.Index, t *target) testrun.CacheEntry {
	entry := t.CacheEntry
	p, _ := d.getPrefix(entry)
	selection, isSelection := p, false
	if t.isShortcut && !entry.DependsOnSources {
		selection, isSelection = d.getSelection(index, t.Mutant, entry)
	}
	entry.EnteredFunctions = slices.DeleteFunc(slices.Clone(entry.EnteredFunctions), func(key uint16) bool {
		_, found := slices.BinarySearch(selection.functions, key)
		return found
	})
	if entry.Digest = d.hashEntry(p, entry); isSelection {
		entry.SelectionDigest = d.hashEntry(selection, entry)
	}
	return entry
}

func (d *codeDigests) isSelectionValid(index *testplan.Index, m *testrun.Mutant, entry testrun.CacheEntry) bool {
	if entry.SelectionDigest == (testrun.Digest{}) {
		return false
	}
	selection, exists := d.getSelection(index, m, entry)
	return exists && entry.SelectionDigest == d.hashEntry(selection, entry)
}

func (d *codeDigests) isValid(entry testrun.CacheEntry) bool {
	p, exists := d.getPrefix(entry)
	return exists && entry.Digest == d.hashEntry(p, entry)
}
