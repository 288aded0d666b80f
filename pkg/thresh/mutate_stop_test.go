package thresh

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/config"
)

func TestStoppedRunWithATestCommandSaysThatNothingIsCached(t *testing.T) {
	for configText, command := range map[string]string{grepConfig: "", boundariesOnly: "true"} {
		w := newAgeWorkbench(t, configText)
		ctx, options := w.cancelAtBaseline()
		_, err := Mutate(ctx, MutateOptions{Options: options, TestCommand: command})
		w.expectExit(err, 3, "2 of 2 mutants not evaluated; the report holds the results so far, but the next run starts over")
	}
}

func TestResumptionDependsOnTheOptionsThatIgnoreTheCache(t *testing.T) {
	for expected, o := range map[string]MutateOptions{
		"the next run reuses the cached results":                      {},
		"the next run without --mutate-all reuses the cached results": {MutateAll: true},
		"the next run with --id starts over":                          {IDs: []string{adultID}, MutateAll: true},
	} {
		expect.Contains(t, describeResumption(&config.Config{}, o), expected)
	}
}

func TestShardSaysWhatEachCountIncludes(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig)
	_, err := w.runMutate(MutateOptions{Shard: "2/2"})
	expect.NoError(t, err)
	expect.Contains(t, w.stdout.String(), "This shard evaluated 1 of its 1 mutant; the Mutants column counts those of all 2 shards.")

	ctx, options := w.cancelAtBaseline()
	_, err = Mutate(ctx, MutateOptions{Options: options, Shard: "2/2"})
	w.expectExit(err, 3, "2 of 2 mutants not evaluated, counting those of all 2 shards")
	expect.Contains(t, w.stdout.String(), "This shard evaluated no mutants;")

	_, err = w.runMutate(MutateOptions{})
	expect.NoError(t, err)
	w.expectAbsent(w.stdout.String(), "shard")
}
