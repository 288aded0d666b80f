package thresh

import (
	"cmp"
	"errors"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/scripts"
)

// listMagefiles returns a magefile that runs the thresh binary, and the package that holds its mutation: targets.
// Mage's other way to name a target so, mg.Namespace, would add a requirement to go.mod.
func listMagefiles(root string) ([]starterFile, error) {
	// The underscore keeps the package out of ./..., and so out of the module's tests, coverage and mutants.
	magefilePath, packageDir := filepath.Join(root, "magefiles", "thresh.go"), "magefiles/_thresh"
	// Mage ignores magefiles/ when the root has magefiles of its own. The tags are listed even with an error.
	if pkg, _ := build.ImportDir(root, 0); slices.Contains(pkg.AllTags, "mage") {
		magefilePath, packageDir = filepath.Join(root, "magefile_thresh.go"), "_thresh"
	}
	moduleDir, modulePath, err := findModule(root)
	if err != nil {
		return nil, exitcode.NewUsageError("--mage needs a module to hold the targets: %w", err)
	}
	importPath := path.Join(modulePath, packageDir)
	files := []starterFile{{
		path:      magefilePath,
		text:      strings.Replace(scripts.Magefile, scripts.MageImportPath, importPath, 1),
		ifWritten: "the targets run the thresh on PATH, and need Mage 1.17 or later: go install github.com/magefile/mage@v1.17.2",
	}}
	if existing, err := os.ReadFile(magefilePath); err == nil && !strings.Contains(string(existing), importPath) {
		return files, nil
	}
	err = fs.WalkDir(scripts.MagePackage, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := scripts.MagePackage.ReadFile(name)
		files = append(files, starterFile{path: filepath.Join(moduleDir, packageDir, entry.Name()), text: string(text)})
		return err
	})
	return files, err
}

// findModule returns the module at root or, if root has only a go.work, its first module inside root.
func findModule(root string) (dir, modulePath string, err error) {
	dir = root
	if !isExisting(filepath.Join(root, "go.mod")) {
		text, readErr := os.ReadFile(filepath.Join(root, "go.work"))
		workspace, parseErr := modfile.ParseWork("go.work", text, nil)
		if err := cmp.Or(readErr, parseErr); err != nil {
			return "", "", err
		}
		index := slices.IndexFunc(workspace.Use, func(use *modfile.Use) bool { return filepath.IsLocal(use.Path) })
		if index < 0 {
			return "", "", errors.New("go.work uses no module below its own directory")
		}
		dir = filepath.Join(root, workspace.Use[index].Path)
	}
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if modulePath = modfile.ModulePath(text); err == nil && modulePath == "" {
		err = errors.New("go.mod has no module line")
	}
	return dir, modulePath, err
}
