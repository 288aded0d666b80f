package golden

import (
	"bytes"
	"encoding/json"
	"testing"
)

// CheckJSON is Check for JSON, which it indents so that a difference is readable.
func CheckJSON(t *testing.T, name, actual string) {
	t.Helper()
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(actual), "", " "); err != nil {
		t.Fatal(err)
	}
	Check(t, name, indented.String())
}
