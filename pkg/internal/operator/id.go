package operator

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"sort"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// A namer gives mutants their ids. An id is made of the file, the declaration, the tokens of the mutant's
// line and the number of identical lines before it in the declaration, so no other edit changes it.
type namer struct {
	file    *load.File
	subject string
	// seen counts identical lines. It spans the file because names such as init repeat.
	seen map[[2]string]int
	// offsets holds the offset of each token of the declaration, and lines its lines, both in order.
	offsets []int
	lines   []line
}

type line struct {
	// firstToken is an index in offsets.
	firstToken int
	text       string
	occurrence int
}

func newNamer(file *load.File) *namer { return &namer{file: file, seen: map[[2]string]int{}} }

// enter indexes the tokens of a top-level declaration.
func (n *namer) enter(subject string, decl ast.Node) {
	n.subject, n.offsets, n.lines = subject, n.offsets[:0], n.lines[:0]
	start := n.file.Offset(decl.Pos())
	source := n.file.Source[start:n.file.Offset(decl.End())]
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, source, nil, 0)
	var text []byte
	endLine := func() {
		if len(text) > 0 {
			l := &n.lines[len(n.lines)-1]
			l.text, text = string(text[1:]), text[:0]
			key := [2]string{subject, l.text}
			l.occurrence = n.seen[key]
			n.seen[key]++
		}
	}
	for number := 0; ; {
		pos, kind, literal := s.Scan()
		if kind == token.EOF {
			break
		}
		if kind == token.SEMICOLON {
			continue
		}
		if at := file.PositionFor(pos, false).Line; at != number {
			endLine()
			number, n.lines = at, append(n.lines, line{firstToken: len(n.offsets)})
		}
		n.offsets = append(n.offsets, start+file.Offset(pos))
		text = append(append(append(text, ' '), kind.String()...), literal...)
	}
	endLine()
}

func (n *namer) computeID(anchor token.Pos, operator, variant string) string {
	index, _ := slices.BinarySearch(n.offsets, n.file.Offset(anchor))
	l := n.lines[sort.Search(len(n.lines), func(i int) bool { return n.lines[i].firstToken > index })-1]
	sum := sha256.Sum256(fmt.Appendln(nil, n.file.Rel, n.subject, l.text, l.occurrence, index-l.firstToken, operator, variant))
	return hex.EncodeToString(sum[:6])
}
