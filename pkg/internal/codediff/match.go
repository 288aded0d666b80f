package codediff

import (
	"iter"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// alignKeys yields the index pairs of a longest common subsequence of base and head.
func alignKeys(base, head []string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		i, j := 0, 0
		for _, edit := range append(lcs.DiffLines(base, head), lcs.Diff{Start: len(base)}) {
			for ; i < edit.Start; i, j = i+1, j+1 {
				if !yield(i, j) {
					return
				}
			}
			i, j = edit.End, edit.ReplEnd
		}
	}
}

// matchStatements matches the unchanged statements of two paired declarations, then the unchanged lines of edited statements.
func matchStatements(base, head *declaration) {
	var previousBase, previousHead int
	for i, j := range alignKeys(formatStatements(base.statements, (*symbol).getKey), formatStatements(head.statements, (*symbol).getKey)) {
		matchLines(base.statements[previousBase:i], head.statements[previousHead:j])
		previousBase, previousHead = i+1, j+1
		b, h := base.statements[i], head.statements[j]
		// The flags are set in either case: isInOtherBlock reads them for nested statements.
		b.isMatched, h.isMatched = true, true
		if h.parent != nil && b.depth == h.depth && !b.parent.isMatched {
			h.parent.isExistingBlock = true
		}
		if isInOtherBlock(b, h) {
			head.hasNestingChange = true
		} else {
			linkTokens(b.tokens, h.tokens)
		}
	}
	matchLines(base.statements[previousBase:], head.statements[previousHead:])
}

// isInOtherBlock reports whether a statement left its block or entered an existing one. A new block around it is no such move.
func isInOtherBlock(base, head *statement) bool {
	if base.depth == head.depth {
		return base.depth > 1 && base.parent.isMatched && head.parent.isMatched &&
			formatTokens(base.parent.tokens, (*symbol).getKey) != formatTokens(head.parent.tokens, (*symbol).getKey)
	}
	newBlockCount := 0
	for s := head.parent; s != nil; s = s.parent {
		if !s.isMatched && !s.isExistingBlock {
			newBlockCount++
		}
	}
	return head.depth < base.depth || head.depth-base.depth > newBlockCount
}

// matchLines matches the equal lines of statements that span several lines.
func matchLines(base, head []*statement) {
	// A statement of one line is compared whole, and so is already known to differ.
	isWhole := func(line *statement) bool { return len(line.tokens) == len(line.parent.tokens) }
	baseLines, headLines := splitIntoLines(base), splitIntoLines(head)
	for i, j := range alignKeys(formatStatements(baseLines, (*symbol).getKey), formatStatements(headLines, (*symbol).getKey)) {
		if !isWhole(baseLines[i]) || !isWhole(headLines[j]) {
			linkTokens(baseLines[i].tokens, headLines[j].tokens)
		}
	}
}

// splitIntoLines returns one child of each statement for each of its source lines.
func splitIntoLines(statements []*statement) []*statement {
	var lines []*statement
	for _, s := range statements {
		byNumber := map[int]*statement{}
		for _, t := range s.tokens {
			if byNumber[t.line] == nil {
				byNumber[t.line] = &statement{parent: s}
				lines = append(lines, byNumber[t.line])
			}
			byNumber[t.line].tokens = append(byNumber[t.line].tokens, t)
		}
	}
	return lines
}

func linkTokens(base, head []*token) {
	for i, t := range head {
		t.origin, t.isMatched, base[i].isMatched = base[i], true, true
	}
}
