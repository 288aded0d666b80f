package config

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

// documented returns the first group of each match in a page of the manual.
func documented(t *testing.T, page, pattern string) (found []string) {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	return slices.Sorted(slices.Values(found))
}

const firstColumn = "(?m)^\\| `([a-z_.]+)` \\|"

func TestTheManualListsEveryKey(t *testing.T) {
	same(t, "keys", documented(t, "configuration.md", firstColumn), slices.Sorted(slices.Values(Keys())))
}

func TestTheManualsExampleLoads(t *testing.T) {
	same(t, "floors", mustLoad(t, documented(t, "configuration.md", "(?s)```toml(.*?)```")[0]).Floors, map[string]float64{"pkg/billing": 90})
}
