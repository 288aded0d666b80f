package revert

import (
	"go/token"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// joinHunks finds a small group that starts with the hunk at seed and compiles. It adds related hunks, and
// finally all of them, until the group compiles, and then removes those that it does not need.
func (b Builder) joinHunks(seed int) (group []int, compiles bool, err error) {
	names := make([]hunkNames, len(b.Hunks))
	for i, hunk := range b.Hunks {
		names[i] = listNames(hunk)
	}
	isSibling := func(i, j int) bool {
		return b.Hunks[i].File == b.Hunks[j].File && b.Hunks[i].Subject == b.Hunks[j].Subject
	}
	isRelated := func(i, j int) bool { return isSibling(i, j) || names[i].uses(names[j]) || names[j].uses(names[i]) }
	group = []int{seed}
	for _, isLinked := range []func(i, j int) bool{isSibling, isRelated, func(int, int) bool { return true }} {
		for {
			members := group
			for index := range b.Hunks {
				if !slices.Contains(group, index) && slices.ContainsFunc(members, func(member int) bool { return isLinked(member, index) }) {
					group = append(group, index)
				}
			}
			if len(group) == len(members) {
				break
			}
			if compiles, err = b.checkGroup(group); err != nil {
				return nil, false, err
			} else if compiles {
				group, err = b.shrinkGroup(group)
				return group, true, err
			}
		}
	}
	return []int{seed}, false, nil
}

// maxPairwiseGroupSize bounds the quadratic number of compilations in shrinkGroup.
const maxPairwiseGroupSize = 8

// shrinkGroup removes ever shorter runs of hunks, then pairs that need only each other, while the rest compiles.
// An unneeded hunk that a test detects would hide that the first one is not detected.
func (b Builder) shrinkGroup(group []int) (_ []int, err error) {
	tryRemoving := func(removed ...int) bool {
		smaller := slices.DeleteFunc(slices.Clone(group), func(index int) bool { return slices.Contains(removed, index) })
		compiles := false
		// The first hunk is known not to compile alone.
		if err == nil && len(smaller) > 1 {
			compiles, err = b.checkGroup(smaller)
		}
		if compiles {
			group = smaller
		}
		return compiles
	}
	for size := len(group) / 2; size > 0; size /= 2 {
		for start := 1; start < len(group); {
			if !tryRemoving(group[start:min(start+size, len(group))]...) {
				start += size
			}
		}
	}
	for i := 1; i < len(group) && len(group) <= maxPairwiseGroupSize; i++ {
		for j := i + 1; j < len(group); j++ {
			if tryRemoving(group[i], group[j]) {
				j = i
			}
		}
	}
	return group, err
}

// hunkNames holds the identifiers in both versions of a hunk, and the name of its declaration without a receiver.
type hunkNames struct {
	identifiers map[string]bool
	declared    string
}

func listNames(hunk codediff.Hunk) hunkNames {
	names := hunkNames{map[string]bool{}, hunk.Subject[strings.LastIndex(hunk.Subject, ".")+1:]}
	for _, edit := range hunk.Edits {
		for t := range outline.Tokens(edit.New + "\n" + string(hunk.File.Source[edit.Start:edit.End])) {
			if t.Kind == token.IDENT {
				names.identifiers[t.Text] = true
			}
		}
	}
	return names
}

func (names hunkNames) uses(other hunkNames) bool { return names.identifiers[other.declared] }
