package process

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const ms = time.Millisecond

// hangsAt feeds the same sample every tick, and returns when the watch calls a hang.
func hangsAt(used usage, step func(elapsed time.Duration) int) time.Duration {
	start, elapsed := time.Now(), time.Duration(0)
	w := newWatch(Command{Limit: func() (int, time.Duration) { return step(elapsed), 100 * ms }}, start)
	w.cores = 2
	for elapsed = tick; elapsed < time.Minute && !w.observe(start.Add(elapsed), used); {
		elapsed += tick
	}
	return elapsed
}

func TestClockLeavesOutTimeSpentWaitingForACPU(t *testing.T) {
	for name, c := range map[string]struct {
		used usage
		want time.Duration
	}{
		"asleep":                     {usage{}, 110 * ms},
		"spinning alone":             {usage{ran: 10 * ms}, 110 * ms},
		"given half a core":          {usage{ran: 5 * ms, waited: 5 * ms}, 210 * ms},
		"crowded by its own threads": {usage{ran: 20 * ms, waited: 60 * ms}, 110 * ms},
		"starved, up to the ceiling": {usage{waited: 10 * ms}, 1010 * ms},
	} {
		if got := hangsAt(c.used, func(time.Duration) int { return 0 }); got != c.want {
			t.Errorf("%s: hangs at %v, want %v", name, got, c.want)
		}
	}
}

func TestClockRestartsWithEachStep(t *testing.T) {
	step := func(elapsed time.Duration) int { return min(int(elapsed/(90*ms)), 3) }
	if got := hangsAt(usage{ran: 5 * ms, waited: 5 * ms}, step); got != 480*ms {
		t.Errorf("hangs at %v, want 210ms after the last step began at 270ms", got)
	}
}

func TestIdleIsToldOncePerChange(t *testing.T) {
	var told []string
	start, elapsed := time.Now(), time.Duration(0)
	w := newWatch(Command{Idle: func(idle bool) { told = append(told, fmt.Sprint(elapsed, " ", idle)) }}, start)
	for _, used := range []usage{{ran: 2 * ms}, {ran: ms}, {}, {}, {runnable: true}, {}, {ran: 2 * ms}, {}, {}} {
		if elapsed += tick; w.observe(start.Add(elapsed), used) {
			t.Fatal("hung with no limit")
		}
	}
	if want := []string{"30ms true", "50ms false", "90ms true"}; !slices.Equal(told, want) {
		t.Errorf("told %q, want %q", told, want)
	}
}

func TestOutputKeepsItsHeadAndTail(t *testing.T) {
	for _, size := range []int{0, 5, keptOutput + 1, 2 * keptOutput, 2*keptOutput + 1, 9 * keptOutput} {
		var text []byte
		for len(text) < size {
			text = fmt.Appendln(text, len(text))
		}
		text = text[:size]
		var output boundedOutput
		for chunk := range slices.Chunk(text, 1000) {
			if n, err := output.Write(chunk); n != len(chunk) || err != nil || len(output.tail) > 3*keptOutput {
				t.Fatalf("wrote %d, %v, and holds %d", n, err, len(output.tail))
			}
		}
		if size > 2*keptOutput {
			text = fmt.Appendf(nil, "%s\n... %d bytes left out ...\n%s", text[:keptOutput], size-2*keptOutput, text[size-keptOutput:])
		}
		if !bytes.Equal(output.getBytes(), text) {
			t.Errorf("wrong output kept of %d bytes", size)
		}
	}
}

func TestHostIsBlamedOnlyOnEvidence(t *testing.T) {
	for _, c := range []struct {
		output string
		free   uint64
		want   string
	}{
		{"--- FAIL", fullDisk, ""},
		{"--- FAIL", fullDisk - 1, "full"},
		{"write x: no space left on device", tightDisk - 1, "full"},
		{"There is not enough space on the disk.", tightDisk - 1, "full"},
		{"write /dev/full: no space left on device", tightDisk, ""},
		{"fork/exec /bin/x: resource temporarily unavailable", tightDisk, "could not start"},
		{"runtime: failed to create new OS thread (have 5 already; errno=11)", tightDisk, "could not start"},
		{"fork/exec /bin/x: no such file\nread: resource temporarily unavailable", tightDisk, ""},
	} {
		if got := describeHostFailure(false, []byte(c.output), c.free); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%q with %d bytes free: got %q, want %q", c.output, c.free, got, c.want)
		}
	}
}
