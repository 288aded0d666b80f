// Thresh is mutation testing for Go: it breaks the code in small ways, runs the tests, and reports what they missed.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/thresh-go/thresh/pkg/thresh"
)

func main() {
	err := thresh.Run(context.Background(), execute)
	if err != nil {
		fmt.Fprintln(os.Stderr, "thresh:", err)
	}
	os.Exit(thresh.ExitCode(err))
}
