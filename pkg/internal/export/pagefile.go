package export

import (
	"path/filepath"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// WritePage writes only the HTML page to outputDir.
func (e *Exporter) WritePage(outputDir string) error {
	if err := CheckOutputDir(outputDir); err != nil {
		return err
	}
	page, err := e.renderPage()
	if err != nil {
		return err
	}
	return textfile.Write(filepath.Join(outputDir, PageFile), page)
}
