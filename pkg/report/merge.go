package report

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Part is one shard's report, with the name that the user knows it by.
type Part struct {
	Name   string
	Report *Report
}

func (p Part) shard() Shard { return p.Report.Run.Scope.Shard }

func (p Part) String() string {
	return fmt.Sprintf("shard %d/%d in %s", p.shard().Index, p.shard().Count, p.Name)
}

// Merge joins all the shards of one run, of which there is at least one, and uses their reports up.
// It refuses a shard that is missing, repeated or of another run.
func Merge(parts []Part) (*Report, error) {
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	parts = slices.SortedFunc(slices.Values(parts), func(a, b Part) int { return a.shard().Index - b.shard().Index })
	var stopped []string
	for _, part := range parts {
		if why := part.Report.Run.Stopped; why != "" {
			stopped = append(stopped, fmt.Sprintf("%s did not finish (%s)", part, why))
		}
	}
	whole := parts[0].Report
	for _, part := range parts[1:] {
		whole.mergeFrom(part.Report)
	}
	whole.Run.Scope.Shard = Shard{}
	whole.Run.Stopped = strings.Join(stopped, "; ")
	return whole, nil
}

func checkParts(parts []Part) error {
	first := parts[0]
	byIndex := map[int]Part{}
	for _, part := range parts {
		shard := part.shard()
		if shard.Index < 1 || shard.Index > shard.Count {
			return fmt.Errorf("the report in %s is not a shard's; merge takes the reports of mutate --shard", part.Name)
		}
		if difference := part.Report.differsFrom(first.Report); difference != "" {
			return fmt.Errorf("%s is foreign to %s: they differ in %s; run every shard on the same commit with the same options", part, first, difference)
		}
		if earlier, repeated := byIndex[shard.Index]; repeated {
			return fmt.Errorf("%s is repeated in %s; name each shard once", earlier, part.Name)
		}
		byIndex[shard.Index] = part
	}
	// A few names are enough to go on, whatever count a damaged report claims.
	const mostNamed = 20
	var missing []string
	for index := 1; index <= first.shard().Count && len(missing) < mostNamed; index++ {
		if _, ok := byIndex[index]; !ok {
			missing = append(missing, fmt.Sprintf("%d/%d", index, first.shard().Count))
		}
	}
	if missing != nil {
		return fmt.Errorf("missing shard %s; name the report folder of every shard", strings.Join(missing, ", "))
	}
	return nil
}

// differsFrom names the first thing that two shards of one run would share and these do not.
func (r *Report) differsFrom(other *Report) string {
	scope := r.Run.Scope
	scope.Shard.Index = other.Run.Scope.Shard.Index
	sameMutant := func(a, b *Mutant) bool { return a.ID == b.ID }
	sameFile := func(a, b *File) bool {
		return a.Source == b.Source && slices.EqualFunc(a.Mutants, b.Mutants, sameMutant)
	}
	switch {
	case scope.Shard != other.Run.Scope.Shard:
		return "the number of shards"
	case !reflect.DeepEqual(scope, other.Run.Scope):
		return "scope"
	case !maps.EqualFunc(r.Files, other.Files, sameFile):
		return "sources or mutants"
	case r.Run.Inputs != other.Run.Inputs || !maps.Equal(r.Run.Fingerprints, other.Run.Fingerprints):
		return "tests or settings"
	}
	return ""
}

func (r *Report) mergeFrom(other *Report) {
	for path, file := range r.Files {
		for i, m := range file.Mutants {
			if m.Status == Pending {
				file.Mutants[i] = other.Files[path].Mutants[i]
			}
		}
	}
	for path, file := range other.TestFiles {
		if r.TestFiles == nil {
			r.TestFiles = map[string]*TestFile{}
		}
		tests := slices.Concat(file.Tests, cmp.Or(r.TestFiles[path], &TestFile{}).Tests)
		slices.SortFunc(tests, func(a, b Test) int { return cmp.Compare(a.ID, b.ID) })
		r.TestFiles[path] = &TestFile{Tests: slices.Compact(tests)}
	}
	r.Run.SkippedTests = union(r.Run.SkippedTests, other.Run.SkippedTests)
	r.Run.FlakyTests = union(r.Run.FlakyTests, other.Run.FlakyTests)
	r.Run.ExcludedTestFiles = union(r.Run.ExcludedTestFiles, other.Run.ExcludedTestFiles)
	r.Run.Reused += other.Run.Reused

	// Shards run side by side, so wall times overlap while the workers' times add up.
	a, b := r.Run.Timing, other.Run.Timing
	r.Run.Timing = Timing{
		Load: max(a.Load, b.Load), Build: max(a.Build, b.Build), Trace: max(a.Trace, b.Trace), Total: max(a.Total, b.Total),
		Kills: a.Kills + b.Kills, Survivors: a.Survivors + b.Survivors, Hangs: a.Hangs + b.Hangs,
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
