package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// The files of a report directory.
const (
	ReportFile = "mutation-report.json"
	StatsFile  = "mutation-stats.json"
)

// MaxSize holds a report of over a million mutants.
const MaxSize = 1024 * textfile.MiB

// Write puts the report and its stats in dir. The stats come last, so they never describe an older report.
func (r *Report) Write(dir string) error {
	full, err := json.Marshal(r)
	if err != nil {
		return err
	}
	stats, err := json.MarshalIndent(r.Stats(), "", "    ")
	if err != nil {
		return err
	}
	if err := Withdraw(dir); err != nil {
		return err
	}
	if err := textfile.Write(filepath.Join(dir, ReportFile), append(full, '\n')); err != nil {
		return err
	}
	return textfile.Write(filepath.Join(dir, StatsFile), append(stats, '\n'))
}

// Withdraw removes dir's stats, so that floor cannot pass on an earlier run.
func Withdraw(dir string) error { return textfile.Remove(filepath.Join(dir, StatsFile)) }

// Read reads a report of thresh or of any tool that follows the Stryker schema.
func Read(path string) (*Report, error) {
	text, err := textfile.Read(path, MaxSize)
	if err != nil {
		return nil, err
	}
	r, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Parse is Read for text. Run.Format is 0 in another tool's report.
func Parse(text []byte) (*Report, error) {
	var r Report
	err := json.Unmarshal(text, &r)
	// A newer format explains a field of an unexpected type, so it is named first.
	if r.Run.Format > Format {
		return nil, fmt.Errorf("the report has format %d, but this thresh reads up to %d; upgrade thresh", r.Run.Format, Format)
	}
	if err != nil {
		return nil, fmt.Errorf("not a readable mutation report: %w", err)
	}
	if r.SchemaVersion == "" || r.Files == nil {
		return nil, errors.New(`not a mutation report: it needs "schemaVersion" and "files"`)
	}
	if major, _, _ := strings.Cut(r.SchemaVersion, "."); major != "1" && major != "2" {
		return nil, fmt.Errorf("the report has schemaVersion %q, but this thresh reads 1 and 2; upgrade thresh", r.SchemaVersion)
	}
	for path, file := range r.Files {
		if err := file.finishDecoding(); err != nil {
			return nil, fmt.Errorf("file %q %w", path, err)
		}
	}
	for path, file := range r.TestFiles {
		if file == nil {
			return nil, fmt.Errorf("test file %q is null", path)
		}
	}
	return &r, nil
}

// compileError is a status of the schema that only other tools write.
const compileError Status = "CompileError"

// finishDecoding validates the mutants, and sets the fields that the file does not spell.
func (f *File) finishDecoding() error {
	if f == nil || slices.Contains(f.Mutants, nil) {
		return errors.New("is null or holds a null mutant")
	}
	for _, m := range f.Mutants {
		switch m.Status {
		case Killed, Survived, NoCoverage, Timeout, RuntimeError, Ignored, Pending, compileError:
		default:
			return fmt.Errorf("has mutant %q with the unknown status %q", m.ID, m.Status)
		}
		m.IsOverMemory = m.Status == Timeout && m.StatusReason == MemoryCapReason
	}
	return nil
}

// Find returns the mutant with the given id and its file's path, or nil.
func (r *Report) Find(id string) (string, *Mutant) {
	for path, m := range r.All() {
		if m.ID == id {
			return path, m
		}
	}
	return "", nil
}

// IndexByID maps each id to its mutant. Use it in a loop, since each call of Find takes linear time.
func (r *Report) IndexByID() map[string]*Mutant {
	mutantsByID := map[string]*Mutant{}
	for _, m := range r.All() {
		mutantsByID[m.ID] = m
	}
	return mutantsByID
}
