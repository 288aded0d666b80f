package htmlpage

import (
	"encoding/binary"

	"github.com/thresh-go/thresh/pkg/internal/findings"
)

// testTable stores each test name, and each list of tests, once. Hundreds of tests may cover a mutant,
// and adjacent mutants usually have the same list.
type testTable struct {
	Names []string `json:"testNames"`
	// Lists holds indexes into Names. Lists[0] is the empty list.
	Lists [][]int `json:"testLists"`

	index       findings.TestIndex
	nameIndexes map[string]int
	listIndexes map[string]int
}

func newTestTable(index findings.TestIndex) *testTable {
	return &testTable{Lists: [][]int{{}}, index: index, nameIndexes: map[string]int{}, listIndexes: map[string]int{"": 0}}
}

// internList returns the index in t.Lists of the list of testIDs, which it adds if necessary.
func (t *testTable) internList(testIDs ...string) int {
	list := make([]int, len(testIDs))
	var key []byte
	for i, id := range testIDs {
		list[i] = t.internName(id)
		key = binary.AppendUvarint(key, uint64(list[i]))
	}
	if _, found := t.listIndexes[string(key)]; !found {
		t.listIndexes[string(key)] = len(t.Lists)
		t.Lists = append(t.Lists, list)
	}
	return t.listIndexes[string(key)]
}

func (t *testTable) internName(testID string) int {
	if _, found := t.nameIndexes[testID]; !found {
		t.nameIndexes[testID] = len(t.Names)
		t.Names = append(t.Names, t.index.FormatName(testID))
	}
	return t.nameIndexes[testID]
}
