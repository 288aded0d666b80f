package testexec

import (
	"slices"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func TestOnlyABinaryThatLinksGinkgoGetsItsFailFastFlag(t *testing.T) {
	for _, importPath := range []string{ginkgoPackage, "example.com/lib"} {
		runner := newRunner(gotool.Flags{}, "")
		runner.pkg.Linked = []*load.Package{{Package: &gotool.Package{ImportPath: importPath}}}
		expect.Equal(t, slices.Contains(runner.buildArguments(testrun.Request{}), "-ginkgo.fail-fast"), importPath == ginkgoPackage)
	}
}

func TestOnlyALongRunUsesHugePages(t *testing.T) {
	slow := &trace.Profile{CPU: time.Second, Tests: []trace.Test{{UntracedTime: time.Millisecond}, {UntracedTime: time.Second}}}
	var isLong []bool
	for _, request := range []testrun.Request{
		{}, {Profile: &trace.Profile{CPU: time.Millisecond}}, {Profile: slow, Tests: []int{0}},
		{Profile: slow, Tests: []int{1}}, {Profile: slow}, {Script: []testrun.Step{{}}},
	} {
		isLong = append(isLong, isLongRun(request))
	}
	expect.Elements(t, isLong, false, false, false, true, true, true)
}

func TestCollectorKeepsItsSettingsWhereTheyCouldBeSeen(t *testing.T) {
	for _, c := range []struct {
		source, gcPercent string
		maySee            bool
	}{{"package p", "", false}, {"package p", "50", true}, {"var stats runtime.MemStats", "", true}} {
		t.Setenv("GOGC", c.gcPercent)
		expect.Equal(t, newRunner(gotool.Flags{}, c.source).maySeeCollector(), c.maySee)
	}
}

func TestOnlyARunThatMostlySleepsIsExpectedToIdle(t *testing.T) {
	newProfile := func(cpu time.Duration) *trace.Profile {
		return &trace.Profile{Wall: 1600 * time.Millisecond, CPU: cpu, Tests: []trace.Test{{UntracedTime: 20 * time.Millisecond}, {UntracedTime: 40 * time.Millisecond}}}
	}
	sleeping := newProfile(100 * time.Millisecond)
	var shares []float64
	for _, request := range []testrun.Request{
		{Profile: sleeping}, {Profile: sleeping, Tests: []int{1}},
		{Profile: sleeping, Tests: []int{0}}, {Profile: sleeping, Binary: testrun.Plain}, {Profile: newProfile(200 * time.Millisecond)},
	} {
		shares = append(shares, estimateIdleShare(request))
	}
	expect.Elements(t, shares, 14.0/16, 13.0/16, 0, 0, 0)
}
