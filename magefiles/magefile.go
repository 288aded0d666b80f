//go:build mage

// This repository's Mage targets: thresh's own, and those for working on it.
package main

import (
	"github.com/magefile/mage/sh"

	//mage:import
	_ "github.com/thresh-go/thresh/pkg/targets"
)

// Test runs every test.
func Test() error { return sh.RunV("go", "test", "./...") }

// Vet runs go vet for each system that thresh is released for.
func Vet() error {
	for _, system := range systems() {
		if err := sh.RunWithV(map[string]string{"GOOS": system}, "go", "vet", "-tags=mage", "./..."); err != nil {
			return err
		}
	}
	return nil
}

// The linters are pinned here rather than in go.mod, which importers of pkg/targets inherit.
const (
	golangciLint = "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0"
	actionlint   = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"
)

// Lint checks the source, the tests and the GitHub workflows.
func Lint() error {
	if err := sh.RunV("go", "run", golangciLint, "run", "./..."); err != nil {
		return err
	}
	return sh.RunV("go", "run", actionlint, ".github/workflows/ci.yml", ".github/workflows/mutation.yml", "scripts/github-mutation-sharded.yml")
}

func systems() []string { return []string{"linux", "darwin", "windows"} }
