package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/report"
)

// signatures tell thresh's files from others of the same name by content, since a list of written files would not
// survive a CI artifact, nor notice that the user replaced one. Each matches the start of a file, without its whitespace,
// as every release has written it.
var signatures = map[string]*regexp.Regexp{
	PageFile:        regexp.MustCompile(`(?i)^<!doctypehtml>.*<title>Mutationreport</title>.*M314V7m57V2m512V5`), // The logo's path.
	MarkdownFile:    regexp.MustCompile(`^##Mutationscore:(n/a|[\d.]+%)`),
	SARIFFile:       regexp.MustCompile(`^\{.*"driver":\{"name":"thresh"`),
	CodeQualityFile: regexp.MustCompile(`^\[(\]$|\{.*"check_name":"thresh/)`),
	BadgeFile:       regexp.MustCompile(`^\{"schemaVersion":1,"label":"mutation","message":"(n/a|incomplete|[\d.]+%)","color":"(brightgreen|yellow|red|lightgrey)"\}$`),
	report.StatsFile: regexp.MustCompile(`^\{"killed":\d+,"survived":\d+,"total":\d+,"no_tests":\d+,"skipped":\d+,"suspicious":\d+,"timeout":\d+,` +
		`"check_was_interrupted_by_user":\d+,"segfault":\d+\}$`),
	report.ReportFile: regexp.MustCompile(`"thresh":\{"format":\d`),
}

// signatureSize holds the first entry of any of the files.
const signatureSize = 64 << 10

// reportTailSize holds thresh's key with the fingerprints of about 10,000 files.
const reportTailSize = 1 << 20

// IsOutputName reports whether a report directory has a file of that name.
func IsOutputName(name string) bool { return signatures[name] != nil }

// CheckOutputDir fails if writing a report to outputDir would replace a file that thresh did not write.
func CheckOutputDir(outputDir string) error {
	var foreignNames []string
	for _, name := range slices.Sorted(maps.Keys(signatures)) {
		if canReplace, err := isReplaceable(outputDir, name); err != nil {
			return err
		} else if !canReplace {
			foreignNames = append(foreignNames, name)
		}
	}
	if foreignNames == nil {
		return nil
	}
	return exitcode.NewUsageError("the report directory %s holds %s, which thresh did not write and will not replace; "+
		"choose another directory with --out, or move what is in the way", outputDir, strings.Join(foreignNames, ", "))
}

// WithdrawStats removes thresh's own stats from outputDir, so that floor cannot pass on an earlier run.
func WithdrawStats(outputDir string) error {
	if canReplace, err := isReplaceable(outputDir, report.StatsFile); err != nil || !canReplace {
		return err
	}
	return report.Withdraw(outputDir)
}

// isReplaceable reports whether the file is absent, empty, or thresh's own.
func isReplaceable(outputDir, name string) (bool, error) {
	path := filepath.Join(outputDir, name)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, fmt.Errorf("cannot tell whether thresh wrote %s: %w", path, err)
	}
	defer file.Close()
	limit := int64(signatureSize)
	if name == report.ReportFile {
		// The end of thresh's own report identifies it, which saves reading all of it in every run.
		tail := make([]byte, min(info.Size(), reportTailSize))
		if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err == nil && hasRunSignature(name, tail) {
			return true, nil
		}
		limit = report.MaxSize
	}
	content, err := io.ReadAll(io.LimitReader(file, limit))
	switch {
	case err != nil || len(content) == 0:
		return err == nil, err
	case name == report.StatsFile && !bytes.HasSuffix(content, []byte("\n")) && json.Valid(content):
		return false, nil // Only the final newline tells thresh's stats from mutmut's.
	case name == report.ReportFile || name == report.StatsFile:
		return hasRunSignature(name, content) || name == report.StatsFile && hasSignature(name, content) || isTruncatedObject(content), nil
	}
	return hasSignature(name, content), nil
}

// hasRunSignature looks for thresh's key, which comes last in a report. Inside a string, its quotes would be escaped.
func hasRunSignature(name string, content []byte) bool {
	index := bytes.LastIndex(content, []byte(`"thresh":`))
	return index >= 0 && hasSignature(name, content[index:])
}

func hasSignature(name string, content []byte) bool {
	head := bytes.TrimPrefix(content[:min(len(content), signatureSize)], []byte("\ufeff"))
	return signatures[name].Match(bytes.Join(bytes.Fields(head), nil))
}

// isTruncatedObject recognises what an interrupted download leaves of a report, which the next run must be able to replace.
func isTruncatedObject(content []byte) bool {
	return content[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(content)).Decode(&struct{}{}), io.ErrUnexpectedEOF)
}
