package export

import "github.com/thresh-go/thresh/pkg/internal/export/htmlpage"

func (e *Exporter) renderPage() ([]byte, error) {
	return htmlpage.Render(htmlpage.Input{
		Analysis:   e.analysis,
		Project:    e.options.Project,
		Invocation: e.options.Invocation,
		History:    e.options.History,
		Matrix:     e.options.Matrix,
	})
}
