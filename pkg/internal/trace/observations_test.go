package trace_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const (
	infected = probe.Covered | probe.Differs
	// A reference to recordedText is its start<<32 | its length.
	recordedText          = "TestA/oneTestA/two"
	firstName, secondName = 9, 9<<32 | 9
)

// newObservedProfile has a broad test, a focused test, an example and a parallel test.
func newObservedProfile() *trace.Profile {
	return &trace.Profile{Tests: []trace.Test{
		{Trace: trace.Trace{Functions: []uint16{1, 2}}}, {Trace: trace.Trace{Functions: []uint16{1}}}, {IsExample: true}, {IsParallel: true},
	}}
}

func newRecording(records ...probe.Record) trace.Recording {
	return trace.Recording{Records: records, Text: recordedText}
}

func observeTwice(records ...probe.Record) *trace.Profile {
	profile := newObservedProfile()
	profile.SetObservations(newRecording(records...), newRecording(records...))
	return profile
}

func TestRecordedValuesReadAsGoLiterals(t *testing.T) {
	for expected, record := range map[[2]string]probe.Record{
		{"false", "true"}:             {Kind: probe.BoolValue, Values: [2]uint64{0, 1}},
		{"-1", "12"}:                  {Kind: probe.IntValue, Values: [2]uint64{math.MaxUint64, 12}},
		{"18446744073709551615", "0"}: {Kind: probe.UintValue, Values: [2]uint64{math.MaxUint64, 0}},
		{"0.1", "0"}:                  {Kind: probe.Float32, Values: [2]uint64{math.Float64bits(float64(float32(0.1))), 0}},
		{"0.123456789012", "0"}:       {Kind: probe.Float64, Values: [2]uint64{math.Float64bits(0.123456789012), 0}},
		{"nil", "non-nil"}:            {Kind: probe.NilOrNot, Values: [2]uint64{0, 7}},
		{`"TestA/two"`, `""`}:         {Kind: probe.TextValue, Values: [2]uint64{secondName, secondName + 1}}, // The second lies past the text.
		{fmt.Sprintf("a string of %d bytes", probe.MaxStringBytes+1), `""`}: {Kind: probe.TextValue, Values: [2]uint64{probe.MaxStringBytes + 1, 0}},
		{}: {Kind: probe.NoValue, Values: [2]uint64{1, 2}},
	} {
		record.Bits = infected
		expect.Equal(t, observeTwice(record).Observations[0].First.Values, expected)
	}
}

func TestInfectionInTheMostFocusedTestIsKept(t *testing.T) {
	// Each record is preferred to all before it.
	records := []probe.Record{{Test: 1, Bits: probe.Covered}, {Test: probe.Outside, Bits: infected}, {Test: 2, Bits: infected}, {Test: 0, Bits: infected}, {Test: 1, Bits: infected}}
	for best := range records {
		for worse := range best {
			expected := trace.Observation{Test: int(records[best].Test), Bits: infected}
			expect.Equal(t, observeTwice(records[worse], records[best]).Observations[0].First, expected)
			expect.Equal(t, observeTwice(records[best], records[worse]).Observations[0].First, expected)
		}
	}
}

func TestOnlyWhatBothRunsSawIsKept(t *testing.T) {
	first := probe.Record{Bits: infected, Kind: probe.IntValue, Values: [2]uint64{1, 2}, Subtest: firstName}
	closest := probe.Record{Kind: probe.IntValue, Values: [2]uint64{3, 7}, Order: probe.Below}
	for expected, change := range map[string]func(first, closest *probe.Record){
		"TestA/one [1 2] true":  func(_, _ *probe.Record) {},
		" [1 2] true":           func(first, _ *probe.Record) { first.Subtest = secondName },
		"TestA/one [ ] true":    func(first, _ *probe.Record) { first.Values[1]++ },
		"TestA/one [ ] false":   func(first, closest *probe.Record) { first.Result, closest.Order = true, probe.OrderCount },
		"TestA/one [1 2] false": func(_, closest *probe.Record) { closest.Values[0]++ },
	} {
		profile, other := newObservedProfile(), []probe.Record{first, closest}
		change(&other[0], &other[1])
		profile.SetObservations(newRecording(first, closest), newRecording(other...))
		actual := profile.Observations[0]
		expect.Equal(t, fmt.Sprint(actual.First.Name, " ", actual.First.Values, actual.Closest != nil), expected)
	}
	expect.Equal(t, observeTwice(first, closest).Observations[0].Closest[probe.Below], trace.Observation{Values: [2]string{"3", "7"}, Distance: 4})
}

func TestOnlyAScriptNamesAParallelTest(t *testing.T) {
	records := []probe.Record{{Test: 3, Bits: infected, Subtest: firstName}, {Test: 3, Kind: probe.IntValue, Order: probe.Equal, Subtest: secondName}}
	profile := observeTwice(records...)
	describe := func() string {
		seen := profile.Observations[0]
		return fmt.Sprintf("%d %q, %d %q", seen.First.Test, seen.First.Name, seen.Closest[probe.Equal].Test, seen.Closest[probe.Equal].Name)
	}
	expect.Equal(t, describe(), `-2 "", -2 ""`)
	profile.AddScriptObservations(newRecording(append(records, probe.Record{Cell: 5, Bits: infected})...))
	expect.Equal(t, describe(), `3 "TestA/one", 3 "TestA/two"`)
	expect.Equal(t, len(profile.Observations), 1)
	expect.Equal(t, observeTwice(probe.Record{Test: 4, Bits: infected}).Observations[0].First.Test, probe.Parallel)
}
