package testimpact

import (
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// findDataReaders returns the declarations of code that may read one of the files at dataPaths. When a file is
// in the testdata directory of pkg and no declaration names it, any of them may.
func findDataReaders(pkg *load.Package, code testCode, dataPaths []string) (readers testCode) {
	if len(dataPaths) == 0 {
		return nil
	}
	patterns := make([][]string, len(code))
	for i, d := range code {
		patterns[i] = d.listPathPatterns()
	}
	for _, dataPath := range dataPaths {
		isInPackage := pkg.Rel == "." || strings.HasPrefix(dataPath, pkg.Rel+"/")
		readerCount := len(readers)
		for i, d := range code {
			if slices.ContainsFunc(patterns[i], func(pattern string) bool { return mayName(pattern, dataPath, isInPackage) }) {
				readers = append(readers, d)
			}
		}
		if len(readers) == readerCount && strings.HasPrefix(dataPath, path.Join(pkg.Rel, "testdata")+"/") {
			return code
		}
	}
	return readers
}

var formatVerb = regexp.MustCompile(`%[-+# 0-9.]*[a-zA-Z]`)

// listPathPatterns returns the string literals and embed patterns of d, with "*" for each format verb.
func (d *declaration) listPathPatterns() (patterns []string) {
	for _, directive := range d.directives {
		for _, pattern := range strings.Fields(directive)[1:] {
			patterns = append(patterns, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:"))
		}
	}
	for node := range ast.Preorder(d.node) {
		if literal, isLiteral := node.(*ast.BasicLit); isLiteral && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value)
			patterns = append(patterns, formatVerb.ReplaceAllString(text, "*"))
		}
	}
	return patterns
}

// mayName reports whether pattern names the file at dataPath or one of its directories. A pattern that is
// only an extension counts if the file lies under the package's directory.
func mayName(pattern, dataPath string, isInPackage bool) bool {
	if extension := path.Ext(dataPath); extension != "" && strings.TrimLeft(pattern, "*") == extension {
		return isInPackage
	}
	segments := slices.DeleteFunc(strings.Split(pattern, "/"), func(segment string) bool { return strings.Trim(segment, ".*?") == "" })
	if len(segments) == 0 {
		return false
	}
	return slices.ContainsFunc(strings.Split(dataPath, "/"), func(name string) bool {
		isMatch, _ := path.Match(segments[len(segments)-1], name)
		return isMatch || name == segments[len(segments)-1]
	})
}
