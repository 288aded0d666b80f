package testexec

import (
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func TestChildProcessIsSharedOnlyWhereSomePathIsWritable(t *testing.T) {
	reader := newReader(t)
	for expected, writable := range map[trace.Location][]string{0: nil, trace.Shared: {t.TempDir()}} {
		events := []trace.Event{{Kind: probe.StartProcess}, {Kind: probe.Connect, Text: "@abstract"}}
		reader.Writable = writable
		reader.resolvePaths(trace.Log{{Events: events}})
		expect.Elements(t, []trace.Location{events[0].Location, events[1].Location}, expected, 0)
	}
}

func TestPathsOfTheToolchainAreIgnored(t *testing.T) {
	reader, dir := newReader(t), t.TempDir()
	for _, name := range []string{"GOROOT", "GOCACHE", "GOMODCACHE"} {
		reader.Graph.Tool.Env = map[string]string{name: dir}
		expect.Equal(t, reader.locatePath(filepath.Join(dir, "file")), trace.Ignored)
	}
}
