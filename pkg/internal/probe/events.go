//go:build go1.21

package probe

import "runtime"

// The kinds of event. Each is logged as its kind, its text and a zero byte.
const (
	ReadVariable = iota + 1
	ReadFile
	StatFile
	WriteFile
	ChangeDirectory
	StartProcess
	Connect
	Listen
	OpaqueVariable
)

// recentEvents holds hashes, so that a loop does not fill the log with one event.
var recentEvents [256]uint64

// logEvent does not allocate, because a test may be counting allocations.
//
//go:norace
func logEvent(kind byte, text string) {
	s := shared
	hash := hashText(fnvOffset+uint64(kind), text)
	lockShared()
	if kind == ChangeDirectory { // It changes what relative paths mean.
		clear(recentEvents[:])
	}
	switch recent, room := &recentEvents[hash%uint64(len(recentEvents))], s.Events[s.EventsLength:]; {
	case *recent == hash:
	case len(text)+2 > len(room):
		s.IsTruncated = true
	default:
		*recent, room[0], room[1+len(text)] = hash, kind, 0
		s.EventsLength += uint32(2 + copy(room[1:], text))
	}
	unlockShared()
}

// eventLogger receives what package os reports for go test's cache, but from the start of the process.
type eventLogger struct{}

func (eventLogger) Getenv(name string) { logInput(ReadVariable, name) }
func (eventLogger) Stat(path string)   { logInput(StatFile, path) }
func (eventLogger) Chdir(path string)  { logEvent(ChangeDirectory, path) }

// Open is not told why the file is opened, so it looks at its callers.
func (eventLogger) Open(path string) {
	var callers [6]uintptr
	kind := byte(ReadFile)
	for _, caller := range callers[:runtime.Callers(2, callers[:])] {
		switch runtime.FuncForPC(caller - 1).Name() {
		case "os.OpenFile", "os.(*Root).OpenFile":
			kind = WriteFile
		case "os.Open", "os.(*Root).Open":
			kind = ReadFile
		case "os.StartProcess":
			kind = StartProcess
		}
	}
	if kind == ReadFile {
		logInput(kind, path)
	} else {
		logEvent(kind, path)
	}
}

//go:norace
func logInput(kind byte, text string) {
	if shared.RecordsInputs {
		logEvent(kind, text)
	}
}
