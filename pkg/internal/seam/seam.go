// Package seam turns edits that users write (the config's seams, a find and replace, a patch) into edited files.
package seam

import (
	"errors"
	"fmt"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// Edit is a change that has been located in its file.
type Edit struct {
	// File is slash-separated and relative to the project's root.
	File string
	Line int
	// Text is the whole file with the change in it. Every other byte is as it was.
	Text string
}

// Mutant is a mutation of the config that has been located in its file.
type Mutant struct {
	Seam config.Seam
	config.Mutation
	Edit
}

// Locate applies each mutation to its file under root. Its error is a usage error that lists every find that does not match once.
func Locate(root string, seams []config.Seam) ([]Mutant, error) {
	hints := matchHints{none: "update the seam to follow the code", many: "lengthen it, or narrow the seam with a declaration or markers"}
	var mutants []Mutant
	var problems []error
	for _, s := range seams {
		searched, err := readRegion(root, s, hints)
		if err != nil {
			problems = append(problems, fmt.Errorf("seam %q: %w", s.Name, err))
			continue
		}
		for _, m := range s.Mutations {
			edit, err := searched.replaceOnce("find", m.Find, m.Replace)
			if err != nil {
				problems = append(problems, fmt.Errorf("seam %q, mutation %q: %w", s.Name, m.ID, err))
				continue
			}
			mutants = append(mutants, Mutant{s, m, edit})
		}
	}
	if problems != nil {
		return nil, exitcode.NewUsageError("%w", errors.Join(problems...))
	}
	return mutants, nil
}

// Replace replaces the one occurrence of find in a file under root or, if declaration is set, in that declaration of it.
func Replace(root, file, declaration, find, replacement string) (Edit, error) {
	hints := matchHints{none: "copy the text from the file, with its tabs", many: "lengthen it, or name the function with --func"}
	searched, err := readRegion(root, config.Seam{File: file, Declaration: declaration}, hints)
	if err != nil {
		return Edit{}, err
	}
	return searched.replaceOnce("--find", find, replacement)
}
