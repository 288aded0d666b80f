package config

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

const (
	// FileName is the name that Load looks for.
	FileName = "mutation.toml"
	// Format is the newest value of the version key that this thresh reads.
	Format = 1
	// maxSize leaves room for thousands of seams.
	maxSize = 4 * textfile.MiB
	// ownTests in tests_dir lets only a mutant's own package kill it.
	ownTests = "own"
)

// Flags are the options that every command takes. Each may be empty; File and Out are relative to Cwd.
type Flags struct {
	Cwd, File, Out string
}

// Default returns the config of a project at root that has no file.
func Default(root string) *Config {
	return &Config{
		Root:          root,
		Dir:           root,
		Out:           filepath.Join(root, "out", "reports", "mutation"),
		Version:       Format,
		PathsToMutate: Patterns{"."},
		TestsDir:      Patterns{"."},
		TimeoutFactor: 10,
		Thresholds:    Thresholds{High: 80, Low: 60},
	}
}

// Load finds, reads and checks the config. Its errors are usage errors, and list every problem at once.
func Load(flags Flags) (*Config, error) {
	c, err := Locate(flags)
	if err == nil && c.File != "" {
		err = c.read()
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Locate returns the defaults with the project's directories filled in, without reading the file.
func Locate(flags Flags) (*Config, error) {
	dir, err := resolveWorkingDir(flags.Cwd)
	if err != nil {
		return nil, err
	}
	root, file := locate(dir, flags.File)
	c := Default(root)
	c.Dir, c.File = dir, file
	if flags.Out != "" {
		c.Out = c.Abs(flags.Out)
	}
	return c, nil
}

func (c *Config) read() error {
	text, err := textfile.Read(c.File, maxSize)
	if err != nil {
		return exitcode.NewUsageError("cannot read the config: %w", err)
	}
	name := c.Display(c.File)
	var table map[string]any
	if err := toml.Unmarshal(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), &table); err != nil {
		return newSyntaxError(name, err)
	}
	// A newer file's other problems would only mislead.
	if version, _ := table["version"].(int64); version > Format {
		return exitcode.NewUsageError("%s has version %d, but this thresh reads up to version %d; upgrade thresh", name, version, Format)
	}
	if table["tests_dir"] == ownTests {
		table["tests_dir"] = []any{ownTests}
	}
	var found problems
	found.decode(reflect.ValueOf(c).Elem(), table, "")
	c.fitThresholds(table)
	c.check(&found)
	return found.toError(name)
}

// fitThresholds moves the default of high or low out of the way when only the other is set.
func (c *Config) fitThresholds(table map[string]any) {
	set, _ := table["thresholds"].(map[string]any)
	if set["low"] == nil {
		c.Thresholds.Low = max(0, min(c.Thresholds.Low, c.Thresholds.High))
	}
	if set["high"] == nil {
		c.Thresholds.High = min(100, max(c.Thresholds.Low, c.Thresholds.High))
	}
}

func newSyntaxError(name string, err error) error {
	var parse toml.ParseError
	if !errors.As(err, &parse) {
		return exitcode.NewUsageError("%s: %w", name, err)
	}
	hint := ""
	if strings.Contains(parse.Message, "escape") || strings.Contains(parse.Message, "hexadecimal digits after") {
		hint = `; write a path with / or put it in 'single quotes'`
	}
	return exitcode.NewUsageError("%s:%d: %s%s", name, parse.Position.Line, parse.Message, hint)
}

// Display spells an absolute path for a message: relative to the working directory when it lies inside it.
func (c *Config) Display(path string) string {
	if rel, err := filepath.Rel(c.Dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

func resolveWorkingDir(cwd string) (string, error) {
	dir, err := filepath.Abs(cwd)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", exitcode.NewUsageError("--cwd: %w", err)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", exitcode.NewUsageError("--cwd: %s is not a directory", cwd)
	}
	return dir, nil
}

// locate returns the project's root and its config file, if it has one.
func locate(dir, named string) (root, file string) {
	project := findNearestFile(dir, FileName, "go.mod", "go.work")
	if named != "" {
		file = resolve(dir, named)
		// A config kept elsewhere, such as ci/nightly.toml, is about the project that thresh runs in.
		if home := filepath.Dir(file); project == "" || holds(home, "go.mod", "go.work") {
			project, _ = filepath.EvalSymlinks(home)
		}
		return project, file
	}
	root = cmp.Or(project, dir)
	if !holds(root, FileName) && os.Getenv("GOWORK") != "off" {
		if workspace := findNearestFile(root, "go.work"); workspace != "" && holds(workspace, FileName) {
			root = workspace
		}
	}
	if holds(root, FileName) {
		file = filepath.Join(root, FileName)
	}
	return root, file
}

// findNearestFile returns the first of dir and its ancestors that holds one of the names, or "".
func findNearestFile(dir string, names ...string) string {
	for !holds(dir, names...) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}

func holds(dir string, names ...string) bool {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}
