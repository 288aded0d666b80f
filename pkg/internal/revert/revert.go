// Package revert turns the hunks of a change into mutants that undo them.
package revert

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/report"
)

// Mutant undoes one hunk, together with those that it needs in order to compile.
type Mutant struct {
	*report.Mutant
	File *load.File
	// Texts holds the new text of each edited file. It is nil if no set of hunks with this one compiles.
	Texts map[*load.File]string
}

// Builder builds the mutants of one change.
type Builder struct {
	Hunks []codediff.Hunk
	// GetPackageName returns the name of the package at importPath.
	GetPackageName func(importPath string) string
	// CheckCompiles reports whether the project compiles with the given file contents.
	CheckCompiles func(texts map[*load.File]string) (bool, error)
}

// Build returns a mutant for each hunk in a file that isSelected accepts, unless an earlier mutant had to include that hunk.
func (b Builder) Build(isSelected func(path string) bool) ([]Mutant, error) {
	var mutants []Mutant
	isJoined, idCounts := map[int]bool{}, map[string]int{}
	for index, hunk := range b.Hunks {
		if hunk.IsAuxiliary || !isSelected(hunk.File.Rel) {
			continue
		}
		group := []int{index}
		compiles, err := b.checkGroup(group)
		if err == nil && !compiles && isJoined[index] {
			continue
		}
		if err == nil && !compiles {
			group, compiles, err = b.joinHunks(index)
		}
		if err != nil {
			return nil, err
		}
		m := b.describeGroup(group, idCounts)
		if compiles {
			m.Texts, _ = b.applyGroup(group)
		}
		for _, member := range group {
			isJoined[member] = true
		}
		mutants = append(mutants, m)
	}
	return mutants, nil
}

func (b Builder) checkGroup(group []int) (compiles bool, err error) {
	texts, isValid := b.applyGroup(group)
	if !isValid {
		return false, nil
	}
	return b.CheckCompiles(texts)
}

// applyGroup returns the edited files. isValid is false if one of them has a syntax error.
func (b Builder) applyGroup(group []int) (texts map[*load.File]string, isValid bool) {
	edits, baseFiles := map[*load.File][]udiff.Edit{}, map[*load.File][]*load.File{}
	for _, index := range group {
		hunk := b.Hunks[index]
		edits[hunk.File] = append(edits[hunk.File], hunk.Edits...)
		if hunk.BaseFile != nil {
			baseFiles[hunk.File] = append(baseFiles[hunk.File], hunk.BaseFile)
		}
	}
	texts = map[*load.File]string{}
	for file, fileEdits := range edits {
		text, err := udiff.Apply(string(file.Source), fileEdits)
		if err == nil {
			texts[file], err = b.fixImports(text, baseFiles[file])
		}
		if err != nil {
			return nil, false
		}
	}
	return texts, true
}

// describeGroup returns the report's view of a group: its edits of the first hunk's declaration.
func (b Builder) describeGroup(group []int, idCounts map[string]int) Mutant {
	first := b.Hunks[group[0]]
	var edits []udiff.Edit
	var otherSubjects []string
	for _, index := range group {
		if hunk := b.Hunks[index]; hunk.File == first.File && hunk.Subject == first.Subject {
			edits = append(edits, hunk.Edits...)
		} else {
			otherSubjects = append(otherSubjects, hunk.Subject)
		}
	}
	description := "the change is undone"
	if len(otherSubjects) > 0 {
		description += ", with the changes to " + strings.Join(slices.Compact(otherSubjects), ", ")
	}
	slices.SortFunc(edits, func(x, y udiff.Edit) int { return cmp.Compare(x.Start, y.Start) })
	source := string(first.File.Source)
	start, end := edits[0].Start, edits[len(edits)-1].End
	edited, _ := udiff.Apply(source, edits)
	replacement := edited[start : len(edited)-(len(source)-end)]
	if end > start && source[end-1] == '\n' && strings.HasSuffix(replacement, "\n") {
		end, replacement = end-1, strings.TrimSuffix(replacement, "\n")
	}
	// The common indentation is not part of the edit.
	for start < end && source[start] == '\t' && strings.HasPrefix(replacement, "\t") {
		start, replacement = start+1, replacement[1:]
	}
	identity := fmt.Sprintf("%q %q %q %q", first.File.Rel, first.Subject, strings.Fields(source[start:end]), strings.Fields(replacement))
	digest := sha256.Sum256(fmt.Append(nil, identity, idCounts[identity]))
	idCounts[identity]++
	text := report.NewText(source)
	return Mutant{File: first.File, Mutant: &report.Mutant{
		ID: hex.EncodeToString(digest[:6]), Operator: report.RevertOperator, Subject: first.Subject, Description: description,
		Location: report.Location{Start: text.Position(start), End: text.Position(end)}, Replacement: replacement,
		Result: report.Result{Status: report.Pending},
	}}
}
