package operator

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestTheManualListsEveryOperatorInOrder(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/operators.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented, registered []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z_]+)` \\|").FindAllSubmatch(manual, -1) {
		documented = append(documented, string(row[1]))
	}
	for _, op := range All() {
		registered = append(registered, op.Name)
	}
	if !slices.Equal(documented, registered) {
		t.Errorf("the manual has %q\nthe code has   %q", documented, registered)
	}
}
