//go:build unix

package main

import "context"

// row is one kind of work that has a target.
type row struct {
	name, title string
	subjects    []string
	measure     func(b *bench, ctx context.Context, subjects []string) error
}

// listRows are in the order that lets later ones build on the cold runs of earlier ones.
func listRows() []row {
	return []row{
		{"fast", "fast suites", listFastSubjects(), (*bench).measureFast},
		{"heavy", "a CPU-heavy suite", []string{heavySubject}, (*bench).measureHeavy},
		{"overhead", "instrumented code with no mutant active in it", []string{heavySubject}, (*bench).measureOverhead},
		{"real", "real modules", listRealSubjects(), (*bench).measureReal},
		{"rerun", "a second run with nothing changed", listRealSubjects(), (*bench).measureRerun},
		{"edit", "a run after editing one function or one test", listRealSubjects(), (*bench).edit},
		{"tests", "the kill matrix", listRealSubjects(), (*bench).measureTests},
		{"try", "one edit with try", listRealSubjects(), (*bench).measureTry},
		{"recheck", "mutate --func after a test edit", listRealSubjects(), (*bench).measureRecheck},
		{"sleep", "tests that mostly sleep", []string{sleepySubject}, (*bench).measureSleep},
		{"service", "the PostgreSQL service", []string{serviceSubject}, (*bench).measureService},
		{"survivors", "the pull-request gate on a 20-line change", []string{"encoding/csv", largeGenerated}, (*bench).measureSurvivors},
		{"replay", "the pull-request gate on the commits of real repositories", []string{replaySubject}, (*bench).measureReplay},
		{"commands", "the commands that run few mutants or none", []string{tinyGenerated, hugeGenerated}, (*bench).measureCommands},
		{"scale", "20, then 200 packages", []string{smallGenerated, largeGenerated}, (*bench).measureScale},
	}
}
