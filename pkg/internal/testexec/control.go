package testexec

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// writeControl tells the probe what to do.
func (r *Runner) writeControl(shared *probe.Shared, request testrun.Request) {
	shared.Header = probe.Header{
		Tracing: request.IsTraced, RecordsInputs: request.IsBaseline, ChecksState: request.ChecksState, ScriptLength: uint32(len(request.Script)),
		EndsEarly: !r.Graph.Tool.Flags.Race(), CurrentTest: probe.Outside, EnteredMark: probe.CountFirstEntry,
		RelaxesCollection: !r.maySeeCollector(), UsesHugePages: !r.maySeeCollector() && isLongRun(request),
	}
	if request.IsTraced {
		shared.EnteredMark, shared.CellCount = probe.CountEveryStep, r.builder.CellCount
		for number, base := range r.builder.Bases {
			shared.Base[number] = base
		}
	}
	copy(shared.Skipped[:], r.listSkipped(request))
	records := shared.Activations[:1] // Index 0 means no mutant.
	records, shared.Activation = appendActivation(records, request.Mutants)
	// Steps that share a record are skipped once one of them has killed its mutant.
	sharedRecords := map[*testrun.Mutant]uint32{}
	for i, step := range request.Script {
		var activation uint32
		isShared := step.Kind == probe.AttemptKill && !step.RunsAfterKill
		if isShared {
			activation = sharedRecords[step.Mutants[0]]
		}
		if activation == 0 {
			records, activation = appendActivation(records, step.Mutants)
		}
		if isShared {
			sharedRecords[step.Mutants[0]] = activation
		}
		shared.Script[i] = probe.Step{Test: int32(step.Test), Activation: activation, Kind: step.Kind, ChecksFiles: step.ChecksFiles && request.ChecksState}
	}
}

// isLongRun reports whether a run is expected to take much longer than starting its process.
func isLongRun(request testrun.Request) bool {
	const minCPU = 25 * time.Millisecond
	p := request.Profile
	return request.Script != nil || p != nil && p.CPU > minCPU && (request.Tests == nil || p.GetCost(request.Tests) > minCPU)
}

// appendActivation returns the index of the new record, or 0 if no mutant has a switch.
func appendActivation(records []uint32, mutants []*testrun.Mutant) ([]uint32, uint32) {
	var keys, functions []uint32
	for _, m := range mutants {
		if m.Key != 0 {
			keys = append(keys, m.Key)
			for _, key := range m.Functions {
				functions = append(functions, uint32(key))
			}
		}
	}
	if len(keys) == 0 {
		return records, 0
	}
	index := uint32(len(records))
	return append(append(append(records, uint32(len(keys)), uint32(len(functions))), keys...), functions...), index
}

// listSkipped says of each test whether the request leaves it out.
func (r *Runner) listSkipped(request testrun.Request) []bool {
	isSkipped := slices.Repeat([]bool{request.Tests != nil}, len(r.builder.Tests))
	for _, index := range request.Tests {
		isSkipped[index] = false
	}
	for _, index := range request.Excluded {
		isSkipped[index] = true
	}
	return isSkipped
}

const (
	defaultTestTimeout = 10 * time.Minute
	ginkgoPackage      = "github.com/onsi/ginkgo/v2"
)

func (r *Runner) buildArguments(request testrun.Request) []string {
	flags := r.Graph.Tool.Flags
	args := []string{"-test.paniconexit0"}
	if request.Script == nil {
		// With no timer waiting, Go's runtime reports a deadlock at once.
		if request.Profile == nil || r.needsDeadline() {
			args = append(args, "-test.timeout="+defaultTestTimeout.String())
		}
		args = append(args, flags.Test...)
	} else {
		args = append(append(args, flags.Test...), "-test.count=1", "-test.failfast=false", "-test.bench=", "-test.timeout=0")
		if r.needsDeadline() {
			args = append(args, "-test.timeout="+defaultTestTimeout.String())
		}
	}
	if !request.ReportsAllFailures && request.Script == nil {
		args = append(args, "-test.failfast")
		if slices.ContainsFunc(r.pkg.Linked, func(pkg *load.Package) bool { return pkg.ImportPath == ginkgoPackage }) {
			args = append(args, "-ginkgo.fail-fast") // All its specs are one test to package testing.
		}
	}
	skipPattern := r.buildSkipPattern(request)
	if len(request.Tests) == 1 && r.getTestFlag("run") == "" { // Starting each other test, only to skip it, takes time.
		args = append(args, "-test.run=^"+r.builder.Tests[request.Tests[0]].Name+"$")
	}
	if pattern := strings.Trim(skipPattern+"|"+flags.Skip, "|"); pattern != "" {
		args = append(args, "-test.skip="+pattern)
	}
	return append(args, flags.Own...)
}

// buildSkipPattern names the tests that the probe cannot skip: examples, and all in a plain binary.
func (r *Runner) buildSkipPattern(request testrun.Request) string {
	tests := r.builder.Tests
	isExample := func(index int) bool { return tests[index].IsExample }
	if request.Script != nil || request.Binary != testrun.Plain && request.Tests != nil && !slices.ContainsFunc(request.Tests, isExample) {
		return "^Example"
	}
	var names []string
	for index, isSkipped := range r.listSkipped(request) {
		// An example may share its name with one of the other test package.
		isNamesakeSelected := func(selected int) bool { return tests[selected].Name == tests[index].Name }
		if isSkipped && (isExample(index) || request.Binary == testrun.Plain) && !slices.ContainsFunc(request.Tests, isNamesakeSelected) {
			names = append(names, regexp.QuoteMeta(tests[index].Name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "^(" + strings.Join(names, "|") + ")$"
}

// getTestFlag returns the value that the user gave to a flag of package testing, or "".
func (r *Runner) getTestFlag(name string) (value string) {
	for _, flag := range slices.Concat(r.Graph.Tool.Flags.Test, r.Graph.Tool.Flags.Own) {
		if rest, found := strings.CutPrefix(flag, "-test."+name+"="); found {
			value = rest
		}
	}
	return value
}

// getWaitDelay returns how long go test waits for a child process to close the tests' output: a tenth of -timeout, and at least 5 s.
func (r *Runner) getWaitDelay() time.Duration {
	testTimeout, err := time.ParseDuration(r.getTestFlag("timeout"))
	if err != nil || testTimeout <= 0 {
		testTimeout = defaultTestTimeout
	}
	return max(testTimeout/10, 5*time.Second)
}
