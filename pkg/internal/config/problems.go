package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/hashicorp/go-multierror"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// maxListed keeps the message readable when a file is not a thresh config at all.
const maxListed = 50

// problems collects what is wrong with a config, so that one run shows all of it.
type problems struct {
	list *multierror.Error
	// unusable holds the keys that are missing or of the wrong type; checking their values would only repeat that.
	unusable map[string]bool
}

func (p *problems) add(key, format string, args ...any) {
	if !p.unusable[key] {
		p.list = multierror.Append(p.list, fmt.Errorf("%s: %s", key, fmt.Sprintf(format, args...)))
	}
}

func (p *problems) reject(key, format string, args ...any) {
	p.add(key, format, args...)
	if p.unusable == nil {
		p.unusable = map[string]bool{}
	}
	p.unusable[key] = true
}

func (p *problems) toError(file string) error {
	if p.list == nil {
		return nil
	}
	p.list.ErrorFormat = func(all []error) string {
		if len(all) == 1 {
			return fmt.Sprintf("%s: %v", file, all[0])
		}
		lines := []string{fmt.Sprintf("%s has %d problems:", file, len(all))}
		for _, err := range all[:min(len(all), maxListed)] {
			lines = append(lines, err.Error())
		}
		return strings.Join(lines, "\n  ")
	}
	return exitcode.NewUsageError("%w", p.list)
}

// Suggest returns `; did you mean "name"?` for the valid name nearest to a typo, or "" when none is near.
func Suggest(typo string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(typo), strings.ToLower(name))
	}
	best := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) > max(2, len(best)/2) {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
