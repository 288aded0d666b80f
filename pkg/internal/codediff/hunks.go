package codediff

import (
	"go/ast"
	gotoken "go/token"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// Hunk is one contiguous difference within a declaration, or both ends of a statement or a closing brace that moved within one.
type Hunk struct {
	// File is the head file that Edits apply to, and BaseFile the file that their text comes from, or nil.
	File, BaseFile *load.File
	Subject        string
	// Edits restore the base code, with the head's names for renamed identifiers.
	Edits []udiff.Edit
	// IsAuxiliary marks a hunk that is not a change of behaviour by itself, but that another may need in order to compile.
	IsAuxiliary bool
}

// ListHunks returns the hunks of all compared files, in path and source order, followed by the removed declarations.
func (d *Diff) ListHunks() []Hunk {
	isUsed := map[*symbol]bool{}
	for _, decl := range d.head.declarations {
		for _, t := range decl.listTokens() {
			isUsed[t.symbol] = isUsed[t.symbol] || t.symbol != decl.getSymbol()
		}
	}
	var hunks []Hunk
	for _, decl := range d.head.declarations {
		if decl.counterpart != nil {
			hunks = append(hunks, diffDeclarations(decl.counterpart, decl)...)
			continue
		}
		// A new declaration that other code uses takes effect through the hunk that uses it.
		start, end := decl.getRange(true)
		isAuxiliary := decl.getSymbol() != nil && isUsed[decl.getSymbol()] || !slices.ContainsFunc(decl.listTokens(), isUnmatchedToken)
		hunks = append(hunks, Hunk{File: decl.file.File, Subject: decl.subject, Edits: []udiff.Edit{{Start: start, End: end}}, IsAuxiliary: isAuxiliary})
	}
	for i, decl := range d.base.declarations {
		if decl.counterpart != nil {
			continue
		}
		if target, edit := d.restoreDeclaration(i); target != nil {
			// Only init runs without a caller.
			hunks = append(hunks, Hunk{target, decl.file.File, decl.subject, []udiff.Edit{edit}, decl.subject != "init"})
		}
	}
	return hunks
}

// restoreDeclaration returns the edit that adds the removed base declaration at index to a head file, or a nil file.
func (d *Diff) restoreDeclaration(index int) (*load.File, udiff.Edit) {
	decl := d.base.declarations[index]
	text := decl.renameToHead()
	if decl.parent != nil {
		// A constant may take its value from its position in its group.
		for _, previous := range slices.Backward(d.base.declarations[:index]) {
			if kept := previous.counterpart; previous.parent == decl.parent && kept != nil && kept.parent != nil && kept.parent.Lparen.IsValid() {
				_, end := kept.getRange(false)
				return kept.file.File, udiff.Edit{Start: end, End: end, New: "\n" + text}
			}
		}
		text = decl.parent.Tok.String() + " " + text
	}
	target := d.findRestoreTarget(decl)
	if target == nil {
		return nil, udiff.Edit{}
	}
	return target, udiff.Edit{Start: len(target.Source), End: len(target.Source), New: "\n" + text + "\n"}
}

// findRestoreTarget returns the head file that a removed declaration can be appended to, or nil.
func (d *Diff) findRestoreTarget(decl *declaration) *load.File {
	if f := d.head.files[decl.file.Rel]; f != nil {
		return f.File
	}
	if pkg := d.head.graph.Packages[decl.file.Package.ImportPath]; pkg != nil && len(pkg.Files) > 0 {
		return pkg.Files[0]
	}
	return nil
}

// getRange returns the offsets of d. withKeyword includes the const, type or var keyword of a spec outside a group.
func (d *declaration) getRange(withKeyword bool) (start, end int) {
	node := d.node
	if withKeyword && d.parent != nil && !d.parent.Lparen.IsValid() {
		node = ast.Node(d.parent)
	}
	return d.file.Offset(node.Pos()), d.file.Offset(node.End())
}

// renameToHead returns the source of a base declaration with the head's names. It keeps the line count.
func (d *declaration) renameToHead() string {
	start, end := d.getRange(false)
	edits := map[int]udiff.Edit{}
	for _, t := range d.listTokens() {
		if s := t.symbol; s != nil && s.isRenamed() {
			edits[t.offset] = udiff.Edit{Start: t.offset - start, End: t.offset - start + len(s.name), New: s.counterpart.name}
		}
	}
	var list []udiff.Edit
	for _, edit := range edits {
		list = append(list, edit)
	}
	text, _ := udiff.Apply(string(d.file.Source[start:end]), list) // Identifiers do not overlap.
	return text
}

// changedRange is a run of lines that differ, with the keys of their tokens.
type changedRange struct {
	edit             udiff.Edit
	baseKey, headKey string
	// baseBlockEnds and headBlockEnds are the results of listBlockEnds.
	baseBlockEnds, headBlockEnds []int
}

func diffDeclarations(base, head *declaration) []Hunk {
	isEdited := slices.ContainsFunc(slices.Concat(base.listTokens(), head.listTokens()), isUnmatchedToken)
	var hunks []Hunk
	var ranges []changedRange
	// braceBalance counts the closing braces that the ranges so far have added. isBraceMoving is set while the last hunk has moved one.
	braceBalance, isBraceMoving := 0, false
	for _, r := range diffLines(base, head) {
		hasSameTokens, wasBalanced := r.baseKey == r.headKey, braceBalance == 0
		braceBalance += len(r.headBlockEnds) - len(r.baseBlockEnds)
		index := slices.IndexFunc(ranges, func(other changedRange) bool {
			return other.baseKey == r.headKey && other.headKey == r.baseKey && !hasSameTokens
		})
		if isBraceMoving = isBraceMoving && hasSameTokens && !wasBalanced; isBraceMoving {
			index = len(hunks) - 1
		}
		if index >= 0 {
			hunks[index].Edits = append(hunks[index].Edits, r.edit)
			continue
		}
		changesNesting := hasSameTokens && head.hasNestingChange && !slices.Equal(r.baseBlockEnds, r.headBlockEnds)
		isBraceMoving, ranges = changesNesting && wasBalanced, append(ranges, r)
		hunks = append(hunks, Hunk{head.file.File, base.file.File, head.subject, []udiff.Edit{r.edit}, !isEdited || hasSameTokens && !changesNesting})
	}
	return hunks
}

func diffLines(base, head *declaration) []changedRange {
	start, end := head.getRange(false)
	baseLines, headLines := strings.SplitAfter(base.renameToHead(), "\n"), strings.SplitAfter(string(head.file.Source[start:end]), "\n")
	getOffset := func(index int) int { return start + len(strings.Join(headLines[:index], "")) }
	var ranges []changedRange
	for _, diff := range lcs.DiffLines(baseLines, headLines) {
		ranges = append(ranges, changedRange{
			udiff.Edit{Start: getOffset(diff.ReplStart), End: getOffset(diff.ReplEnd), New: strings.Join(baseLines[diff.Start:diff.End], "")},
			base.formatLines(diff.Start, diff.End), head.formatLines(diff.ReplStart, diff.ReplEnd),
			base.listBlockEnds(diff.Start, diff.End), head.listBlockEnds(diff.ReplStart, diff.ReplEnd),
		})
	}
	return ranges
}

// formatLines returns the key of the tokens between two line indexes of d, without those of an extraction.
func (d *declaration) formatLines(start, end int) string {
	return formatTokens(filterOut(d.listTokens(), func(t *token) bool { return t.isExtracted || !d.isInLines(t.line, start, end) }), (*symbol).getKey)
}

// listBlockEnds returns, for each closing brace between two line indexes of d, how many statements there precede it.
func (d *declaration) listBlockEnds(start, end int) (statementCounts []int) {
	for _, brace := range d.blockEnds {
		if d.isInLines(d.getLine(brace), start, end) {
			statementCounts = append(statementCounts, len(filterOut(d.statements, func(s *statement) bool {
				return s.node.Pos() > brace || !d.isInLines(d.getLine(s.node.Pos()), start, end)
			})))
		}
	}
	slices.Sort(statementCounts)
	return statementCounts
}

// isInLines reports whether a line of the file is between the line indexes start and end of d.
func (d *declaration) isInLines(line, start, end int) bool {
	index := line - d.firstLine
	return start <= index && index < end
}

// getLine ignores line directives.
func (d *declaration) getLine(pos gotoken.Pos) int { return d.file.Token.PositionFor(pos, false).Line }
