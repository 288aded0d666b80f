package testimpact

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// findEdited returns the declarations of base that head does not preserve, and those of head that are new but
// can change how existing tests run.
func findEdited(base, head testCode, renames []codediff.Rename) (edited testCode) {
	c := comparison{base, head, map[codediff.Rename]bool{}}
	for _, rename := range renames {
		c.isRename[rename] = true
	}
	var added testCode
	for _, h := range head {
		if !slices.ContainsFunc(base.findByName(h.name), func(b *declaration) bool { return !h.affectsAllTests() || c.isPreserved(b, h) }) {
			added = append(added, h)
		}
	}
	for _, b := range base {
		candidates := head.findByName(b.name)
		if b.isTestFunction() {
			candidates = append(candidates, slices.DeleteFunc(slices.Clone(added), func(h *declaration) bool { return !h.isTestFunction() })...)
		}
		if !slices.ContainsFunc(candidates, func(h *declaration) bool { return c.isPreserved(b, h) }) {
			edited = append(edited, b)
		}
	}
	for _, h := range added {
		// A new method may be a hook of a test suite, or override a method of an embedded type.
		receiver, method, isMethod := strings.Cut(h.name, ".")
		if h.affectsAllTests() {
			edited = append(edited, h)
		} else if isMethod && !testFunctionName.MatchString(method) {
			edited = append(edited, base.findByName(receiver)...)
		}
	}
	return edited
}

type comparison struct {
	base, head testCode
	isRename   map[codediff.Rename]bool
}

// isPreserved reports whether head checks all that base does: it is equal, apart from renamed identifiers,
// new rows in its tables, and new statements at the end of a test.
func (c comparison) isPreserved(base, head *declaration) bool {
	if base.file.Digest == head.file.Digest && base.node.Pos() == head.node.Pos() {
		return true
	}
	baseTables, headTables := c.base.findTables(base), c.head.findTables(head)
	if !slices.Equal(base.directives, head.directives) || len(baseTables) != len(headTables) {
		return false
	}
	baseWords, headWords := base.listWordsWithoutRows(baseTables), head.listWordsWithoutRows(headTables)
	if base.isTestFunction() && head.isTestFunction() {
		// The words start with "func" and the name, and end with "}".
		baseWords, headWords = baseWords[2:], headWords[2:]
		if strings.HasPrefix(base.name, "Test") && len(headWords) > len(baseWords) {
			baseWords, headWords = baseWords[:len(baseWords)-1], headWords[:len(baseWords)-1]
			if !endsStatementAt(head, base) {
				return false
			}
		}
	}
	if !c.areEqual(baseWords, headWords) {
		return false
	}
	for i, table := range baseTables {
		if !c.containsRows(base.listRows(table), head.listRows(headTables[i])) {
			return false
		}
	}
	return true
}

// endsStatementAt reports whether the last statement of the function base has the same length in the function head.
func endsStatementAt(head, base *declaration) bool {
	baseList, headList := base.node.(*ast.FuncDecl).Body.List, head.node.(*ast.FuncDecl).Body.List
	if len(baseList) == 0 || len(headList) <= len(baseList) {
		return len(baseList) == 0
	}
	b, h := baseList[len(baseList)-1], headList[len(baseList)-1]
	return len(base.listWords(b.Pos(), b.End())) == len(head.listWords(h.Pos(), h.End()))
}

func (c comparison) areEqual(base, head []string) bool {
	return slices.EqualFunc(base, head, func(b, h string) bool { return b == h || c.isRename[codediff.Rename{From: b, To: h}] })
}

// containsRows reports whether base is a subsequence of head.
func (c comparison) containsRows(base, head [][]string) bool {
	for _, row := range head {
		if len(base) > 0 && c.areEqual(base[0], row) {
			base = base[1:]
		}
	}
	return len(base) == 0
}

var failureCall = regexp.MustCompile(`^t\.(Error|Fatal|Log)f?\($`)

// listWords returns the tokens of d between two positions, with import paths for package names. It omits
// failure messages, trailing commas and comments, except that the comments of an example hold its expected output.
func (d *declaration) listWords(from, to token.Pos) (words []string) {
	importPaths := map[string]string{}
	for _, spec := range d.file.syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		name := gotool.LastName(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		importPaths[name] = importPath
	}
	for t := range outline.Tokens(d.file.getText(from, to)) {
		if last := len(words) - 1; last >= 0 {
			if t.Kind == token.PERIOD && importPaths[words[last]] != "" {
				words[last] = importPaths[words[last]]
			} else if words[last] == "," && (t.Kind == token.RBRACE || t.Kind == token.RPAREN) {
				words = words[:last]
			}
		}
		if t.Kind == token.STRING && failureCall.MatchString(strings.Join(words[max(0, len(words)-4):], "")) {
			t.Text = `""`
		}
		if t.Kind != token.SEMICOLON && (t.Kind != token.COMMENT || strings.HasPrefix(d.name, "Example")) {
			words = append(words, t.Text)
		}
	}
	return words
}

func (d *declaration) listWordsWithoutRows(tables []*ast.CompositeLit) (words []string) {
	from := d.node.Pos()
	for _, table := range tables {
		words = append(words, d.listWords(from, table.Lbrace)...)
		from = table.Rbrace
	}
	return append(words, d.listWords(from, d.node.End())...)
}

func (d *declaration) listRows(table *ast.CompositeLit) (rows [][]string) {
	for _, row := range table.Elts {
		rows = append(rows, d.listWords(row.Pos(), row.End()))
	}
	return rows
}
