package thresh

import (
	"context"
	"fmt"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/internal/terminal"
	"github.com/thresh-go/thresh/pkg/report"
)

// ScanOptions are the options of Scan.
type ScanOptions struct {
	Options
	Selection
	// Functions keeps the mutants of these declarations, such as "Parse" or "Reader.Read".
	Functions []string
	// JSON prints the list as a JSON array instead of a table.
	JSON bool
}

// Site is a mutant that has not been evaluated.
type Site struct {
	// Index counts from 1, in the order of the list.
	Index       int    `json:"index"`
	ID          string `json:"id"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Column      int    `json:"column"`
	Operator    string `json:"operator"`
	Original    string `json:"original"`
	Replacement string `json:"replacement"`
	// Subject is the enclosing declaration.
	Subject string `json:"subject"`
	// Ignored is set under a //thresh:ignore comment.
	Ignored bool `json:"ignored,omitempty"`
}

// Scan lists mutants without running tests.
func Scan(ctx context.Context, o ScanOptions) ([]Site, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	p, err := s.choose(o.Selection)
	if err != nil {
		return nil, err
	}
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.chooseFunctions(project, p, o.Functions); err != nil {
		return nil, err
	}
	r, err := project.Scan(ctx, p.request)
	if err != nil {
		return nil, err
	}
	s.warnOfSize(r, o.Selection)
	sites := listSites(r)
	if o.JSON {
		return sites, s.printJSON(sites)
	}
	s.printSites(sites)
	return sites, s.out.Err()
}

func listSites(r *report.Report) []Site {
	sites := []Site{}
	texts := map[string]*report.Text{}
	for path, m := range r.All() {
		if texts[path] == nil {
			texts[path] = report.NewText(r.Files[path].Source)
		}
		sites = append(sites, Site{
			Index: len(sites) + 1, ID: m.ID, File: path, Line: m.Location.Start.Line, Column: m.Location.Start.Column,
			Operator: m.Operator, Original: texts[path].Original(m), Replacement: m.Replacement, Subject: m.Subject,
			Ignored: m.Status == report.Ignored,
		})
	}
	return sites
}

func (s *session) printSites(sites []Site) {
	if len(sites) == 0 {
		return
	}
	rows := make([][]terminal.Cell, len(sites))
	for i, site := range sites {
		operator := site.Operator
		if site.Ignored {
			operator += " (ignored)"
		}
		location := fmt.Sprintf("%s:%d:%d", site.File, site.Line, site.Column)
		rows[i] = terminal.NewRow(strconv.Itoa(site.Index), site.ID, location, operator, formatExcerpt(site.Original), formatExcerpt(site.Replacement), site.Subject)
	}
	s.out.WriteTable([]string{"#", "id", "location", "operator", "original", "replacement", "declaration"}, rows)
}

// formatExcerpt fits code in a table's cell; --json has all of it.
func formatExcerpt(code string) string {
	const maxRunes = 32
	return safetext.Truncate(safetext.CollapseWhitespace(code), maxRunes)
}
