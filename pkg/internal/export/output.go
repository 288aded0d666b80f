package export

import (
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// The files that are rendered from a report, in its directory.
const (
	PageFile        = "index.html"
	MarkdownFile    = "mutation-report.md"
	SARIFFile       = "mutation-report.sarif"
	CodeQualityFile = "mutation-codequality.json"
	BadgeFile       = "mutation-badge.json"
)

// WriteFiles writes every format to outputDir.
func (e *Exporter) WriteFiles(outputDir string) error {
	var group errgroup.Group
	for name, render := range map[string]func() ([]byte, error){
		PageFile:        e.renderPage,
		MarkdownFile:    func() ([]byte, error) { return []byte(e.renderMarkdown()), nil },
		SARIFFile:       e.renderSARIF,
		CodeQualityFile: e.renderCodeQuality,
		BadgeFile:       e.renderBadge,
	} {
		group.Go(func() error {
			data, err := render()
			if err != nil {
				return err
			}
			return textfile.Write(filepath.Join(outputDir, name), data)
		})
	}
	return group.Wait()
}
