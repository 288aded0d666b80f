package probe

import (
	"bytes"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/thresh-go/thresh/internal/expect"
)

type listNode struct {
	value int
	next  *listNode
}

// sampleState reaches memory in every way that reflection can follow.
type sampleState struct {
	number    int
	text      string
	ring      *listNode
	slice     []int
	array     [2]*listNode
	counts    map[string]int
	nodes     map[*listNode][]int
	recursive map[string]any
	boxed     any
	boxedCopy any
	empty     *struct{}
}

func newSampleState() *sampleState {
	s := &sampleState{
		text: "a", ring: &listNode{}, slice: make([]int, 1, 2), array: [2]*listNode{{}, {}}, counts: map[string]int{"a": 1, "b": 2},
		nodes: map[*listNode][]int{{}: {0}}, recursive: map[string]any{}, boxed: &listNode{}, boxedCopy: listNode{next: &listNode{}}, empty: &struct{}{},
	}
	s.ring.next, s.recursive["self"] = &listNode{next: s.ring}, s.recursive
	return s
}

func registerVariables(t *testing.T, pointers map[string]any) {
	t.Helper()
	t.Cleanup(func() { variables = nil })
	for name, pointer := range pointers {
		RegisterVariable(name, pointer)
	}
}

func TestSnapshotNoticesAnyChangeAndRestoresThoseInMemory(t *testing.T) {
	for name, change := range map[string]func(*testing.T, *sampleState){
		"number":            func(_ *testing.T, s *sampleState) { s.number++ },
		"string":            func(_ *testing.T, s *sampleState) { s.text = "b" },
		"cycle of pointers": func(_ *testing.T, s *sampleState) { s.ring.next.value++ },
		"slice element":     func(_ *testing.T, s *sampleState) { s.slice[0]++ },
		"spare capacity":    func(_ *testing.T, s *sampleState) { s.slice[:2][1]++ },
		"array element":     func(_ *testing.T, s *sampleState) { s.array[1].value++ },
		"map element":       func(_ *testing.T, s *sampleState) { s.counts["a"]++ },
		"swapped elements":  func(_ *testing.T, s *sampleState) { s.counts["a"], s.counts["b"] = 2, 1 },
		"new key":           func(_ *testing.T, s *sampleState) { s.recursive["other"] = nil },
		"behind a key": func(_ *testing.T, s *sampleState) {
			for node := range s.nodes {
				node.value++
			}
		},
		"behind an element": func(_ *testing.T, s *sampleState) {
			for _, numbers := range s.nodes {
				numbers[0]++
			}
		},
		"pointer in an interface": func(_ *testing.T, s *sampleState) { node, _ := s.boxed.(*listNode); node.value++ },
		"struct in an interface":  func(_ *testing.T, s *sampleState) { node, _ := s.boxedCopy.(listNode); node.next.value++ },
		"environment":             func(t *testing.T, _ *sampleState) { t.Helper(); t.Setenv("SNAPSHOT_TEST", "1") },
		"working directory":       func(t *testing.T, _ *sampleState) { t.Helper(); t.Chdir(t.TempDir()) },
		"goroutines": func(t *testing.T, _ *sampleState) {
			t.Helper()
			for range 3 {
				go func() { <-t.Context().Done() }()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			state := newSampleState()
			registerVariables(t, map[string]any{"state": state})
			snapshot := takeSnapshot()
			expect.Elements(t, snapshot.opaqueVariables)
			expect.Equal(t, snapshot.isCurrent(), true)
			change(t, state)
			expect.Equal(t, snapshot.isCurrent(), false)
			snapshot.restore()
			expect.Equal(t, snapshot.isCurrent(), name != "environment" && name != "working directory" && name != "goroutines")
		})
	}
}

func TestRestoreBringsBackValuesThatOnlyTheSnapshotKeepsAlive(t *testing.T) {
	state := newSampleState()
	state.text, state.boxedCopy = strings.Repeat("a", 100), listNode{value: 7}
	registerVariables(t, map[string]any{"state": state})
	snapshot := takeSnapshot()
	clear(state.counts)
	state.counts["c"] = 3
	*state = sampleState{}
	runtime.GC()
	state.text = strings.Repeat("b", 100) // It would reuse the memory of the first text.
	snapshot.restore()
	expect.Elements[any](t, []any{state.text, state.boxedCopy, state.ring.next.next}, strings.Repeat("a", 100), listNode{value: 7}, state.ring)
	expect.DeepEqual(t, state.counts, map[string]int{"a": 1, "b": 2})
}

func TestStateThatATestPutsBackIsCurrent(t *testing.T) {
	state := newSampleState()
	registerVariables(t, map[string]any{"state": state})
	snapshot := takeSnapshot()
	state.counts["c"] = 3
	delete(state.counts, "c")
	done := make(chan struct{})
	go close(done)
	<-done
	expect.Equal(t, snapshot.isCurrent(), true)
}

func TestStateBeyondTheBoundsCountsAsChanged(t *testing.T) {
	large := make([]byte, maxSnapshotBytes+1)
	registerVariables(t, map[string]any{"large": &large})
	expect.Equal(t, takeSnapshot().isCurrent(), false)
}

func TestStateOfOneByteIsCompared(t *testing.T) {
	isEnabled := false
	registerVariables(t, map[string]any{"isEnabled": &isEnabled})
	snapshot := takeSnapshot()
	isEnabled = true
	expect.Equal(t, snapshot.isCurrent(), false)
}

func TestVariablesThatLeadToUnreadableStateAreLogged(t *testing.T) {
	count := 0
	channel := make(chan int)
	holder := &struct{ queue chan int }{channel}
	for name, c := range map[string]struct {
		pointer  any
		isOpaque bool
	}{
		"channel":        {&channel, true},
		"nested channel": {&[]any{1, map[int]any{1: holder}, 2}, true},
		"closure":        {&[]func(){func() { count++ }}, true},
		"unsafe pointer": {&[]unsafe.Pointer{unsafe.Pointer(&count)}, true},
		"first field": {&struct {
			queue chan int
			next  *int
		}{channel, &count}, true},
		"map key":          {&map[chan int]int{channel: 1}, true},
		"first array item": {&[2]chan int{channel}, true},
		"reflect.Value":    {&[]reflect.Value{reflect.ValueOf(&count)}, false},
		"nil channel":      {new(chan int), false},
		"plain function":   {&[]func(string) string{strings.ToUpper}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := connectForEvents(t)
			// The second variable reaches only objects that have been visited.
			registerVariables(t, map[string]any{"first": c.pointer, "second": &c.pointer})
			takeSnapshot().logOpaqueVariables()
			for _, variable := range []string{"first", "second"} {
				expect.Equal(t, bytes.Contains(s.Events[:s.EventsLength], []byte(string(rune(OpaqueVariable))+variable+"\x00")), c.isOpaque)
			}
		})
	}
}
