package mirror

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Policy says how a checkout is mirrored.
type Policy struct {
	// Link lets a copy hold symlinks to real files. That is safe only where the kernel refuses writes through them.
	Link bool
	// Skip names what no copy holds.
	Skip func(path string) bool
	// Shared lists directories, such as the home directory, whose contents are not the project's to copy.
	Shared []string
	// Extra holds made-up files by slash-separated path in the copy. A nil text is a directory.
	Extra map[string][]byte
}

// weight is an amount of copying.
type weight struct {
	entries int
	bytes   int64
}

// subtractWeight takes w from the allowance, and reports whether there was enough.
func (allowance *weight) subtractWeight(w weight) bool {
	allowance.entries -= w.entries
	allowance.bytes -= w.bytes
	return allowance.entries >= 0 && allowance.bytes >= 0
}

// limits bound what is copied beyond the needs of a build.
type limits struct {
	// file is the size of the largest file.
	file int64
	// subtree bounds one directory that no test names, and project all of them together.
	subtree, project weight
	// fixtures bounds one directory that a test names.
	fixtures weight
	// sibling bounds one entry above the project, and above all of them together.
	sibling, above weight
	// crowd is the most entries in a directory above the project that are looked at.
	crowd int
	// git copies the repository even where a link would do.
	git bool
}

// Surveyor plans copies of one checkout.
type Surveyor struct {
	layout *Layout
	policy Policy
	// texts keeps the files as first read, so that an edit during a run reaches no copy.
	texts map[string][]byte
	held  int64
}

// NewSurveyor returns a Surveyor, which is not safe for concurrent use.
func NewSurveyor(layout *Layout, policy Policy) *Surveyor {
	return &Surveyor{layout: layout, policy: policy, texts: map[string][]byte{}}
}

// Lean plans a copy that takes a fraction of a second to make, whatever else lies in the checkout.
func (s *Surveyor) Lean() (*Plan, error) {
	return s.plan(limits{
		file:    8 << 20,
		subtree: weight{1000, 16 << 20}, project: weight{4000, 64 << 20},
		fixtures: weight{50_000, 256 << 20},
		sibling:  weight{100, 1 << 20}, above: weight{200, 2 << 20},
		crowd: 100,
	})
}

// Full plans a copy for tests that fail in a lean one. It stops short of what would fill a disk, once per worker.
func (s *Surveyor) Full() (*Plan, error) {
	most := weight{200_000, 1 << 30}
	return s.plan(limits{
		file:    most.bytes,
		subtree: most, project: weight{2 * most.entries, 2 * most.bytes},
		fixtures: most,
		sibling:  weight{2000, 32 << 20}, above: weight{10_000, 128 << 20},
		crowd: 5000,
		git:   true,
	})
}

// survey is the making of one plan.
type survey struct {
	*Surveyor
	limits limits
	// spine holds the root, what is needed, and the directories above those, each with the names that lead on.
	spine       map[string][]string
	resolvedTop string
	optional    []optional
	tests       [][]byte
	heavy       []string
}

// optional is an entry of a spine directory that no build needs.
type optional struct {
	parent *node
	path   string
	zone   zone
}

// zone says how much of a spine directory is mirrored.
type zone int

const (
	zoneProject zone = iota // all but what is heavy
	zoneAbove               // what is small
	zoneShared              // links only
	zoneFar                 // only the way to what is needed
)

func (s *Surveyor) plan(limits limits) (*Plan, error) {
	v := &survey{Surveyor: s, limits: limits, spine: map[string][]string{s.layout.base: nil}, resolvedTop: Resolve(s.layout.top)}
	v.mark(s.layout.root)
	for path := range s.layout.needed {
		v.mark(path)
	}
	checkout, err := v.newSpineNode(s.layout.base, false)
	if err != nil {
		return nil, err
	}
	v.chooseOptional()
	checkout.name = Checkout
	checkout.walk(s.hold)

	plan := &Plan{layout: s.layout, root: &node{mode: fs.ModeDir | 0o700, modTime: time.Now()}, Heavy: v.heavy}
	plan.root.put(checkout)
	for path, text := range s.policy.Extra {
		plan.root.add(path, text)
	}
	plan.numberNodes()
	return plan, nil
}

func (v *survey) mark(path string) {
	if _, marked := v.spine[path]; marked {
		return
	}
	v.spine[path] = nil
	parent := filepath.Dir(path)
	v.mark(parent)
	v.spine[parent] = append(v.spine[parent], filepath.Base(path))
}

// newSpineNode mirrors a path that builds use. It follows symlinks, so that an edit of the copy stays in the copy.
func (v *survey) newSpineNode(path string, inProject bool) (*node, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	n := newNode(path, info)
	if !info.IsDir() {
		v.hold(n)
		if n.name == "go.mod" || n.name == "go.work" {
			n.text = v.layout.localize(path, n.text)
		}
		if strings.HasSuffix(n.name, "_test.go") {
			v.tests = append(v.tests, n.text)
		}
		return n, nil
	}
	inProject = inProject || path == v.layout.top || v.layout.needed[path]
	zone, entries := v.list(path, inProject)
	names := v.spine[path]
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		if _, onSpine := v.spine[child]; onSpine || v.policy.Skip(v.layout.getSpelledPath(child)) {
			continue
		}
		if v.layout.needed[path] && !entry.IsDir() && isBuildInput(entry.Name()) {
			names = append(names, entry.Name())
		} else {
			v.optional = append(v.optional, optional{n, child, zone})
		}
	}
	for _, name := range names {
		child, err := v.newSpineNode(filepath.Join(path, name), inProject)
		if os.IsNotExist(err) {
			continue // Such as a go.sum that the module does without, or an editor's dangling lock link.
		} else if err != nil {
			return nil, err
		}
		n.put(child)
	}
	return n, nil
}

// list returns the entries of a spine directory that may be mirrored.
func (v *survey) list(path string, inProject bool) (zone, []fs.DirEntry) {
	if inProject {
		entries, _ := os.ReadDir(path) // What cannot be listed here, tests cannot list either.
		return zoneProject, entries
	}
	near := v.layout.top
	for range levelsAbove {
		near = filepath.Dir(near)
	}
	if !Within(near, path) || !Within(path, v.layout.top) {
		return zoneFar, nil
	}
	entries, complete := readAtMost(path, v.limits.crowd)
	switch {
	case !complete:
		return zoneFar, nil
	case path == filepath.Dir(path) || slices.Contains(v.policy.Shared, Resolve(path)):
		return zoneShared, slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	}
	return zoneAbove, entries
}

func isBuildInput(name string) bool {
	return slices.Contains([]string{".go", ".s", ".S", ".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".syso", ".a"}, filepath.Ext(name))
}

// chooseOptional spends the allowances on what lies nearest to the root first.
func (v *survey) chooseOptional() {
	distance := func(path string) (steps int) {
		for dir := v.layout.root; !Within(dir, path); dir = filepath.Dir(dir) {
			steps++
		}
		return steps
	}
	slices.SortFunc(v.optional, func(a, b optional) int {
		return cmp.Or(cmp.Compare(distance(a.path), distance(b.path)), strings.Compare(a.path, b.path))
	})
	for _, o := range v.optional {
		n, fits := v.choose(o)
		if !fits {
			n = v.link(o.path, o.path)
			if o.zone == zoneProject {
				v.heavy = append(v.heavy, o.path)
			}
		}
		if n != nil {
			o.parent.put(n)
		}
	}
}

func (v *survey) choose(o optional) (n *node, fits bool) {
	info, err := os.Lstat(o.path)
	switch {
	case err != nil:
		return nil, true
	case o.zone == zoneShared:
		return nil, false
	case o.zone == zoneAbove && info.IsDir() && strings.HasPrefix(info.Name(), "."):
		return nil, false // Some tool's state, and no fixture.
	case o.zone == zoneAbove:
		n, fits = v.scanWithinLimit(o.path, v.limits.sibling, &v.limits.above)
	case info.Mode().IsRegular() && info.Size() <= smallFile && v.layout.needed[filepath.Dir(o.path)]:
		return newNode(o.path, info), true
	default:
		n, fits = v.scanWithinLimit(o.path, v.limits.subtree, &v.limits.project)
	}
	// A walk does not enter a link, and a test that finds no fixtures may well pass. So those are copied.
	if !fits && v.isNamedByTests(info.Name()) {
		allowance := v.limits.fixtures
		return v.scanSubtree(o.path, &allowance)
	}
	return n, fits
}

// smallFile is the size up to which a file in a package's directory is copied whatever the allowance.
const smallFile = 256 << 10

// scanWithinLimit mirrors path if it is no heavier than most and than what is left in the pool.
func (v *survey) scanWithinLimit(path string, most weight, pool *weight) (*node, bool) {
	start := weight{min(most.entries, pool.entries), min(most.bytes, pool.bytes)}
	left := start
	n, fits := v.scanSubtree(path, &left)
	if fits {
		pool.subtractWeight(weight{start.entries - left.entries, start.bytes - left.bytes})
	}
	return n, fits
}

// isNamedByTests reports whether some test spells name as a whole string, or as the start of a relative path.
func (v *survey) isNamedByTests(name string) bool {
	if name == "testdata" {
		return true
	}
	for _, spelling := range []string{`"` + name + `"`, `"` + name + `/`, `./` + name + `"`, `./` + name + `/`} {
		if slices.ContainsFunc(v.tests, func(text []byte) bool { return bytes.Contains(text, []byte(spelling)) }) {
			return true
		}
	}
	return false
}

// heldBytes bounds the file contents kept in memory. Files past it are read again for each copy.
const heldBytes = 128 << 20

func (s *Surveyor) hold(n *node) {
	if !n.mode.IsRegular() || n.text != nil {
		return
	}
	if n.text = s.texts[n.source]; n.text != nil || n.size > heldBytes/16 || s.held+n.size > heldBytes {
		return
	}
	text, _ := os.ReadFile(n.source) // An unreadable file stays unreadable: it is copied empty, with its mode.
	n.text = append([]byte{}, text...)
	s.texts[n.source] = n.text
	s.held += n.size
}
