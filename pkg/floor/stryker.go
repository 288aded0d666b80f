package floor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

// strykerNode holds what a score needs of a report, a file or a directory. Tools depart from the schema in other
// fields, such as a number for an id, and that must not keep their reports from being scored.
type strykerNode struct {
	Files   map[string]strykerNode
	Mutants []struct{ Status report.Status }
	// Name and ChildResults are the directory tree that Stryker.NET wrote before there was a schema.
	Name         string
	ChildResults []strykerNode
}

// parseStrykerReport reads another tool's report. The result has only paths and statuses, and Run.Format is 0.
func parseStrykerReport(text []byte) (*report.Report, error) {
	var root struct {
		strykerNode
		SchemaVersion json.RawMessage
	}
	if err := json.Unmarshal(text, &root); err != nil {
		return nil, fmt.Errorf("not a readable mutation report: %w", err)
	}
	version := cmp.Or(strings.Trim(string(root.SchemaVersion), `"`), "1")
	if major, _, _ := strings.Cut(version, "."); major != "1" && major != "2" {
		return nil, fmt.Errorf("the report has schemaVersion %.40q, but this thresh reads 1 and 2; upgrade thresh", version)
	}
	if root.Files == nil && root.ChildResults == nil {
		return nil, errors.New(`not a mutation report: "files" is null`)
	}
	r := &report.Report{SchemaVersion: version, Files: map[string]*report.File{}}
	return r, root.addChildren(r, "")
}

func (n strykerNode) addChildren(r *report.Report, dir string) error {
	for name, file := range n.Files {
		if err := file.addFile(r, name); err != nil {
			return err
		}
	}
	for _, child := range n.ChildResults {
		add := child.addChildren
		if child.ChildResults == nil {
			add = child.addFile
		}
		if err := add(r, path.Join(dir, child.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (n strykerNode) addFile(r *report.Report, name string) error {
	if n.Mutants == nil {
		return fmt.Errorf(`file %q has no list of "mutants"`, name)
	}
	file := cmp.Or(r.Files[name], &report.File{})
	r.Files[name] = file
	for _, m := range n.Mutants {
		switch m.Status {
		case "Skipped": // Stryker.NET's former name for Ignored, as BuildError is for CompileError.
			m.Status = report.Ignored
		case report.Killed, report.Survived, report.NoCoverage, report.Timeout, report.RuntimeError, report.Ignored, report.Pending, "CompileError", "BuildError":
		default:
			return fmt.Errorf("file %q has a mutant with the unknown status %q", name, m.Status)
		}
		file.Mutants = append(file.Mutants, &report.Mutant{Result: report.Result{Status: m.Status}})
	}
	return nil
}
