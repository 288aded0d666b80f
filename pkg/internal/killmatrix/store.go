package killmatrix

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
	"github.com/thresh-go/thresh/pkg/report"
)

const fileName = "test-matrix.json"

type storedMatrix struct {
	Key    string             `json:"key"`
	Matrix *report.TestMatrix `json:"matrix"`
}

// computeKey is equal for two reports of the same code and tests that detect the same mutants.
func computeKey(r *report.Report) string {
	hash := sha256.New()
	fmt.Fprintln(hash, r.Run.Inputs)
	for _, m := range r.All() {
		fmt.Fprintln(hash, m.ID, m.Status.Detected())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Save stores the matrix of r in stateDir, in place of any earlier one.
func Save(stateDir string, r *report.Report, matrix *report.TestMatrix) error {
	data, err := json.Marshal(storedMatrix{computeKey(r), matrix})
	if err != nil {
		return err
	}
	return textfile.Write(filepath.Join(stateDir, fileName), data)
}

// Load returns the stored matrix if it describes r, and otherwise nil. It is a cache, so a damaged file counts as none.
func Load(stateDir string, r *report.Report) *report.TestMatrix {
	var stored storedMatrix
	data, err := textfile.Read(filepath.Join(stateDir, fileName), report.MaxSize)
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Key != computeKey(r) {
		return nil
	}
	return stored.Matrix
}
