package trace

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// Recording is what the probe recorded of one process beside its log. The tests could write to it, so no index in it is trusted.
type Recording struct {
	Records []probe.Record
	Text    string
	// SubtestSteps is keyed by the probe's hash of a subtest's name.
	SubtestSteps map[uint32]uint64
}

// Observation is what one test saw at a switch.
type Observation struct {
	// Test is an index, probe.Outside or probe.Parallel. Name is that test's full name with its subtest, or "" if unknown.
	Test int
	Name string
	// Bits is 0 for closest operands.
	Bits uint32
	// Values holds Go literals, "non-nil" or the length of a long string: the original and the mutated value, or a
	// comparison's operands. It is empty if the switch sees none, or if two runs saw different ones.
	Values [2]string
	// Result is a comparison's original result, and Distance the difference of its operands.
	Result   bool
	Distance float64
}

// CellObservations is what all tests saw at a switch.
type CellObservations struct {
	// First is the first infection in the most focused test or, failing that, its first evaluation.
	First Observation
	// Closest is indexed by the probe's orders. It is nil except for a comparison.
	Closest []Observation
}

// SetObservations takes the recordings of two runs that p already covers. It keeps only values on which they agree,
// so that advice shows no time, random number or temporary path.
func (p *Profile) SetObservations(first, second Recording) {
	p.Observations = p.selectObservations(first, false)
	others := p.selectObservations(second, false)
	for cell, seen := range p.Observations {
		other := others[cell]
		if seen.First.Name != other.First.Name {
			seen.First.Name = ""
		}
		if seen.First.Values != other.First.Values || seen.First.Result != other.First.Result {
			seen.First.Values = [2]string{}
		}
		for order := range seen.Closest {
			if other.Closest == nil || seen.Closest[order].Values != other.Closest[order].Values {
				seen.Closest = nil
				break
			}
		}
		p.Observations[cell] = seen
	}
}

// AddScriptObservations takes the recording of a script, which runs parallel tests one at a time and so can name them.
func (p *Profile) AddScriptObservations(script Recording) {
	for cell, added := range p.selectObservations(script, true) {
		seen, exists := p.Observations[cell]
		if !exists {
			continue
		}
		if p.compareFocus(added.First.Bits, added.First.Test, seen.First.Bits, seen.First.Test) < 0 {
			seen.First = added.First
		}
		for order, closest := range seen.Closest {
			if closest.Test == probe.Parallel && added.Closest != nil && added.Closest[order].Values == closest.Values {
				seen.Closest[order] = added.Closest[order]
			}
		}
		p.Observations[cell] = seen
	}
}

// GetBreadth ranks a test as one to extend, lower first: by the functions that it enters. Examples follow, and then no test.
func (p *Profile) GetBreadth(test int) int {
	switch {
	case test < 0:
		return math.MaxInt
	case p.Tests[test].IsExample:
		return probe.FunctionKeys + len(p.Tests[test].Functions)
	}
	return len(p.Tests[test].Functions)
}

// compareFocus orders two observations: an infection first, then that of the test with less breadth.
func (p *Profile) compareFocus(bits uint32, test int, otherBits uint32, otherTest int) int {
	return cmp.Or(cmp.Compare(otherBits, bits), cmp.Compare(p.GetBreadth(test), p.GetBreadth(otherTest)))
}

func (p *Profile) selectObservations(recording Recording, isScript bool) map[uint32]CellObservations {
	getTest := func(r *probe.Record) int {
		if test := int(r.Test); test == probe.Outside || test >= 0 && test < len(p.Tests) && (isScript || !p.Tests[test].IsParallel) {
			return test
		}
		return probe.Parallel
	}
	selected, firstRecords := map[uint32]CellObservations{}, map[uint32]*probe.Record{}
	for i := range recording.Records {
		switch r := &recording.Records[i]; {
		case r.Bits != 0:
			if best := firstRecords[r.Cell]; best == nil || p.compareFocus(uint32(r.Bits), getTest(r), uint32(best.Bits), getTest(best)) < 0 {
				firstRecords[r.Cell] = r
			}
		case r.Kind != probe.NoValue && r.Order < probe.OrderCount:
			if selected[r.Cell].Closest == nil {
				selected[r.Cell] = CellObservations{Closest: make([]Observation, probe.OrderCount)}
			}
			selected[r.Cell].Closest[r.Order] = recording.decodeRecord(r, getTest(r))
		}
	}
	for cell, r := range firstRecords {
		selected[cell] = CellObservations{recording.decodeRecord(r, getTest(r)), selected[cell].Closest}
	}
	return selected
}

func (rec Recording) decodeRecord(r *probe.Record, test int) Observation {
	o := Observation{Test: test, Bits: uint32(r.Bits), Result: r.Result}
	if test >= 0 {
		o.Name = strings.Clone(rec.getText(r.Subtest))
	}
	if r.Bits == 0 {
		o.Distance = r.GetDistance()
	}
	for i, value := range r.Values {
		o.Values[i] = rec.formatValue(r.Kind, value)
	}
	return o
}

func (rec Recording) getText(value uint64) string {
	start, length := value>>32, value&math.MaxUint32
	if start+length > uint64(len(rec.Text)) {
		return ""
	}
	return rec.Text[start:][:length]
}

func (rec Recording) formatValue(kind uint8, value uint64) string {
	switch kind {
	case probe.BoolValue:
		return strconv.FormatBool(value != 0)
	case probe.IntValue:
		return strconv.FormatInt(int64(value), 10)
	case probe.UintValue:
		return strconv.FormatUint(value, 10)
	case probe.Float32:
		return strconv.FormatFloat(math.Float64frombits(value), 'g', -1, 32)
	case probe.Float64:
		return strconv.FormatFloat(math.Float64frombits(value), 'g', -1, 64)
	case probe.NilOrNot:
		return [...]string{"nil", "non-nil"}[min(value, 1)]
	case probe.TextValue:
		if length := value & math.MaxUint32; length > probe.MaxStringBytes {
			return fmt.Sprintf("a string of %d bytes", length)
		}
		return strconv.Quote(rec.getText(value))
	}
	return ""
}
