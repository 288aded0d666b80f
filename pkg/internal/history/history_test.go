package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/report"
)

func run(killed int) Run {
	return Run{Time: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), Stats: report.Stats{Killed: killed}}
}

func TestOnlyTheLatestRunsAreKept(t *testing.T) {
	dir := t.TempDir()
	old := `{"version":1,"runs":[{"stats":{"killed":1}}` + strings.Repeat(`,{"stats":{"killed":2}}`, maxRuns-1) + `]}`
	if err := os.WriteFile(filepath.Join(dir, "history.json"), []byte(old), 0o644); err != nil {
		t.Fatal(err)
	}
	runs, err := Append(dir, run(3))
	if err != nil || len(runs) != maxRuns || runs[0].Stats.Killed != 2 || runs[maxRuns-1] != run(3) {
		t.Fatalf("actual %d runs, %v", len(runs), err)
	}
	if read, err := Read(dir); err != nil || !slices.Equal(read, runs) {
		t.Errorf("read back %d runs, %v", len(read), err)
	}
}

func TestRunsThatEndTogetherAreAllKept(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for killed := range 8 {
		group.Go(func() {
			if _, err := Append(dir, run(killed)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if runs, err := Read(dir); err != nil || len(runs) != 8 {
		t.Errorf("actual %d runs, %v", len(runs), err)
	}
}

func TestAHistoryThatCannotBeReadIsLeftAlone(t *testing.T) {
	for text, expected := range map[string]string{
		`{"version":2,"runs":"new"}`: "has version 2, but this thresh reads up to 1",
		`{"version":1,"runs":"odd"}`: "is damaged",
		`{"version":1,"ru`:           "is damaged",
		`{}`:                         "is damaged",
		strings.Repeat(" ", 1<<20+1): "larger than the limit",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "history.json")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Append(dir, run(1)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("the file that %s was rewritten", expected)
		}
	}
}

func TestAppendNeedsTheStateDir(t *testing.T) {
	if _, err := Append(filepath.Join(t.TempDir(), "missing"), run(1)); err == nil {
		t.Error("actual no error")
	}
}
