package report

import "fmt"

// Stats is mutation-stats.json: the nine keys that mutmut 3 exports, in its order.
type Stats struct {
	Killed      int `json:"killed"`
	Survived    int `json:"survived"`
	Total       int `json:"total"`
	NoTests     int `json:"no_tests"`
	Skipped     int `json:"skipped"`
	Suspicious  int `json:"suspicious"`
	Timeout     int `json:"timeout"`
	Interrupted int `json:"check_was_interrupted_by_user"`
	Segfault    int `json:"segfault"`
}

// Stats counts the report's mutants.
func (r *Report) Stats() Stats {
	var s Stats
	for _, m := range r.All() {
		s.Add(m)
	}
	return s
}

// Add counts one mutant. Another tool's status, such as CompileError, counts only in Total.
func (s *Stats) Add(m *Mutant) {
	s.Total++
	switch m.Status {
	case Killed:
		s.Killed++
	case Survived:
		s.Survived++
	case NoCoverage:
		s.NoTests++
	case Timeout:
		if m.IsOverMemory {
			s.Segfault++
		} else {
			s.Timeout++
		}
	case RuntimeError:
		s.Suspicious++
	case Ignored:
		s.Skipped++
	case Pending:
		s.Interrupted++
	}
}

// Score is killed / (killed + survived).
func (s Stats) Score() Ratio { return Ratio{s.Killed, s.Killed + s.Survived} }

// Coverage is the share that tests cover, of the mutants that have a status.
func (s Stats) Coverage() Ratio {
	covered := s.Killed + s.Survived + s.Timeout + s.Segfault
	return Ratio{covered, covered + s.NoTests}
}

// MaxSuspiciousPercent is the share of suspicious mutants above which a run says nothing about the tests.
const MaxSuspiciousPercent = 5

// TooSuspicious reports whether too many mutants lack a trustworthy status.
func (s Stats) TooSuspicious() bool { return s.Suspicious*100 > s.Total*MaxSuspiciousPercent }

// CheckSuspicious is TooSuspicious as an error.
func (s Stats) CheckSuspicious() error {
	if !s.TooSuspicious() {
		return nil
	}
	return fmt.Errorf("%d of %d mutants are suspicious, which is over %d%%, so the score cannot be trusted; "+
		"fix the flaky tests or the failure of the host that the report names, and run mutate again", s.Suspicious, s.Total, MaxSuspiciousPercent)
}

// Narrowed reports whether mutants were left out of the report. A shard's are all there, some of them pending.
func (s Scope) Narrowed() bool {
	return len(s.Paths) > 0 || s.Lines != "" || len(s.IDs) > 0 || s.Since != "" || s.SinceLastRun
}
