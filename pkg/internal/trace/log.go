package trace

import (
	"bytes"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// Log is what one process did, in order.
type Log []Entry

// Entry is what happened between two boundaries.
type Entry struct {
	// Owner is the test that was running. Boundary ended the entry, and Subject is its test or script step.
	Owner, Subject int
	Boundary       uint32
	Trace
	Events []Event
}

// Event is an access to something outside the process.
type Event struct {
	// Kind is one of the probe's kinds of event.
	Kind byte
	Text string
	// Location applies where Text is a path. The runner sets it.
	Location Location
}

// Location says who else can see a path.
type Location uint8

// The locations of a path.
const (
	// Ignored paths, such as devices and Go's caches, hold no state of the tests.
	Ignored Location = iota
	// InCheckout is a worker's copy of a file that the checkout has.
	InCheckout
	// InWorker is any other path in a worker's directories.
	InWorker
	// ReadOnly is outside the sandbox, which denies writes to it.
	ReadOnly
	// Shared is outside the sandbox, and every worker can write to it.
	Shared
)

// Decode reads the log and the events of a process that has exited. It stops at the first entry that is damaged.
func Decode(words []uint32, events []byte) (log Log) {
	eventsStart := 0
	for len(words) >= probe.EntryHead {
		head, body := words[:probe.EntryHead], words[probe.EntryHead:]
		functionCount, cellCount, eventsEnd := int(head[probe.EntryFunctionCount]), int(head[probe.EntryCellCount]), int(head[probe.EntryEventsEnd])
		if functionCount+cellCount > len(body) || eventsEnd < eventsStart || eventsEnd > len(events) {
			break
		}
		entry := Entry{Owner: int(int32(head[probe.EntryOwner])), Subject: int(int32(head[probe.EntrySubject])), Boundary: head[probe.EntryBoundary]}
		entry.Steps, entry.Time = uint64(head[probe.EntrySteps]), time.Duration(head[probe.EntryMicroseconds])*time.Microsecond
		entry.Functions, entry.Cells = make([]uint16, functionCount), slices.Clone(body[functionCount:][:cellCount])
		for i := range entry.Functions {
			entry.Functions[i] = uint16(body[i])
		}
		for text := range bytes.SplitSeq(events[eventsStart:eventsEnd], []byte{0}) {
			if len(text) > 0 {
				entry.Events = append(entry.Events, Event{Kind: text[0], Text: string(text[1:])})
			}
		}
		log, words, eventsStart = append(log, entry), body[functionCount+cellCount:], eventsEnd
	}
	return log
}

// Sum returns all that the process did.
func (l Log) Sum() (sum Trace) {
	for _, entry := range l {
		sum = sum.Append(entry.Trace)
	}
	return sum
}

// ListEvents returns the texts of the events of one kind.
func (l Log) ListEvents(kind byte) (texts []string) {
	for _, entry := range l {
		for _, event := range entry.Events {
			if event.Kind == kind {
				texts = append(texts, event.Text)
			}
		}
	}
	return texts
}

// Effects says what a test does outside its own memory.
type Effects uint8

// The effects of a test.
const (
	// UsesWorkerFiles is set for files that a test may have made or changed.
	UsesWorkerFiles Effects = 1 << iota
	StartsProcess
	Listens
	// UsesService is set for a socket or a writable file outside the sandbox.
	UsesService
	// ReadsCheckout is set for files of the project, which an earlier test could have changed.
	ReadsCheckout
)

const dnsPort = "53"

// getEffects takes the addresses on which the process itself listens.
func (e *Entry) getEffects(ownAddresses []string) (effects Effects) {
	for _, event := range e.Events {
		switch {
		case event.Kind == probe.Listen:
			effects |= Listens
		case event.Kind == probe.Connect:
			if event.Location != InWorker && event.Text != dnsPort && !slices.Contains(ownAddresses, event.Text) {
				effects |= UsesService
			}
		case event.Kind == probe.StartProcess && event.Location == Shared:
			effects |= StartsProcess | UsesService
		case event.Kind == probe.StartProcess:
			effects |= StartsProcess
		case event.Kind == probe.WriteFile && event.Location == Shared:
			effects |= UsesService
		case event.Location == InWorker, event.Kind == probe.WriteFile && event.Location == InCheckout:
			effects |= UsesWorkerFiles
		case event.Location == InCheckout:
			effects |= ReadsCheckout
		}
	}
	return effects
}

// Run is a log grouped by test.
type Run struct {
	// Order lists the tests as they began.
	Order []int
	// Tests holds what each may have done. Parallel tests cannot be told apart, so each has the trace of all.
	Tests   map[int]*Test
	Outside Test
}

// GroupByTest attributes the entries to the tests that were running.
func (l Log) GroupByTest() *Run {
	run, overlapped := &Run{Tests: map[int]*Test{}}, Test{}
	ownAddresses := l.ListEvents(probe.Listen)
	isEnd := func(index int) bool {
		return index < len(l) && slices.Contains([]uint32{probe.TestPassed, probe.TestFailed, probe.TestSkipped}, l[index].Boundary)
	}
	for i, entry := range l {
		owner := run.Tests[entry.Owner]
		if entry.Owner == probe.Parallel {
			owner = &overlapped
		} else if owner == nil {
			owner = &run.Outside
		}
		owner.add(entry.Trace, entry.getEffects(ownAddresses))
		if entry.Boundary == probe.TestBegan && entry.Subject >= 0 && run.Tests[entry.Subject] == nil {
			run.Order, run.Tests[entry.Subject] = append(run.Order, entry.Subject), &Test{}
		}
		if subject := run.Tests[entry.Subject]; subject != nil && isEnd(i) {
			// A test ran beside others if it did not end on its own time, or if others ended straight after it.
			subject.IsParallel = subject.IsParallel || entry.Owner != entry.Subject || isEnd(i+1)
			subject.MayBeSequential = entry.Owner == entry.Subject
			subject.IsSkipped = entry.Boundary == probe.TestSkipped
		}
	}
	parallel := slices.DeleteFunc(slices.Clone(run.Order), func(index int) bool { return !run.Tests[index].IsParallel })
	for _, index := range parallel {
		overlapped.add(run.Tests[index].Trace, run.Tests[index].Effects)
	}
	for _, index := range parallel {
		run.Tests[index].Trace, run.Tests[index].Effects = overlapped.Trace, overlapped.Effects
	}
	if len(parallel) == 0 { // Nothing may be lost from a log that filled up.
		run.Outside.add(overlapped.Trace, overlapped.Effects)
	}
	return run
}
