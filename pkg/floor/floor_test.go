package floor

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

func TestTheVariableBeatsTheConfig(t *testing.T) {
	configured := 60.0
	for text, expected := range map[string]Floor{
		"80": {80, Variable}, "72.5": {72.5, Variable}, "80%": {80, Variable}, " 80 ": {80, Variable}, "80 %\r\n": {80, Variable},
		"0": {0, Variable}, "100.0": {100, Variable}, "080": {80, Variable}, "66.66666666666667": {66.66666666666667, Variable},
		"": {60, "thresholds.break"}, " ": {60, "thresholds.break"},
	} {
		if actual, err := Choose(text, &configured); err != nil || actual != expected {
			t.Errorf("%q: actual %v, %v", text, actual, err)
		}
	}
	if actual, err := Choose("", nil); err != nil || actual != (Floor{}) {
		t.Errorf("with nothing set: actual %v, %v", actual, err)
	}
}

func TestWhatIsNotAFloorIsAUsageError(t *testing.T) {
	for _, text := range []string{
		"high", "-1", "101", "100.01", "NaN", "Inf", "1e2", "0x10", "1_0", "72,5", "80%%", "%", "8 0", "1/2", "$(FLOOR)",
		"29.000000000000000000001",
	} {
		if _, err := Choose(text, nil); exitcode.FromError(err) != exitcode.Usage || !strings.Contains(err.Error(), text) {
			t.Errorf("%q: actual %v", text, err)
		}
	}
}
