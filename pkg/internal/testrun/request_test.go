package testrun_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestDetectionKeepsTheFailureWithoutItsDuration(t *testing.T) {
	for output, expected := range map[string]string{
		"setup\n--- FAIL: TestA (0.01s)\n    took (1.5s) too long\n": "setup\n--- FAIL: TestA\n    took (1.5s) too long",
		strings.Repeat("log\n", 200) + "--- FAIL: TestA (12.00s)":    "--- FAIL: TestA",
	} {
		detection := testrun.NewDetection(testrun.Failed, output, "")
		expect.DeepEqual(t, detection.ToResult(), report.Result{Status: report.Killed, StatusReason: expected})
		expect.Equal(t, detection.IsKill(), true)
	}
}

func TestExceededLimitIsATimeout(t *testing.T) {
	hang := testrun.NewDetection(testrun.TimedOut, "output", "TestA")
	expect.DeepEqual(t, hang.ToResult(), report.Result{Status: report.Timeout, StatusReason: "the tests hang", KilledBy: []string{"TestA"}})
	expect.Equal(t, hang.IsKill(), false)
	expect.DeepEqual(t, testrun.NewDetection(testrun.OverMemory, "output", "").ToResult(), report.Result{Status: report.Timeout, StatusReason: report.MemoryCapReason, IsOverMemory: true})
}

func TestTruncateKeepsTheHeadAndTheTailAsValidText(t *testing.T) {
	expect.Equal(t, testrun.Truncate(" abcdefgh\n", 8), "abcdefgh")
	expect.Equal(t, testrun.Truncate("abcdefghi", 8), "abcdef\n…\nhi")
	expect.Equal(t, utf8.ValidString(testrun.Truncate(strings.Repeat("€", 20), 10)), true)
}

func TestTestsAreFoundByIndexAndID(t *testing.T) {
	suite := &testrun.Suite{Tests: []testrun.Test{{ID: "a"}, {ID: "b"}}}
	expect.Elements(t, suite.ListTestIDs([]int{1, 0}), "b", "a")
	expect.Elements(t, []int{suite.FindTest("b"), suite.FindTest("c")}, 1, -1)
	expect.Elements(t, []int{(&testrun.Result{FailedTests: []int{4, 2}}).GetFailedTest(), new(testrun.Result).GetFailedTest()}, 4, -1)
	expect.Equal(t, testrun.Hash([]byte("a")) == testrun.Hash([]byte("b")), false)
}

func TestEditsAreAppliedToTheirFile(t *testing.T) {
	file := &load.File{Source: []byte("a + b")}
	edit := &testrun.Mutant{Mutant: &mutant.Mutant{File: file, Span: mutant.Span{Start: 2, End: 3}, Replacement: "-"}}
	expect.Equal(t, string(testrun.ApplyEdits([]*testrun.Mutant{edit})[file]), "a - b")
}
