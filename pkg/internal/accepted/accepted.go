// Package accepted keeps mutation-accepted.toml, the list of known survivors.
package accepted

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

// List holds the accepted mutants by id.
type List map[string]Entry

// Entry is one accepted mutant. Only ID identifies it; its location and edit are for reviewers.
type Entry struct {
	ID      string `toml:"id"`
	File    string `toml:"file"`
	Line    int    `toml:"line"`
	Subject string `toml:"subject"`
	Kind    string `toml:"kind"`
	Edit    string `toml:"edit"`
	Reason  string `toml:"reason"`
}

func (e Entry) String() string { return fmt.Sprintf("%s %s:%d %s", e.ID, e.File, e.Line, e.Kind) }

// Acceptable reports whether a mutant with this status can be accepted: it is undetected, or it timed out.
func Acceptable(status report.Status) bool { return status.Undetected() || status == report.Timeout }

// Add records m, or brings its entry up to date.
func (l List) Add(path string, m *report.Mutant, reason string) {
	l[m.ID] = Entry{m.ID, path, m.Location.Start.Line, m.Subject, m.Operator, m.Description, strings.ToValidUTF8(reason, "?")}
}

// Move gives the entry with oldID the id and location of m, and keeps its reason.
func (l List) Move(oldID, path string, m *report.Mutant) {
	reason := l[oldID].Reason
	delete(l, oldID)
	l.Add(path, m, cmp.Or(l[m.ID].Reason, reason))
}

// Mark gives the report's accepted mutants their reasons.
func (l List) Mark(r *report.Report) {
	for _, m := range r.All() {
		m.Accepted = ""
		if Acceptable(m.Status) {
			m.Accepted = l[m.ID].Reason
		}
	}
}

// Stale returns the entries whose mutants the report shows killed or skipped. It adds those whose
// mutants are gone, from the files of which complete says that the report would hold them.
func (l List) Stale(r *report.Report, complete func(path string) bool) []Entry {
	statuses := map[string]report.Status{}
	for _, m := range r.All() {
		statuses[m.ID] = m.Status
	}
	var stale []Entry
	for _, entry := range l.sortEntries() {
		if status, exists := statuses[entry.ID]; status == report.Killed || status == report.Ignored || !exists && complete(entry.File) {
			stale = append(stale, entry)
		}
	}
	return stale
}

func (l List) sortEntries() []Entry {
	return slices.SortedFunc(maps.Values(l), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.ID, b.ID))
	})
}
