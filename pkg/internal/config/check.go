package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/operator"
)

const (
	// MaxTimeoutFactor keeps time limits far from overflowing; a test this much slower has hung.
	MaxTimeoutFactor = 10000
	// MaxWorkerCount is above the core count of any one machine.
	MaxWorkerCount = 1024
)

// check finds the values that are out of bounds, and gives paths their one spelling.
func (c *Config) check(p *problems) {
	if c.Version < 1 {
		p.add("version", "must be %d, not %d", Format, c.Version)
	}
	c.checkPaths(p)
	c.checkOperators(p)
	c.checkRun(p)
	c.checkFloors(p)
	c.checkSeams(p)
}

func (c *Config) checkPaths(p *problems) {
	if slices.Contains(c.TestsDir, ownTests) {
		if len(c.TestsDir) > 1 {
			p.add("tests_dir", `"own" must stand alone; write "./own" for a directory of that name`)
		}
		c.OwnTestsOnly, c.TestsDir = true, Patterns{"."}
	}
	for _, list := range []struct {
		key      string
		patterns Patterns
		rewrite  func(dir, typed string) (string, error)
		required bool
	}{
		{"paths_to_mutate", c.PathsToMutate, c.resolveSourcePattern, true},
		{"do_not_mutate", c.DoNotMutate, c.resolveExclusion, false},
		{"tests_dir", c.TestsDir, c.resolvePackagePattern, true},
		{"serial", c.Serial, c.resolvePackagePattern, false},
	} {
		if list.required && len(list.patterns) == 0 {
			p.add(list.key, `is empty; leave the key out to mean "./..."`)
		}
		for i, typed := range list.patterns {
			// The default is right even where there is no Go code, as floor may be run there.
			if typed == "." || p.unusable[formatItemKey(list.key, i)] {
				continue
			}
			pattern, err := list.rewrite(c.Root, typed)
			if err != nil {
				p.add(list.key, "%v", err)
			}
			list.patterns[i] = pattern
		}
	}
}

// resolveExclusion warns of a glob written as .gitignore and mutmut take it, where * crosses directories.
func (c *Config) resolveExclusion(dir, typed string) (string, error) {
	pattern, err := c.makeRelative(dir, typed)
	if strings.HasPrefix(pattern, "*") && !strings.HasPrefix(pattern, "**") && !c.covers(pattern, isGo) && c.covers("**/"+pattern, isGo) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("do_not_mutate: %q matches nothing, as * stays within one directory; write %q", typed, "**/"+pattern))
	}
	return pattern, err
}

func (c *Config) checkOperators(p *problems) {
	var known []string
	for _, op := range operator.All() {
		known = append(known, op.Name)
	}
	check := func(key string, names []string) {
		for i, name := range names {
			names[i] = strings.TrimSpace(name)
			if !slices.Contains(known, names[i]) && !p.unusable[formatItemKey(key, i)] {
				p.add(key, "unknown operator %q%s", name, cmp.Or(Suggest(name, known), "; choose from "+strings.Join(known, ", ")))
			}
		}
	}
	check("enable_operators", c.EnableOperators)
	check("disable_operators", c.DisableOperators)
	for _, name := range known {
		if slices.Contains(c.EnableOperators, name) && slices.Contains(c.DisableOperators, name) {
			p.add("disable_operators", "%q is also in enable_operators; keep one", name)
		}
	}
}

// CheckTimeoutFactor holds the key and the flag to the same bounds.
func CheckTimeoutFactor(factor float64) error {
	if factor >= 1 && factor <= MaxTimeoutFactor {
		return nil
	}
	return fmt.Errorf("must be from 1 to %d, not %v", MaxTimeoutFactor, factor)
}

// CheckMaxWorkers holds the key and the flag to the same bounds.
func CheckMaxWorkers(count int) error {
	if count >= 0 && count <= MaxWorkerCount {
		return nil
	}
	return fmt.Errorf("must be from 1 to %d, or 0 to let thresh choose, not %d", MaxWorkerCount, count)
}

func (c *Config) checkRun(p *problems) {
	if err := CheckTimeoutFactor(c.TimeoutFactor); err != nil {
		p.add("timeout_factor", "%v", err)
	}
	if err := CheckMaxWorkers(c.MaxWorkers); err != nil {
		p.add("max_workers", "%v", err)
	}
	checkCommand(p, "test_command", c.TestCommand)
	checkCommand(p, "worker_setup", c.WorkerSetup)
	checkCommand(p, "worker_teardown", c.WorkerTeardown)
	for i, typed := range c.Writable {
		expanded, err := expand(typed)
		if err != nil {
			p.add(formatItemKey("writable", i), "%v", err)
		}
		c.Writable[i] = resolve(c.Root, expanded)
	}
	for i, typed := range c.CacheInputs {
		c.CacheInputs[i] = toSlashPath(typed)
	}
}

func checkCommand(p *problems, key string, command []string) {
	if len(command) > 0 && strings.TrimSpace(command[0]) == "" {
		p.add(formatItemKey(key, 0), "must name a program")
	}
}

// expand replaces a leading ~ and variables. An unset one is an error: "$CACHE/x" must not grant /x.
func expand(typed string) (string, error) {
	name := toSlashPath(typed)
	if name == "" {
		return "", fmt.Errorf("%q is empty", typed)
	}
	var err error
	name = os.Expand(name, func(variable string) string {
		value := os.Getenv(variable)
		if value == "" {
			err = fmt.Errorf("%q uses $%s, which is not set", typed, variable)
		}
		return value
	})
	if err != nil || (name != "~" && !strings.HasPrefix(name, "~/")) {
		return name, err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, name[1:]), err
}

func (c *Config) checkFloors(p *problems) {
	percent := func(key string, value float64) {
		if inRange := value >= 0 && value <= 100; !inRange {
			p.add(key, "must be from 0 to 100, not %v", value)
		}
	}
	t := c.Thresholds
	percent("thresholds.high", float64(t.High))
	percent("thresholds.low", float64(t.Low))
	if t.Low > t.High {
		p.add("thresholds.low", "%d is above thresholds.high, %d", t.Low, t.High)
	}
	if t.Break != nil {
		percent("thresholds.break", *t.Break)
	}
	if t.Reach != nil {
		percent("thresholds.reach", *t.Reach)
	}
	floors := map[string]float64{}
	for _, typed := range slices.Sorted(maps.Keys(c.Floors)) {
		key := fmt.Sprintf("floors.%q", typed)
		percent(key, c.Floors[typed])
		pattern, err := c.makeRelative(c.Root, typed)
		if err != nil {
			p.add(key, "%v", err)
			continue
		}
		if _, repeated := floors[pattern]; repeated {
			p.add(key, "is a second floor for %q; keep one", pattern)
		}
		floors[pattern] = c.Floors[typed]
	}
	c.Floors = floors
}

func (c *Config) checkSeams(p *problems) {
	names := map[string]bool{}
	for i := range c.Seams {
		seam, key := &c.Seams[i], formatItemKey("seam", i)
		if p.unusable[key] {
			continue
		}
		checkName(p, key+".name", seam.Name, names)
		file, err := c.makeRelative(c.Root, seam.File)
		if err != nil {
			p.add(key+".file", "%v", err)
		}
		seam.File = file
		seam.check(p, key)
	}
}

func (s *Seam) check(p *problems, key string) {
	if s.Declaration != "" && s.Markers != nil {
		p.add(key, "has both declaration and markers; keep one")
	}
	if s.Markers != nil && (len(s.Markers) != 2 || slices.Contains(s.Markers, "")) {
		p.add(key+".markers", `must be a start and an end, such as ["BEGIN x", "END x"]`)
	}
	if s.Tests != "" && len(s.Command) > 0 {
		p.add(key, "has both tests and command; keep one")
	}
	if _, err := regexp.Compile(s.Tests); err != nil {
		p.add(key+".tests", "%v", err)
	}
	checkCommand(p, key+".command", s.Command)
	if len(s.Mutations) == 0 {
		p.add(key+".mutation", "is empty; add a [[seam.mutation]]")
	}
	ids := map[string]bool{}
	for i, m := range s.Mutations {
		at := formatItemKey(key+".mutation", i)
		if p.unusable[at] {
			continue
		}
		checkName(p, at+".id", m.ID, ids)
		switch m.Find {
		case "":
			p.add(at+".find", "is empty")
		case m.Replace:
			p.add(at+".replace", "is the same as find, so it changes nothing")
		}
	}
}

func checkName(p *problems, key, name string, taken map[string]bool) {
	if strings.TrimSpace(name) == "" {
		p.add(key, "is empty")
	} else if taken[name] {
		p.add(key, "%q is used twice", name)
	}
	taken[name] = true
}
