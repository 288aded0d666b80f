package scripts

import "embed"

// MageImportPath is the import in mage/thresh.go that a copy must point at its own copy of mage/mutation.
const MageImportPath = "github.com/thresh-go/thresh/scripts/mage/mutation"

var (
	// Magefile has the targets mutate and floor, and imports the others from MagePackage.
	//
	//go:embed mage/thresh.go
	Magefile string

	// MagePackage holds the files of the package at MageImportPath.
	//
	//go:embed mage/mutation/run.go mage/mutation/targets.go
	MagePackage embed.FS
)
