package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestArchitectureListsEveryPackage(t *testing.T) {
	const moduleDir, page = "../..", "docs/architecture.md"
	text, err := os.ReadFile(filepath.Join(moduleDir, page))
	expect.NoError(t, err)
	listedPaths := parsePackageTables(string(text))

	for _, path := range listPackagePaths(t, moduleDir) {
		if !slices.Contains(listedPaths, path) {
			t.Errorf("%s does not list package `%s` in the first column of a table headed Package", page, path)
		}
	}
	for _, path := range listedPaths {
		if _, err := os.Stat(filepath.Join(moduleDir, path)); err != nil {
			t.Errorf("%s lists `%s`: %v", page, path, err)
		}
	}
}

// parsePackageTables returns the code spans in the first column of each table whose first heading is "Package".
func parsePackageTables(markdown string) (paths []string) {
	codeSpan := regexp.MustCompile("`([^`]+)`")
	isPackageTable := false
	for line := range strings.Lines(markdown) {
		row, isRow := strings.CutPrefix(line, "|")
		firstCell, _, _ := strings.Cut(row, "|")
		isPackageTable = isRow && (isPackageTable || strings.TrimSpace(firstCell) == "Package")
		if isPackageTable {
			for _, match := range codeSpan.FindAllStringSubmatch(firstCell, -1) {
				paths = append(paths, match[1])
			}
		}
	}
	return paths
}

// listPackagePaths returns the directories of the module's packages, relative to moduleDir.
func listPackagePaths(t *testing.T, moduleDir string) (paths []string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", "list", "-tags=mage", "-f={{.Module.Path}} {{.ImportPath}}", "./...")
	command.Dir, command.Stderr = moduleDir, t.Output()
	output, err := command.Output()
	expect.NoError(t, err)
	for line := range strings.Lines(string(output)) {
		modulePath, importPath, _ := strings.Cut(strings.TrimSpace(line), " ")
		paths = append(paths, strings.TrimPrefix(importPath, modulePath+"/"))
	}
	return paths
}
