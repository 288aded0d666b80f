// Package htmlpage renders index.html, the interactive report.
package htmlpage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io/fs"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

var (
	//go:embed assets/shell.html
	pageShell string
	//go:embed assets/style.css
	pageStyle string
	//go:embed assets/*.js
	pageScripts embed.FS
)

// Input is everything that the page shows.
type Input struct {
	Analysis *findings.Analysis
	// Project is a short name for the mutated code.
	Project    string
	Invocation findings.Invocation
	History    []history.Run
	// Matrix adds the Tests view. It is nil when no kill matrix was computed.
	Matrix *report.TestMatrix
}

// Render returns the page as one file, whose security policy lets it run its own script and load nothing.
func Render(input Input) ([]byte, error) {
	script, err := joinScripts()
	if err != nil {
		return nil, err
	}
	data, err := safetext.MarshalJSON(buildPageData(input))
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256([]byte(script))
	shell := strings.NewReplacer("{{style}}", pageStyle, "{{script}}", script, "{{hash}}", base64.StdEncoding.EncodeToString(hash[:])).Replace(pageShell)
	head, tail, _ := strings.Cut(shell, "{{data}}")
	return slices.Concat([]byte(head), data, []byte(tail)), nil
}

func joinScripts() (string, error) {
	names, err := fs.Glob(pageScripts, "assets/*.js")
	if err != nil {
		return "", err
	}
	var script []byte
	for _, name := range names {
		part, err := pageScripts.ReadFile(name)
		if err != nil {
			return "", err
		}
		script = append(script, part...)
	}
	// A browser hashes the script with LF line endings, even if the checkout has CRLF.
	return strings.ReplaceAll(string(script), "\r\n", "\n"), nil
}
