package report

// TestMatrix summarizes a full kill matrix, in which every test ran against every mutant that it covers.
type TestMatrix struct {
	Tests []TestKills `json:"tests"`
	// MinimalSet holds the ids of a small subset of Tests that kills every killed mutant.
	MinimalSet []string `json:"minimal_set"`
}

// TestKills is one test's row of a TestMatrix.
type TestKills struct {
	ID string `json:"id"`
	// DurationMS is the test's duration without a mutant, in milliseconds.
	DurationMS float64 `json:"duration_ms"`
	// Covered counts the mutants that the test covers, and Killed those that it kills.
	Covered int `json:"covered"`
	Killed  int `json:"killed"`
	// UniqueKills counts the mutants that no other test kills.
	UniqueKills int `json:"unique_kills"`
}
