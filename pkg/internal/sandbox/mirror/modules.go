package mirror

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/mod/modfile"
)

// localize makes the absolute directories in a go.mod or go.work file relative. Left as they are,
// they would have the copy build the real modules, with no mutants in them.
func (l *Layout) localize(file string, text []byte) []byte {
	dir := filepath.Dir(file)
	if _, err := os.Stat(filepath.Join(dir, "vendor", "modules.txt")); err == nil {
		return text // That list repeats the replacements, and the two must agree.
	}
	parsed, err := modfile.ParseLax(file, text, nil)
	if err != nil {
		return text // The go command says what is wrong.
	}
	changed := false
	for _, line := range listDirectives(parsed.Syntax) {
		// Both use and replace end in the directory.
		last := &line.Token[len(line.Token)-1]
		dirPath, err := strconv.Unquote(*last)
		if err != nil {
			dirPath = *last
		}
		if !filepath.IsAbs(dirPath) || !l.needed[filepath.Join(l.getMirroredPath(dirPath), "go.mod")] {
			continue
		}
		if rel, err := filepath.Rel(dir, l.getMirroredPath(dirPath)); err == nil {
			*last, changed = modfile.AutoQuote("./"+filepath.ToSlash(rel)), true
		}
	}
	if !changed {
		return text
	}
	return modfile.Format(parsed.Syntax)
}

func listDirectives(file *modfile.FileSyntax) (lines []*modfile.Line) {
	for _, statement := range file.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			lines = append(lines, statement)
		case *modfile.LineBlock:
			lines = append(lines, statement.Line...)
		}
	}
	return lines
}
