package testimpact

import (
	"path"
	"regexp"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

var helperName = regexp.MustCompile(`test|mock|fake|stub|fixture`)

// findHelperPackages finds the packages that only tests and other helpers import, and that are not the product under test.
func (a *analysis) findHelperPackages() {
	importers, testImporters := map[string][]*load.Package{}, map[string][]*load.Package{}
	for _, pkg := range a.Base.Own {
		for _, importPath := range pkg.Imports {
			importers[importPath] = append(importers[importPath], pkg)
		}
		for _, importPath := range slices.Concat(pkg.TestImports, pkg.XTestImports) {
			if importPath != pkg.ImportPath {
				testImporters[importPath] = append(testImporters[importPath], pkg)
			}
		}
	}
	a.isHelper = map[*load.Package]bool{}
	isProduct := func(pkg *load.Package) bool { return !a.isHelper[pkg] }
	for isGrowing := true; isGrowing; {
		isGrowing = false
		for _, pkg := range a.Base.Own {
			users, testUsers := importers[pkg.ImportPath], testImporters[pkg.ImportPath]
			if a.isHelper[pkg] || len(users)+len(testUsers) == 0 || slices.ContainsFunc(users, isProduct) {
				continue
			}
			// A package without tests may instead be a library that a directory of integration tests covers.
			servesOtherTests := len(pkg.Tests) == 0 && slices.ContainsFunc(testUsers, a.hasMutableFile)
			if servesOtherTests || slices.Contains(pkg.Imports, "testing") || !a.hasMutableFile(pkg) || helperName.MatchString(pkg.Rel) {
				a.isHelper[pkg], isGrowing = true, true
			}
		}
	}
}

func (a *analysis) hasMutableFile(pkg *load.Package) bool {
	return slices.ContainsFunc(pkg.Files, func(f *load.File) bool { return a.IsMutable(f.Rel) })
}

// listTestFiles returns the files of pkg that hold tests or support them. basePackage is the base version of pkg.
func (a *analysis) listTestFiles(pkg, basePackage *load.Package) []*load.File {
	if pkg == nil {
		return nil
	}
	return slices.DeleteFunc(pkg.AllFiles(), func(f *load.File) bool {
		isMock := !a.IsMutable(f.Rel) && helperName.MatchString(path.Base(f.Rel))
		return !f.IsTest() && !a.isHelper[basePackage] && !isMock && !slices.Contains(listImports(f), "testing")
	})
}
