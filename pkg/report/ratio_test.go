package report

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestRatiosAreComparedAndPrintedExactly(t *testing.T) {
	for _, test := range []struct {
		ratio Ratio
		floor float64
		text  string
		short int
	}{
		{Ratio{29, 100}, 29, "29.0%", 0},
		{Ratio{721, 1000}, 72.1, "72.1%", 0},
		{Ratio{7999, 10000}, 80, "79.9%", 1},
		{Ratio{99999, 100000}, 100, "99.9%", 1},
		{Ratio{2, 3}, 66.66, "66.66%", 0},
		{Ratio{2, 3}, 66.667, "66.666%", 1},
		{Ratio{1, 10}, 75, "10.0%", 7},
		{Ratio{1, 1}, 50, "100.0%", 0},
		{Ratio{9, 10}, 0, "90.0%", 0},
		{Ratio{}, 100, "n/a", 0},
	} {
		r := test.ratio
		if r.Beside(test.floor) != test.text || r.Shortfall(test.floor) != test.short || r.Meets(test.floor) != (test.short == 0) {
			t.Errorf("%+v: got %s, short by %d", test, r.Beside(test.floor), r.Shortfall(test.floor))
		}
	}
	if r := (Ratio{1, 8}); r.String() != "12.5%" || r.Percent() != 12.5 || (Ratio{}).Percent() != 0 {
		t.Errorf("1 of 8: got %s and %v", r, r.Percent())
	}
}

func TestAScoreReadsAsItCompares(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		whole := 1 + random.IntN(3000)
		r := Ratio{random.IntN(whole + 1), whole}
		hundredths := r.Part*10000/whole + random.IntN(2)
		floor := float64(hundredths) / 100
		shown, err := strconv.ParseFloat(strings.TrimSuffix(r.Beside(floor), "%"), 64)
		if meets := r.Part*10000 >= hundredths*whole; err != nil || r.Meets(floor) != meets || (shown >= floor) != meets {
			t.Fatalf("%#v against %v: shown as %s, meets %v", r, floor, r.Beside(floor), r.Meets(floor))
		}
	}
}
