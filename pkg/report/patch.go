package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Patch returns m as a diff that git apply takes. With path relative to the top of the
// repository, it applies from there and from any directory on the way down to the file.
func (t *Text) Patch(path string, m *Mutant) string {
	from, to := quote("a/"+path), quote("b/"+path)
	// A tab marks the end of a name that has a space in it.
	end := ""
	if strings.Contains(path, " ") {
		end = "\t"
	}
	return fmt.Sprintf("diff --git %s %s\n", from, to) + udiff.Unified(from+end, to+end, t.source, t.Apply(m))
}

func quote(name string) string {
	if strings.ContainsAny(name, "\"\\\t\n\r") {
		return strconv.Quote(name)
	}
	return name
}
