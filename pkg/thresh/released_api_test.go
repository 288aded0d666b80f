package thresh_test

import (
	"context"
	"fmt"
	"io"
	"os"

	// Magefiles import the targets by this path.
	_ "github.com/thresh-go/thresh/pkg/targets"
	"github.com/thresh-go/thresh/pkg/thresh"
)

// These examples use the Go names that released versions document, so they must keep compiling unchanged.

func ExampleMutate() {
	report, err := thresh.Mutate(context.Background(), thresh.MutateOptions{
		Options:   thresh.Options{Cwd: "services/api", Stdout: io.Discard},
		Selection: thresh.Selection{Paths: []string{"pkg/billing"}},
	})
	if err != nil {
		os.Exit(thresh.ExitCode(err))
	}
	fmt.Println(report.Stats().Score())
}

func ExampleParseOutcome() {
	outcome, err := thresh.ParseOutcome([]byte(`{
		"status": "failed",
		"reason": "survivors",
		"untested": ["cmd/report/main.go"],
		"survivors": [
			{"id": "3f9a1c07b2de", "file": "age/age.go", "line": 4, "kind": "boundary", "subject": "Senior",
			 "diff": "- return n >= 65\n+ return n > 65"}
		]
	}`))
	fmt.Println(outcome.Status, outcome.Reason, outcome.Untested, outcome.Survivors[0].ID, err)
	// Output: failed survivors [cmd/report/main.go] 3f9a1c07b2de <nil>
}
