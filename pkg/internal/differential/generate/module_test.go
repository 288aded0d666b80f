package generate

import (
	"fmt"
	"maps"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestSeedDeterminesModule(t *testing.T) {
	seedsByText := map[string]uint64{}
	for seed := range uint64(200) {
		first, err := NewModule(seed).RenderFiles()
		expect.NoError(t, err)
		second, err := NewModule(seed).RenderFiles()
		expect.NoError(t, err)
		if !maps.Equal(first, second) {
			t.Errorf("seed %d generated two different modules", seed)
		}
		text := fmt.Sprint(first)
		if otherSeed, isDuplicate := seedsByText[text]; isDuplicate {
			t.Errorf("seeds %d and %d generated the same module", otherSeed, seed)
		}
		seedsByText[text] = seed
	}
}

func TestThousandSeedsUseEveryFeatureRepeatedly(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(1000) {
		for _, name := range NewModule(seed).Features {
			counts[name]++
		}
	}
	var names []string
	for _, p := range listPatterns() {
		names = append(names, p.name)
	}
	for _, s := range listStores() {
		names = append(names, s.name)
	}
	for p := range afterTests + 1 {
		names = append(names, p.String())
	}
	for _, name := range names {
		if counts[name] < 20 {
			t.Errorf("feature %q is in %d modules, expected at least 20", name, counts[name])
		}
	}
}
