//go:build unix

package main

import (
	"errors"
	"maps"
	"os"
	"testing"

	"github.com/thresh-go/thresh/internal/postgres"
)

func TestServiceStatusesAreTheSameWithADatabaseEachAndOneAtATime(t *testing.T) {
	t.Parallel()
	server, err := postgres.Start()
	if errors.Is(err, postgres.ErrNotInstalled) {
		t.Skip(err)
	}
	must(t, err)
	defer func() { must(t, server.Stop()) }()
	c := newCheckout(t, "")
	must(t, os.CopyFS(c.dir, os.DirFS("../../testdata/service")))
	c.env = append(c.env, server.Env...)

	c.exits(0, "mutate", "--max-workers=3")
	apart, counts := c.readStatuses()
	if counts["Killed"] < 40 || counts["Survived"] == 0 || counts["Killed"]+counts["Survived"]+counts["NoCoverage"] != len(apart) {
		t.Errorf("statuses: %v", counts)
	}
	if left, err := server.Query("select datname from pg_database where datname like 'ledger%'"); left != "ledger" {
		t.Errorf("databases after the run: %q, %v", left, err)
	}

	c.env = append(c.env, "LEDGER_DATABASE=ledger")
	c.exits(0, "mutate", "--max-workers=3", "--mutate-all", "--config=serial.toml")
	if serial, serialCounts := c.readStatuses(); !maps.Equal(serial, apart) {
		t.Errorf("one at a time: %v; with a database each: %v", serialCounts, counts)
	}
}
