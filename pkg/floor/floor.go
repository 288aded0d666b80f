// Package floor holds a mutation score, killed / (killed + survived), to a minimum. It reads the
// results of thresh, of mutmut and of any tool that writes a Stryker report.
package floor

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// Variable is the environment variable that sets the floor.
const Variable = "MUTATION_FLOOR"

// Floor is a least percentage.
type Floor struct {
	Percent float64
	// Source names the variable or key that set it, and is empty when nothing did.
	Source string
}

var percentage = regexp.MustCompile(`^([0-9]{1,100}(?:\.[0-9]{1,100})?) *%?$`)

// Choose returns the floor given by the value of Variable, else the configured one, else 0.
func Choose(variable string, configured *float64) (Floor, error) {
	text := strings.TrimSpace(variable)
	switch {
	case text == "" && configured == nil:
		return Floor{}, nil
	case text == "":
		return Floor{*configured, "thresholds.break"}, nil
	}
	match, written := percentage.FindStringSubmatch(text), new(big.Rat)
	if match != nil {
		written.SetString(match[1])
	}
	if match == nil || written.Cmp(big.NewRat(100, 1)) > 0 {
		return Floor{}, exitcode.NewUsageError("%s is %q; it must be a number from 0 to 100, such as 80 or 72.5", Variable, variable)
	}
	percent, _ := written.Float64()
	if kept, _ := new(big.Rat).SetString(strconv.FormatFloat(percent, 'f', -1, 64)); kept.Cmp(written) != 0 {
		return Floor{}, exitcode.NewUsageError("%s is %q, which has too many digits to compare exactly; use at most 15", Variable, variable)
	}
	return Floor{percent, Variable}, nil
}
