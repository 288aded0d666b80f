package testexec

import (
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func TestOutsidePathIsAnInputUnlessItIsADirectoryThatWasOnlyLookedFor(t *testing.T) {
	dir := t.TempDir()
	for event, expected := range map[trace.Event]bool{
		{Kind: probe.StatFile, Text: dir, Location: trace.ReadOnly}:                         false,
		{Kind: probe.ReadFile, Text: dir, Location: trace.ReadOnly}:                         true,
		{Kind: probe.ReadFile, Text: dir, Location: trace.Ignored}:                          false,
		{Kind: probe.StatFile, Text: filepath.Join(dir, "missing"), Location: trace.Shared}: true,
	} {
		expect.Equal(t, isOutsideInput(event), expected)
	}
}

func TestPlainBinaryMayReadAnyVariable(t *testing.T) {
	reader := newReader(t)
	reader.request.Binary = testrun.Plain
	expect.Equal(t, reader.collectInputs(nil).ReadsEnvironment, true)
}
