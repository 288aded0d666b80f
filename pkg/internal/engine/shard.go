package engine

import (
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/report"
)

// selectShard returns a shard's part of the mutants. Parts are runs of whole packages where that leaves them
// nearly even, so that a shard builds few test binaries.
func selectShard(mutants []*mutant.Mutant, shard report.Shard) []*mutant.Mutant {
	if shard.Count == 0 {
		return mutants
	}
	cut := func(index int) int {
		even := len(mutants) * index / shard.Count
		for shift := range len(mutants)/shard.Count/10 + 1 {
			for _, at := range []int{even - shift, even + shift} {
				if at <= 0 || at >= len(mutants) || mutants[at-1].File.Package != mutants[at].File.Package {
					return at
				}
			}
		}
		return even
	}
	return mutants[cut(shard.Index-1):cut(shard.Index)]
}
