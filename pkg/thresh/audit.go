package thresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"

	"github.com/thresh-go/thresh/pkg/internal/audit"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/fingerprint"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/internal/terminal"
	"github.com/thresh-go/thresh/pkg/report"
)

const (
	// DefaultSample is how many results Audit rechecks. Each costs a rebuild and a full test run.
	DefaultSample = 20
	// maxSeed keeps a random seed short enough to retype.
	maxSeed = 1_000_000
)

// AuditOptions are the options of Audit.
type AuditOptions struct {
	Options
	// Sample is how many results to recheck; nil is DefaultSample.
	Sample *int
	// Seed picks the sample; nil picks a new one each time.
	Seed *int
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// AuditCheck is a reported mutant with the result of a plain run.
type AuditCheck = audit.Check

// Audit rechecks a sample of the last report's results with a plain edit, rebuild and full test run, and fails if one differs.
func Audit(ctx context.Context, o AuditOptions) ([]AuditCheck, error) {
	size, seed := getValueOr(o.Sample, DefaultSample), getValueOr(o.Seed, rand.IntN(maxSeed))
	if size < 1 {
		return nil, exitcode.NewUsageError("--sample must be 1 or more, not %d", size)
	}
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	r, err := s.findReportToAudit()
	if err != nil {
		return nil, err
	}
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	checks, err := audit.Run(ctx, project, r, size, uint64(seed))
	s.progress.Close()
	if err != nil {
		return nil, err
	}
	return checks, s.concludeAudit(checks, seed)
}

func getValueOr(value *int, otherwise int) int {
	if value == nil {
		return otherwise
	}
	return *value
}

// findReportToAudit returns the whole report if it describes the checkout, else the partial one if that does.
func (s *session) findReportToAudit() (*report.Report, error) {
	var refusal error
	for _, dir := range []string{s.cfg.Out, s.cfg.PartialOut()} {
		path := filepath.Join(dir, report.ReportFile)
		r, err := report.Read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		changed := fingerprint.Changed(s.cfg, r)
		if changed == nil {
			s.progress.Phase("auditing " + s.cfg.Display(path))
			return r, nil
		}
		refusal = cmp.Or(refusal, fmt.Errorf("the report is stale: %s changed since it was written; run mutate again", safetext.FormatList(changed)))
	}
	return nil, cmp.Or(refusal, fmt.Errorf("there is no report in %s to audit; run mutate first", s.cfg.Display(s.cfg.Out)))
}

func (s *session) concludeAudit(checks []AuditCheck, seed int) error {
	if len(checks) == 0 {
		s.progress.Warn("audit skipped: the report holds no result to recheck")
		return s.finishOutput(encodeAudit(nil, seed))
	}
	var rows [][]terminal.Cell
	differenceCount := 0
	for _, c := range checks {
		if c.Differs() {
			differenceCount++
		}
		if !c.Agrees() {
			plain := string(cmp.Or(c.Plain.Status, "does not compile")) + "\n" + cmp.Or(c.Plain.BuildError, c.Plain.StatusReason)
			rows = append(rows, terminal.NewRow(c.Mutant.ID, fmt.Sprintf("%s:%d", c.Path, c.Mutant.Location.Start.Line), string(c.Mutant.Status), plain))
		}
	}
	if rows != nil {
		s.out.WriteTable([]string{"id", "location", "reported", "plain run"}, rows)
	}
	s.out.Printf("rechecked %d result(s) with seed %d: %d agree, %d differ\n", len(checks), seed, len(checks)-len(rows), differenceCount)
	err := s.finishOutput(encodeAudit(checks, seed))
	switch {
	case differenceCount > 0:
		return exitcode.NewGateError("%d result(s) differ from a plain run; unless the tests are flaky or their settings changed, please report this as a bug in thresh", differenceCount)
	case rows != nil:
		return fmt.Errorf("%d plain run(s) gave no trustworthy result", len(rows))
	}
	return err
}

type auditJSON struct {
	Passed bool             `json:"passed" jsonschema:"Whether every check agrees."`
	Seed   int              `json:"seed"`
	Checks []auditCheckJSON `json:"checks"`
}

type auditCheckJSON struct {
	ID       string `json:"id"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Reported Status `json:"reported"`
	Actual   Status `json:"actual,omitempty" jsonschema:"The plain run's status; absent when the mutant does not compile."`
	Agrees   bool   `json:"agrees"`
	Reason   string `json:"reason,omitempty" jsonschema:"The plain run's failure or build error."`
}

func encodeAudit(checks []AuditCheck, seed int) auditJSON {
	encoded := auditJSON{Passed: true, Seed: seed, Checks: []auditCheckJSON{}}
	for _, c := range checks {
		encoded.Passed = encoded.Passed && c.Agrees()
		encoded.Checks = append(encoded.Checks, auditCheckJSON{
			c.Mutant.ID, c.Path, c.Mutant.Location.Start.Line, c.Mutant.Status, c.Plain.Status, c.Agrees(), cmp.Or(c.Plain.BuildError, c.Plain.StatusReason),
		})
	}
	return encoded
}
