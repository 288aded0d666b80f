package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

// In provableHangsModule the sleeps and timeout_factor raise every limit to over 200 s.
const provableHangsModule = `
-- m.go --
package m

func ClearFlag(isSet bool) {
	for isSet {
		isSet = false
	}
}

func CloseChannel(done chan struct{}) {
	close(done)
}
-- m_test.go --
package m

import (
	"testing"
	"time"
)

func TestClearFlag(t *testing.T) {
	time.Sleep(20 * time.Millisecond)
	ClearFlag(true)
}

func TestCloseChannel(t *testing.T) {
	time.Sleep(20 * time.Millisecond)
	done := make(chan struct{})
	CloseChannel(done)
	select {
	case <-done:
	case <-time.After(24 * time.Hour):
	}
}
`

func TestACycleAndADeadlockTimeOutBeforeTheirLimits(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Setenv("GOMAXPROCS", "2") // With one P there is no proof of a cycle.
	cfg, err := config.Load(config.Flags{Cwd: loadtest.Module(t, provableHangsModule)})
	if err != nil {
		t.Fatal(err)
	}
	cfg.TimeoutFactor = 10000
	ctx, cancel := context.WithTimeout(t.Context(), 150*time.Second)
	defer cancel()
	project, err := engine.Open(ctx, cfg, &module{t: t})
	if err != nil {
		t.Fatal(err)
	}
	result, err := project.Evaluate(ctx, engine.Request{})
	if err != nil || ctx.Err() != nil {
		t.Fatalf("Evaluate returned %v with the context's error %v, expected neither", err, ctx.Err())
	}
	hasTimeout := map[string]bool{}
	for _, m := range result.All() {
		hasTimeout[m.Subject] = hasTimeout[m.Subject] || m.Status == report.Timeout
	}
	if !hasTimeout["ClearFlag"] || !hasTimeout["CloseChannel"] {
		t.Errorf("timeouts by function: %v, expected one in ClearFlag and one in CloseChannel", hasTimeout)
	}
}
