package testexec

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func TestFailureOutputsGoToTheKillStepsInOrder(t *testing.T) {
	reader := newReader(t)
	reader.request.Script = []testrun.Step{{Kind: probe.Observe}, {Kind: probe.AttemptKill}, {Kind: probe.AttemptKill}, {Kind: probe.AttemptKill}}
	reader.slot.shared.Phase, reader.slot.shared.ScriptIndex = probe.Finished, 4
	var log trace.Log
	for subject := -1; subject < 4; subject++ {
		log = append(log, trace.Log{{Boundary: probe.StepEnded, Subject: subject}}...)
	}
	var outputs []string
	for _, step := range reader.readSteps(log, [][]byte{[]byte("first"), []byte("second")}) {
		outputs = append(outputs, step.Output)
	}
	expect.Elements(t, outputs, "", "first", "second", "")
}
