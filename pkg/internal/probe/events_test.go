package probe

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func connectForEvents(t *testing.T) *Shared {
	t.Helper()
	clear(recentEvents[:])
	return connect(t, 0, false)
}

func describeEvents(s *Shared) string {
	names := map[byte]string{ReadVariable: "getenv ", ReadFile: "read ", StatFile: "stat ", WriteFile: "write ", ChangeDirectory: "chdir "}
	var events []string
	for event := range strings.SplitSeq(string(s.Events[:s.EventsLength]), "\x00") {
		if event != "" {
			events = append(events, names[event[0]]+event[1:])
		}
	}
	return strings.Join(events, ", ")
}

func TestReadsAreLoggedOnlyInABaseline(t *testing.T) {
	for recordsInputs, expected := range map[bool]string{true: "getenv TZ, stat a, read a, chdir dir", false: "chdir dir"} {
		s := connectForEvents(t)
		s.RecordsInputs = recordsInputs
		eventLogger{}.Getenv("TZ")
		eventLogger{}.Stat("a")
		eventLogger{}.Open("a")
		eventLogger{}.Chdir("dir")
		expect.Equal(t, describeEvents(s), expected)
	}
}

func TestRepeatedEventIsLoggedOncePerDirectoryAndEntry(t *testing.T) {
	s := connectForEvents(t)
	for _, separate := range []func(){func() {}, func() { logEvent(ChangeDirectory, "..") }, func() { logEntry(TestBegan, 0) }} {
		separate()
		logEvent(WriteFile, "a")
		logEvent(WriteFile, "a")
	}
	expect.Equal(t, describeEvents(s), "write a, chdir .., write a, write a")
}

func TestEventThatDoesNotFitMarksTheLogTruncated(t *testing.T) {
	s := connectForEvents(t)
	s.EventsLength = eventBytes - 4
	logEvent(WriteFile, "abc")
	expect.Equal(t, s.IsTruncated, true)
	logEvent(WriteFile, "ab")
	expect.Equal(t, s.EventsLength, eventBytes)
}

func TestLoggingAnEventDoesNotAllocate(t *testing.T) {
	connectForEvents(t).RecordsInputs = true
	expect.Equal(t, testing.AllocsPerRun(10, func() { eventLogger{}.Open("a"); eventLogger{}.Chdir("dir") }), 0)
}

func TestDrainMovesTheNotesIntoTheLog(t *testing.T) {
	s := connectForEvents(t)
	s.CellCount, s.CurrentTest, s.Steps, s.EventsLength = 4, 6, 1<<40, 9
	s.Entered[7], s.Entered[FunctionKeys-1], s.Hit[8], s.Cells[1], s.Cells[3] = 1, 2, 1, Covered|Differs, pending
	s.Drain(TestFailed, 5, 70)
	log, _ := s.Seal()
	expect.Elements(t, log,
		6, TestFailed, 5, 1<<32-1, 70, 9, 2, 3, 7, FunctionKeys-1, 8<<CellShift|Covered, 1<<CellShift|Covered|Differs, 3<<CellShift|Covered|Unknown,
		6, ProcessExited, 1<<32+Outside, 1<<32-1, 0, 9, 0, 0)
}

func TestFullOrCorruptLogStillEndsWithTheNotes(t *testing.T) {
	s := connectForEvents(t)
	s.LogLength, s.EventsLength, s.Entered[7] = logWords-1, eventBytes+1, 1
	s.Drain(TestPassed, 0, 0)
	expect.Equal(t, s.LogLength, logWords-1)
	log, events := s.Seal()
	expect.Elements(t, log[len(log)-3:], 1, 0, 7)
	expect.Equal(t, len(events), eventBytes)
}
