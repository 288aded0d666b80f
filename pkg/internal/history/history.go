// Package history keeps the scores of whole runs, for the report's trend.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/report"
)

const (
	fileName = "history.json"
	version  = 1
	// maxRuns is over half a year of nightly runs, and about as many points as the chart can show.
	maxRuns = 200
)

// Run is one whole run.
type Run struct {
	Time  time.Time    `json:"time"`
	Stats report.Stats `json:"stats"`
}

type file struct {
	Version int   `json:"version"`
	Runs    []Run `json:"runs"`
}

// Read returns the runs kept in the state directory, oldest first.
func Read(dir string) ([]Run, error) {
	path := filepath.Join(dir, fileName)
	text, err := textfile.Read(path, textfile.MiB)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var stored file
	err = json.Unmarshal(text, &stored)
	if stored.Version > version {
		return nil, fmt.Errorf("%s has version %d, but this thresh reads up to %d; upgrade thresh", path, stored.Version, version)
	}
	if err != nil || stored.Version < 1 {
		return nil, fmt.Errorf("%s is damaged; repair it, or delete it to start a new history", path)
	}
	return stored.Runs, nil
}

// Append adds a run to the state directory, which must exist, and returns all that are kept. A history
// that cannot be read is left as it is, since no run can make it again.
func Append(dir string, run Run) ([]Run, error) {
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "history.lock")).Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()

	runs, err := Read(dir)
	if err != nil {
		return nil, err
	}
	runs = append(runs, run)
	runs = runs[max(len(runs)-maxRuns, 0):]
	data, err := json.Marshal(file{version, runs})
	if err != nil {
		return nil, err
	}
	return runs, textfile.Write(filepath.Join(dir, fileName), append(data, '\n'))
}
