package probe

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unsafe"

	"github.com/thresh-go/thresh/internal/expect"
)

// keyCell is the cell of key under connect.
const keyCell = 11

// connectForRecording gives the probe the shared memory of a traced baseline run, in the test with index 4.
func connectForRecording(t *testing.T) *Shared {
	t.Helper()
	s := connect(t, 0, true)
	s.Activation, s.CellCount, s.CurrentTest, s.Boundaries, recordsValues = 0, keyCell+3, 4, 1, true
	t.Cleanup(func() {
		recordsValues, runningCount = false, 0
		clear(finishedSearches[:])
		clear(runningTests[:])
	})
	return s
}

// beginNextTest does what a test boundary does to the recording.
func beginNextTest(s *Shared) {
	clear(s.Cells[:s.CellCount])
	s.CurrentTest++
	s.Boundaries++
}

func decodeText(text string, value uint64) string { return text[value>>32:][:uint32(value)] }

func formatValues(r Record, text string) string {
	var formatted [2]any
	for i, value := range r.Values {
		switch r.Kind {
		case IntValue:
			formatted[i] = int64(value)
		case Float32, Float64:
			formatted[i] = math.Float64frombits(value)
		case TextValue:
			formatted[i] = decodeText(text, value)
		default:
			formatted[i] = value
		}
	}
	return fmt.Sprintf("%v %v", formatted[0], formatted[1])
}

// takeInfections describes each record of an infection, by its slot after key.
func takeInfections(s *Shared) (infections []string) {
	records, text := s.TakeRecords()
	for _, r := range records {
		if r.Bits&Differs != 0 {
			infections = append(infections, fmt.Sprintf("slot %d: %s, %t", r.Cell-keyCell, formatValues(r, text), r.Result))
		}
	}
	return infections
}

// takeClosest describes each record of closest operands.
func takeClosest(s *Shared) (closest []string) {
	records, text := s.TakeRecords()
	for _, r := range records {
		if r.Bits == 0 && r.Kind != NoValue && r.Cell == keyCell {
			closest = append(closest, fmt.Sprintf("%s %s in %d", []string{"below", "equal", "above"}[r.Order], formatValues(r, text), r.Test))
		}
	}
	return closest
}

func encodePair[T any](first, second T) (r Record) {
	r.setValues((*T)(nil), unsafe.Pointer(&first), unsafe.Pointer(&second))
	return r
}

func TestValuesAreEncodedByKind(t *testing.T) {
	connectForRecording(t)
	const minusOne = math.MaxUint64
	for i, c := range []struct {
		actual        Record
		kind          uint8
		first, second uint64
	}{
		{encodePair(true, false), BoolValue, 1, 0},
		{encodePair(-1, 2), IntValue, minusOne, 2},
		{encodePair[int8](-1, 2), IntValue, minusOne, 2},
		{encodePair[int16](-1, 1<<8), IntValue, minusOne, 1 << 8},
		{encodePair[int32](-1, 1<<16), IntValue, minusOne, 1 << 16},
		{encodePair[int64](-1, 1<<32), IntValue, minusOne, 1 << 32},
		{encodePair[uint](1, math.MaxUint), UintValue, 1, math.MaxUint},
		{encodePair[uintptr](1, 2), UintValue, 1, 2},
		{encodePair[uint8](1, math.MaxUint8), UintValue, 1, math.MaxUint8},
		{encodePair[uint16](1, math.MaxUint16), UintValue, 1, math.MaxUint16},
		{encodePair[uint32](1, math.MaxUint32), UintValue, 1, math.MaxUint32},
		{encodePair[uint64](1, math.MaxUint64), UintValue, 1, math.MaxUint64},
		{encodePair[float32](1.5, -2), Float32, math.Float64bits(1.5), math.Float64bits(-2)},
		{encodePair(0.1, -2), Float64, math.Float64bits(0.1), math.Float64bits(-2)},
		{encodePair(new(int), nil), NilOrNot, 1, 0},
		{encodePair[any](nil, 0), NilOrNot, 0, 1},
		{encodePair("ab", "cde"), TextValue, 2, 2<<32 | 3},
		{encodePair(strings.Repeat("x", MaxStringBytes), strings.Repeat("x", MaxStringBytes+1)), TextValue, 5<<32 | MaxStringBytes, MaxStringBytes + 1},
		{encodePair([1]int{1}, [1]int{2}), NoValue, 0, 0},
	} {
		if expected := (Record{Kind: c.kind, Values: [2]uint64{c.first, c.second}}); c.actual != expected {
			t.Errorf("case %d: actual %+v, expected %+v", i, c.actual, expected)
		}
	}
}

func TestTextThatDoesNotFitIsNotRecorded(t *testing.T) {
	r := &connectForRecording(t).Recording
	r.textLength = maxTextBytes - 3
	expect.Equal(t, encodePair("long", "a").Kind, NoValue)
	expect.Equal(t, encodePair("b", "long").Kind, NoValue)
	value, fits := appendText("c", "d")
	expect.Elements[any](t, []any{value, fits}, uint64(0), false)
	value, fits = appendText("c")
	expect.Elements[any](t, []any{value, fits}, uint64((maxTextBytes-1)<<32|1), true)
	expect.Equal(t, string(r.text[maxTextBytes-3:]), "abc")
}

func TestEachTestRecordsItsFirstEvaluationAndItsFirstInfection(t *testing.T) {
	s := connectForRecording(t)
	s.Recording.subtest = 9
	Add(key, 7, 0)
	Add(key, 7, 2)
	Add(key, 7, 3)
	beginNextTest(s)
	Add(key, 7, 4)
	records, _ := s.TakeRecords()
	expect.Elements(t, records,
		Record{Subtest: 9, Cell: keyCell, Test: 4, Bits: Covered},
		Record{Subtest: 9, Cell: keyCell, Test: 4, Bits: Covered | Differs, Kind: IntValue, Values: [2]uint64{9, 5}},
		Record{Subtest: 9, Cell: keyCell, Test: 5, Bits: Covered | Differs, Kind: IntValue, Values: [2]uint64{11, 3}})
}

func TestSwitchesRecordTheValuesOfAnInfection(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	s := connectForRecording(t)
	for i, c := range []struct {
		actual   func() any
		result   any
		expected []string
	}{
		{func() any { return Signed(key, 0, 2) }, 2, []string{"slot 0: 2 -2, false"}},
		{func() any { return Subtract(key, 7, 2) }, 5, []string{"slot 0: 5 9, false"}},
		{func() any { return Add(key, 0.0, 0) }, 0.0, nil},
		{func() any { return Yields(key, "a", "") }, "a", []string{"slot 0: a , false"}},
		{func() any { return Inverts(key, true) }, true, []string{"slot 0: 1 0, false"}},
		{func() any { return YieldsFloat(key, 1.5, 0) }, 1.5, []string{"slot 0: 1.5 0, false"}},
		{func() any { return YieldsFloat(key, negativeZero, 0) }, 0.0, []string{"slot 0: -0 0, false"}},
		{func() any { return YieldsFloat(key, 0.0, 0) }, 0.0, nil},
		{func() any { return AssignsDifferently(key, 1, 2) }, true, []string{"slot 0: 2 1, false"}},
		{func() any { return AssignsDifferently(key, 1, 1) }, false, nil},
		{func() any { return PickWhen(key, 5, 6, 4, true, false) }, 5, []string{"slot 0: 4 5, true"}},
		{func() any { return Less(key, 1, 2) }, true, []string{"slot 1: 1 2, true"}},
		{func() any { return Less(key, 2, 2) }, false, []string{"slot 0: 2 2, false", "slot 1: 2 2, false"}},
		{func() any { return Greater(key, 3, 2) && GreaterEqual(key, 2, 2) }, true, []string{"slot 1: 3 2, true", "slot 0: 2 2, true"}},
		{func() any { return Less(key, math.NaN(), 2) || Less(key, 3, 2) }, false, []string{"slot 1: 3 2, false"}},
	} {
		beginNextTest(s)
		if result, infections := c.actual(), takeInfections(s); result != c.result || fmt.Sprint(infections) != fmt.Sprint(c.expected) {
			t.Errorf("case %d: actual %v with %q, expected %v with %q", i, result, infections, c.result, c.expected)
		}
	}
}

func TestIntegerDivisionByZeroPanicsOnlyInTheVersionThatDivides(t *testing.T) {
	zero := 0
	for name, c := range map[string]struct {
		compute           func() int
		original, mutated string
	}{
		"multiply":  {func() int { return Multiply(key, 7, zero) }, "0", "panic"},
		"divide":    {func() int { return Divide(key, 7, zero) }, "panic", "0"},
		"remainder": {func() int { return Remainder(key, 7, zero) }, "panic", "0"},
	} {
		for activeKey, expected := range map[uint32]string{0: c.original, key: c.mutated} {
			s, actual := connect(t, activeKey, activeKey == 0), "panic"
			func() {
				defer func() { _ = recover() }()
				actual = fmt.Sprint(c.compute())
			}()
			if isInfected := s.Cells[keyCell] == Covered|Differs; actual != expected || isInfected != s.Tracing {
				t.Errorf("%s with active key %d: actual %s, expected %s; cell %d", name, activeKey, actual, expected, s.Cells[keyCell])
			}
		}
	}
}

func TestTakeRecordsClearsTheRecording(t *testing.T) {
	s := connectForRecording(t)
	for range 2 {
		Less(key, "a", "b")
		s.Recording.subtest = 9
		records, text := s.TakeRecords()
		expect.Elements[any](t, []any{len(records), text, records[0].Subtest}, 2+OrderCount, "abab", uint64(0))
		expect.Elements(t, s.Recording.recordedBits[keyCell:][:2], 0, 0)
		beginNextTest(s)
	}
	records, text := s.TakeRecords()
	expect.Elements[any](t, []any{len(records), text}, 0, "")

	appendText("only ", "text")
	_, text = s.TakeRecords()
	expect.Equal(t, text, "only text")
}

func TestLargeRecordingKeepsOnlyNewBits(t *testing.T) {
	r := &connectForRecording(t).Recording
	isRecorded := func(bits uint8) bool { return appendRecord(key, bits) != nil }
	r.recordCount = repeatedRecordLimit - 1
	expect.Elements(t, []bool{isRecorded(Covered), isRecorded(Covered), isRecorded(Covered)}, true, true, false)
	expect.Elements(t, []bool{isRecorded(Covered | Differs), isRecorded(Covered | Differs), isRecorded(Covered)}, true, false, false)
	r.recordCount = maxRecords - 1
	expect.Elements(t, []bool{isRecorded(Unknown), isRecorded(Differs), appendRecord(key+1, Covered) != nil}, true, false, false)
	expect.Equal(t, Less(key, 1, 2), true)
	expect.Elements(t, []uint32{r.recordCount, r.closest[keyCell]}, maxRecords, 0)
}

func TestComparisonKeepsTheClosestOperandsOfEachOrder(t *testing.T) {
	s := connectForRecording(t)
	for _, operands := range [][2]int{{1, 9}, {-2, 1}, {4, 7}, {0, 8}, {9, 1}, {6, 4}, {9, 0}, {3, 3}, {5, 5}} {
		Less(key, operands[0], operands[1])
		beginNextTest(s)
	}
	expect.Elements(t, takeClosest(s), "below -2 1 in 5", "equal 3 3 in 11", "above 6 4 in 9")

	for _, value := range []float64{math.NaN(), 1, 4.5, 2} {
		PickWhen(key, 5, 6, value, true, true)
	}
	expect.Elements(t, takeClosest(s), "below 4.5 5 in 13")

	PickWhen(key, 5, 6, 5, true, true)
	PickWhen(key, 5, 6, 7, true, true)
	expect.Elements(t, takeClosest(s), "equal 5 5 in 13", "above 7 5 in 13")

	Less(key, math.NaN(), 1)
	expect.Elements(t, takeClosest(s))
	expect.Equal(t, s.Lock, 0)
}

func TestComparisonOfStringsKeepsAndStoresOnlyTheFirstOperands(t *testing.T) {
	s := connectForRecording(t)
	Less(key, "a", "z")
	textLength := s.Recording.textLength
	Less(key, "y", "z")
	expect.Equal(t, s.Recording.textLength, textLength)
	expect.Elements(t, takeClosest(s), "below a z in 4")
}

func TestSearchForClosestOperandsIsBoundedInEachTest(t *testing.T) {
	s := connectForRecording(t)
	for i := range maxComparisons + 1 {
		expect.Equal(t, isSearchingClosest(key), true)
		Less(key, i, 5000)
	}
	expect.Elements(t, []bool{isSearchingClosest(key), isSearchingClosest(key + ActiveSlots)}, false, true)
	beginNextTest(s)
	s.Recording.subtest = 9
	Less(key, 2, 1)
	expect.Equal(t, s.Recording.records[s.Recording.closest[keyCell]-1+Above].Subtest, 9)
	expect.Elements(t, takeClosest(s), "below 1023 5000 in 4", "above 2 1 in 5")
}

func TestOnlyABaselineRecordsValues(t *testing.T) {
	s := connect(t, 0, true)
	Less(key, 1, 1)
	PickWhen(key+2, 5, 6, 5, true, false)
	AssignsDifferently(key+3, 1, 2)
	expect.Equal(t, s.Recording.recordCount, 0)
}

func TestSwitchesMarkNoCellWithoutTracing(t *testing.T) {
	s := connect(t, 0, false)
	expect.Equal(t, YieldsFloat(key, 1.5, 0), 1.5)
	expect.Equal(t, s.Cells[keyCell], 0)
}

func TestDistanceIsThatOfNumbers(t *testing.T) {
	connectForRecording(t)
	for expected, c := range map[float64]struct {
		record Record
		order  uint8
	}{
		5: {encodePair(-2, 3), Below}, 4: {encodePair[uint](7, 3), Above}, 0: {encodePair("a", "bc"), Below},
		1.5: {encodePair[float32](1, 2.5), Below}, 0.25: {encodePair(1, 0.75), Above},
	} {
		c.record.Order = c.order
		expect.Equal(t, c.record.GetDistance(), expected)
	}
}

func TestRecordingValuesDoesNotAllocate(t *testing.T) {
	s := connectForRecording(t)
	expect.Equal(t, testing.AllocsPerRun(10, func() {
		beginNextTest(s)
		Less(key, "a", "b")
		Add(key+2, 7, 2)
	}), 0)
}
