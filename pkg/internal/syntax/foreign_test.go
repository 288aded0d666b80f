package syntax_test

import (
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

func TestFunctionMaySetForeignStateThroughAnAssignmentOrASetter(t *testing.T) {
	const header = "package m\nimport (\"flag\"; \"log\"; web \"net/http\"; \"sync/atomic\"; \"time\"; \"example.com/go-a\")\n"
	for expected, statements := range map[bool][]string{
		true: {
			"time.Local = nil", "x, *time.Local = 1, y", "(web.DefaultClient).Timeout = 1", "web.Table[0] = 1", "log.SetOutput(w)", "_ = flag.Set(a, b)",
			"web.HandleFunc(a, b)", "web.DefaultServeMux.Handle(a, b)", "defer log.Default().SetFlags(0)",
		},
		false: {
			"x = time.Local", "time.Sleep(1)", "log.Settle()", "log.New(w).SetFlags(0)", "atomic.AddInt32(&x, 1)", "x.y.Set(1)", "x[0] = 1",
			"linked.Level = 1", "linked.SetLevel(1)", "Set(1)",
		},
	} {
		for _, statement := range statements {
			file := parseFile(t, header+"func F() { "+statement+" }")
			file.Package.Linked[0].Own = true
			if actual := syntax.Summarize(file).Functions[0].MaySetForeignState(); actual != expected {
				t.Errorf("%s: %t, expected %t", statement, actual, expected)
			}
		}
	}
}
