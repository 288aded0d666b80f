package report

import (
	"fmt"
	"strings"
	"testing"
)

// withStatuses returns a report of one file, with a mutant for each status.
func withStatuses(statuses ...Status) *Report {
	r := New()
	file := &File{Language: "go", Source: "package p\n"}
	for i, status := range statuses {
		file.Mutants = append(file.Mutants, &Mutant{ID: fmt.Sprint(i), Result: Result{Status: status}})
	}
	r.Files["a.go"] = file
	return r
}

func TestEveryStatusHasItsCount(t *testing.T) {
	r := withStatuses(Timeout, Timeout, Timeout, Killed, Killed, Killed, Survived, NoCoverage, NoCoverage, RuntimeError, Ignored, Pending, compileError)
	r.Files["a.go"].Mutants[0].IsOverMemory = true
	got := r.Stats()
	want := Stats{Killed: 3, Survived: 1, Total: 13, NoTests: 2, Skipped: 1, Suspicious: 1, Timeout: 2, Interrupted: 1, Segfault: 1}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got.Score() != (Ratio{3, 4}) || got.Coverage() != (Ratio{7, 9}) {
		t.Errorf("score %#v, reach %#v", got.Score(), got.Coverage())
	}
}

func TestFivePercentSuspiciousIsTheMostAllowed(t *testing.T) {
	if err := (Stats{Suspicious: 50, Total: 1000}).CheckSuspicious(); err != nil {
		t.Error(err)
	}
	if err := (Stats{Suspicious: 50, Total: 999}).CheckSuspicious(); !strings.Contains(fmt.Sprint(err), "50 of 999") {
		t.Errorf("got %v", err)
	}
}

func TestAShardIsNotNarrowed(t *testing.T) {
	for _, scope := range []Scope{{Paths: []string{"a"}}, {Lines: "1"}, {IDs: []string{"a"}}, {Since: "main"}, {SinceLastRun: true}} {
		if !scope.Narrowed() {
			t.Errorf("%+v is not narrowed", scope)
		}
	}
	if (Scope{Shard: Shard{1, 2}}).Narrowed() {
		t.Error("a shard is narrowed")
	}
}

func TestStatusesAreAliveDetectedOrNeither(t *testing.T) {
	for status, want := range map[Status][2]bool{
		Survived: {true, false}, NoCoverage: {true, false}, Killed: {false, true}, Timeout: {false, true},
		RuntimeError: {}, Ignored: {}, Pending: {},
	} {
		if got := [2]bool{status.Undetected(), status.Detected()}; got != want {
			t.Errorf("%s: alive and detected are %v", status, got)
		}
	}
}
