package thresh

import "github.com/thresh-go/thresh/pkg/floor"

type floorJSON struct {
	Passed   bool          `json:"passed" jsonschema:"Whether every floor is met."`
	Score    *float64      `json:"score" jsonschema:"100 × killed / (killed + survived); null when both are 0."`
	Floor    float64       `json:"floor" jsonschema:"The floor of that score."`
	Stats    Stats         `json:"stats"`
	Checks   []measureJSON `json:"checks" jsonschema:"The score's check, then those of thresholds.reach and of [floors]."`
	Warnings []string      `json:"warnings" jsonschema:"Why a pass may mean less than it seems to."`
}

type measureJSON struct {
	Source    string   `json:"source" jsonschema:"The variable or key that sets the floor; empty when none does."`
	Path      string   `json:"path,omitempty" jsonschema:"The key in [floors]."`
	Percent   *float64 `json:"percent" jsonschema:"null when no mutant counts."`
	Floor     float64  `json:"floor"`
	Passed    bool     `json:"passed"`
	Shortfall int      `json:"shortfall" jsonschema:"How many more mutants must be killed, or covered for thresholds.reach."`
}

func encodeFloor(result *floor.Result) floorJSON {
	measures := []floor.Measure{result.Score}
	if result.Reach != nil {
		measures = append(measures, *result.Reach)
	}
	encoded := floorJSON{
		Passed: result.Err() == nil, Score: getPercent(result.Score.Ratio), Floor: result.Score.Floor.Percent,
		Stats: result.Stats, Warnings: ensureArray(result.Warnings()),
	}
	for _, m := range append(measures, result.Paths...) {
		encoded.Checks = append(encoded.Checks, measureJSON{m.Floor.Source, m.Name, getPercent(m.Ratio), m.Floor.Percent, m.Passed(), m.Ratio.Shortfall(m.Floor.Percent)})
	}
	return encoded
}
