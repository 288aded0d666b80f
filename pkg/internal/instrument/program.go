// Package instrument rewrites source so that one build holds every mutant behind a run-time switch.
//
// A function with mutants gets its body twice: a switched copy, which runs only while tracing or while one
// of its mutants is active, and then the original. All edits are insertions of bytes that keep line numbers.
package instrument

import (
	"fmt"
	"hash/fnv"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

// Program is a project with keys given to its mutants' switches. It is safe for concurrent use.
type Program struct {
	graph *load.Graph
	// getBuildPath says where a path of the checkout lies when it is compiled.
	getBuildPath   func(string) string
	keys           map[*mutant.Mutant]uint32
	sites          map[*load.File][]site
	packageNumbers map[*load.Package]uint32
	cellCounts     map[*load.Package]uint32
	// demoted holds the mutants whose switches did not compile.
	demoted sync.Map
}

// A site is a switch with its key. Mutants that share a switch share its site.
type site struct {
	mutant.Switch
	key     uint32
	mutants []*mutant.Mutant
}

// New numbers the switches of mutants. Keys depend on a package's own mutants alone, so that an edit
// elsewhere leaves its instrumented source, and so the build cache, as it was.
func New(graph *load.Graph, mutants []*mutant.Mutant, getBuildPath func(string) string) (*Program, error) {
	if len(graph.Own) > probe.MaxPackages {
		return nil, fmt.Errorf("the project has %d packages, and thresh handles %d; run it in each module", len(graph.Own), probe.MaxPackages)
	}
	p := &Program{
		graph: graph, getBuildPath: getBuildPath, keys: map[*mutant.Mutant]uint32{}, sites: map[*load.File][]site{},
		packageNumbers: numberPackages(graph.Own), cellCounts: map[*load.Package]uint32{},
	}
	type location struct {
		file *load.File
		mutant.Span
	}
	siteIndexes := map[location]int{}
	for _, m := range mutants {
		pkg := m.File.Package
		const maxWidth = probe.DropRight + 1
		if m.Rebuild || p.cellCounts[pkg]+maxWidth >= 1<<probe.SlotBits || slices.ContainsFunc(m.Switches, renamesClosure) {
			continue
		}
		key, width := p.packageNumbers[pkg]<<probe.SlotBits|(p.cellCounts[pkg]+1), uint32(1) // Key 0 means no mutant.
		if len(m.Switches) == 1 && (m.Switches[0].Form == mutant.Logic || m.Switches[0].Form == mutant.Compare) {
			s := m.Switches[0]
			if i, isShared := siteIndexes[location{s.File, s.Span}]; isShared {
				first := &p.sites[s.File][i]
				first.mutants, p.keys[m] = append(first.mutants, m), first.key+uint32(s.Slot)
				continue
			}
			siteIndexes[location{s.File, s.Span}], width = len(p.sites[s.File]), maxWidth
		}
		p.keys[m] = key
		for _, s := range m.Switches {
			p.keys[m] = key + uint32(s.Slot)
			p.sites[s.File] = append(p.sites[s.File], site{s, key, []*mutant.Mutant{m}})
		}
		p.cellCounts[pkg] += width
	}
	return p, nil
}

func numberPackages(packages []*load.Package) map[*load.Package]uint32 {
	numbers, isTaken := map[*load.Package]uint32{}, map[uint32]bool{}
	for _, pkg := range packages {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(pkg.ImportPath))
		number := hash.Sum32() % probe.MaxPackages
		for isTaken[number] {
			number = (number + 1) % probe.MaxPackages
		}
		isTaken[number], numbers[pkg] = true, number
	}
	return numbers
}

// GetKey returns the key that activates m, or 0 if m must be compiled in.
func (p *Program) GetKey(m *mutant.Mutant) uint32 {
	if p.IsDemoted(m) {
		return 0
	}
	return p.keys[m]
}

// GetAssignedKey is GetKey before any switch is demoted.
func (p *Program) GetAssignedKey(m *mutant.Mutant) uint32 { return p.keys[m] }

// GetCells returns a package's number, and how many cells a trace of it needs.
func (p *Program) GetCells(pkg *load.Package) (number, cellCount uint32) {
	if p.cellCounts[pkg] == 0 {
		return p.packageNumbers[pkg], 0
	}
	return p.packageNumbers[pkg], p.cellCounts[pkg] + 1
}

// ListFunctionKeys returns the keys of the declarations that hold m and its switches.
func ListFunctionKeys(m *mutant.Mutant) []uint16 {
	keys := []uint16{syntax.FindKey(m.File, m.Start)}
	for _, s := range m.Switches {
		keys = append(keys, syntax.FindKey(s.File, s.Start))
	}
	return slices.Compact(keys)
}

// IsDemoted reports whether the switch of m is left out because it does not compile.
func (p *Program) IsDemoted(m *mutant.Mutant) bool {
	_, isDemoted := p.demoted.Load(m)
	return isDemoted
}

// Demote leaves out the switch of m.
func (p *Program) Demote(m *mutant.Mutant) { p.demoted.Store(m, true) }

var errorLocation = regexp.MustCompile(`(?m)^\s*(.*?\.go):(\d+)(:\d+)?: `)

// DemoteFromErrors demotes the switches that start on a line that the compiler's output names or, failing that,
// all in a file that it names. It reports whether there were any.
func (p *Program) DemoteFromErrors(output string) bool {
	return p.demoteMatches(output, false) || p.demoteMatches(output, true)
}

func (p *Program) demoteMatches(output string, isWholeFile bool) (hasDemoted bool) {
	for _, match := range errorLocation.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[2])
		for file, sites := range p.sites {
			if file.Rel != path.Clean(filepath.ToSlash(match[1])) {
				continue
			}
			for _, s := range sites {
				if !p.IsDemoted(s.mutants[0]) && (isWholeFile || file.Token.Line(file.Token.Pos(s.Start)) == line) {
					hasDemoted = true
					for _, m := range s.mutants {
						p.Demote(m)
					}
				}
			}
		}
	}
	return hasDemoted
}
