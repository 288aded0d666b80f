package testplan

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

const (
	maxBatchSize = 48
	// A batch holds at most one function in batchShare, so that two batches of a mutant have few others in common.
	batchShare = 3
	// A function's mutants share a batch only if it has more than maxBatchesPerFunction of them.
	maxBatchesPerFunction = 8
)

// BuildBatches divides provisional survivors among runs of the whole binary. Another seed gives other partners.
func BuildBatches(mutants []*testrun.Mutant, seed uint64) [][]*testrun.Mutant {
	countByFunction, largestCount := map[uint16]int{}, 0
	for _, m := range mutants {
		countByFunction[m.Functions[0]]++
		largestCount = max(largestCount, countByFunction[m.Functions[0]])
	}
	size := max(1, min(maxBatchSize, len(countByFunction)/batchShare))
	count := max((len(mutants)+size-1)/size, min(largestCount, maxBatchesPerFunction))
	return dealMutants(mutants, func(m *testrun.Mutant) *testrun.Mutant { return m }, count, seed)
}

// dealMutants deals items to at least count groups in turn, a function at a time, and keeps apart those that conflict.
func dealMutants[T any](items []T, getMutant func(T) *testrun.Mutant, count int, seed uint64) [][]T {
	var functions []uint16
	byFunction := map[uint16][]T{}
	for _, item := range items {
		key := getMutant(item).Functions[0]
		if byFunction[key] == nil {
			functions = append(functions, key)
		}
		byFunction[key] = append(byFunction[key], item)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	random.Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	groups, next := make([][]T, count), 0
	for _, key := range functions {
		members := byFunction[key]
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		for _, item := range members {
			conflicts := func(other T) bool { return Conflict(getMutant(item), getMutant(other)) }
			offset := 0
			for offset < len(groups) && slices.ContainsFunc(groups[(next+offset)%len(groups)], conflicts) {
				offset++
			}
			if offset == len(groups) {
				groups = append(groups, []T{item})
				continue
			}
			index := (next + offset) % len(groups)
			groups[index], next = append(groups[index], item), index+1
		}
	}
	return slices.DeleteFunc(groups, func(group []T) bool { return len(group) == 0 })
}

// Conflict reports whether two mutants cannot be active together.
func Conflict(a, b *testrun.Mutant) bool {
	if Overlap(a, b) || probe.GetSlot(a.Key) == probe.GetSlot(b.Key) {
		return true
	}
	// One statement or condition may hold the switches of edits that lie apart.
	return a.File == b.File && len(a.Switches) > 0 && len(b.Switches) > 0 &&
		a.Switches[len(a.Switches)-1].Overlaps(b.Switches[len(b.Switches)-1].Span)
}

// Overlap reports whether two edits touch the same text.
func Overlap(a, b *testrun.Mutant) bool { return a.File == b.File && a.Overlaps(b.Span) }

// Bisect splits a batch that failed. Mutants that ran in the failed test are likelier causes, so they part from the rest first.
func Bisect(batch []*testrun.Mutant, ranInFailedTest func(*testrun.Mutant) bool) (first, second []*testrun.Mutant) {
	for _, m := range batch {
		if ranInFailedTest(m) {
			first = append(first, m)
		} else {
			second = append(second, m)
		}
	}
	if len(first) == 0 || len(first) > len(batch)/2 {
		ordered := slices.Concat(first, second)
		return ordered[:len(batch)/2], ordered[len(batch)/2:]
	}
	return first, second
}

// SelectDisjoint returns as many of the mutants as can be written into the source together.
func SelectDisjoint(mutants []*testrun.Mutant) (selected []*testrun.Mutant) {
	byEnd := slices.SortedStableFunc(slices.Values(mutants), func(a, b *testrun.Mutant) int {
		return cmp.Or(cmp.Compare(a.File.Rel, b.File.Rel), cmp.Compare(a.End, b.End))
	})
	for _, m := range byEnd {
		if len(selected) == 0 || !Overlap(selected[len(selected)-1], m) {
			selected = append(selected, m)
		}
	}
	return selected
}
