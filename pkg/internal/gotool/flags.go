package gotool

import (
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
)

// Flags are the arguments of go test, grouped by the program that consumes them.
type Flags struct {
	// Build goes to go list and go test -c.
	Build []string
	// Test goes to the test binary, and Own after it: the tests' own flags and arguments.
	Test, Own []string
	// Skip is the -skip pattern, which is kept apart because thresh adds to it.
	Skip string
	// Exec is the -exec program with its arguments.
	Exec []string
}

type flagKind struct {
	consumer flagConsumer
	hasValue bool
}

type flagConsumer int

const (
	userDefined flagConsumer = iota
	goBuild
	testBinary
	// discarded flags only shape go test's reports. Coverage would instrument the switches.
	discarded
	unsupported
)

func classifyFlag(name string) flagKind {
	for _, group := range []struct {
		kind  flagKind
		names string
	}{
		{flagKind{goBuild, false}, "race msan asan trimpath buildvcs modcacherw linkshared"},
		{flagKind{goBuild, true}, "tags ldflags gcflags asmflags gccgoflags buildmode compiler installsuffix mod modfile pgo pkgdir toolexec p"},
		{flagKind{testBinary, false}, "short v failfast fullpath benchmem"},
		{flagKind{testBinary, true}, "run skip count cpu parallel shuffle timeout bench benchtime exec"},
		{flagKind{discarded, false}, "a x work cover json artifacts"},
		{flagKind{discarded, true}, "vet covermode coverpkg coverprofile outputdir trace cpuprofile memprofile memprofilerate " +
			"blockprofile blockprofilerate mutexprofile mutexprofilefraction fuzztime fuzzminimizetime"},
		{flagKind{unsupported, false}, "c n"},
		{flagKind{unsupported, true}, "o C list fuzz overlay"},
	} {
		if slices.Contains(strings.Fields(group.names), name) {
			return group.kind
		}
	}
	return flagKind{}
}

// ParseFlags sorts GOFLAGS and then test_args, so that the latter wins as it does for go test.
func ParseFlags(goflags string, testArgs []string) (Flags, error) {
	var f Flags
	fields, err := splitQuoted("GOFLAGS", goflags)
	if err != nil {
		return f, err
	}
	for _, field := range fields {
		// Each field of GOFLAGS is a complete flag: the next field is never its value.
		if err := f.addArgs("GOFLAGS", []string{field}); err != nil {
			return f, err
		}
		f.Own = nil // go test ignores the flags of other go commands in GOFLAGS.
	}
	return f, f.addArgs("test_args", testArgs)
}

func (f *Flags) addArgs(origin string, args []string) (err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		name = strings.TrimPrefix(name, "test.")
		kind := classifyFlag(name)
		switch {
		case !strings.HasPrefix(arg, "-"):
			if len(f.Own) == 0 {
				return exitcode.NewUsageError("%s: %q is not a flag; name packages in tests_dir, and put the tests' own arguments after -args", origin, arg)
			}
			kind = flagKind{}
		case name == "args":
			f.Own = append(f.Own, args[i+1:]...)
			return nil
		case kind.consumer == unsupported:
			return exitcode.NewUsageError("%s: thresh cannot run tests with -%s; remove it", origin, name)
		case kind.hasValue && !hasValue:
			if i++; i == len(args) {
				return exitcode.NewUsageError("%s: -%s needs a value", origin, name)
			}
			value, hasValue = args[i], true
		}
		if !hasValue {
			value = "true"
		}
		switch {
		case kind.consumer == userDefined:
			f.Own = append(f.Own, arg)
		case kind.consumer == goBuild:
			f.Build = append(f.Build, "-"+name+"="+value)
		case name == "skip":
			f.Skip = value
		case name == "exec":
			if f.Exec, err = splitQuoted(origin+": -exec", value); err != nil {
				return err
			}
		case kind.consumer == testBinary:
			f.Test = append(f.Test, "-test."+name+"="+value)
		}
	}
	return nil
}

// Race reports whether tests are built with the race detector.
func (f Flags) Race() bool {
	isEnabled, _ := strconv.ParseBool(f.getBuildValue("race"))
	return isEnabled
}

// GetPackageParallelism returns the value of -p: how many packages go test may test at once. It is 0 without the flag.
func (f Flags) GetPackageParallelism() int {
	limit, _ := strconv.ParseInt(f.getBuildValue("p"), 0, 0) // go list reports a value that is not an integer.
	return int(limit)
}

// getBuildValue returns the last value of a build flag, or "".
func (f Flags) getBuildValue(name string) string {
	for _, flag := range slices.Backward(f.Build) {
		if value, found := strings.CutPrefix(flag, "-"+name+"="); found {
			return value
		}
	}
	return ""
}

// splitQuoted splits text as the go command does: at whitespace, with optional quotes around a whole field and no escapes.
func splitQuoted(origin, text string) ([]string, error) {
	const whitespace = " \t\r\n"
	var fields []string
	for text = strings.TrimLeft(text, whitespace); text != ""; text = strings.TrimLeft(text, whitespace) {
		if quote := text[:1]; quote == `"` || quote == "'" {
			field, rest, isTerminated := strings.Cut(text[1:], quote)
			if !isTerminated {
				return nil, exitcode.NewUsageError("%s: unterminated %s string in %s", origin, quote, text)
			}
			fields, text = append(fields, field), rest
		} else if end := strings.IndexAny(text, whitespace); end >= 0 {
			fields, text = append(fields, text[:end]), text[end:]
		} else {
			return append(fields, text), nil
		}
	}
	return fields, nil
}
