package differential

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/differential/generate"
)

// batch is one test binary that holds many variants of a module, each as packages of its own. It saves the link
// that go test needs for each mutant, which is most of the cost.
//
// The test files of a variant become ordinary files. A driver package has one test for each of their tests, which calls
// it in the variant that the environment selects. Each run is a new process, and only that variant's init functions
// run in it. Every variant's variable initializers run, so they must have no effect outside their package.
type batch struct {
	scratchDir, binary string
	variants           []files
	// suites are the directories that have tests.
	suites []string
}

// batchTimeout can be short, because runGoTest repeats every result that differs from thresh's.
const batchTimeout = time.Second

const selectionSource = `package selection

import (
	"os"
	"strconv"
)

var Variant, _ = strconv.Atoi(os.Getenv("BATCH_VARIANT"))
var Suite = os.Getenv("BATCH_SUITE")
`

// buildBatch builds variants, which must all have the same test files.
func buildBatch(ctx context.Context, scratchDir string, variants []files) (*batch, error) {
	b := &batch{scratchDir: scratchDir, binary: filepath.Join(scratchDir, "batch.exe"), variants: variants}
	driver, err := b.renderDriver()
	if err != nil {
		return nil, err
	}
	module := files{"go.mod": variants[0]["go.mod"], "selection/selection.go": selectionSource, "driver_test.go": driver}
	for index, variant := range variants {
		for name, source := range variant {
			if path.Ext(name) == ".go" {
				module[getVariantDir(index, name, source)+"/"+strings.Replace(path.Base(name), "_test.go", "_tests.go", 1)] = relocateSource(index, name, source)
			}
		}
	}
	w, err := createWorkspace(scratchDir, module)
	if err != nil {
		return nil, err
	}
	if output, err := w.newCommand(ctx, ".", "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", b.binary).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the mutants in one binary: %w\n%s", err, output)
	}
	return b, nil
}

var (
	packagePattern = regexp.MustCompile(`(?m)^package \w+`)
	initPattern    = regexp.MustCompile(`(?m)^func init\(\) \{`)
)

// getVariantDir returns the directory of a file in the batch. An external test package needs one of its own.
func getVariantDir(index int, name, source string) string {
	dir := fmt.Sprintf("variant%d/%s", index, path.Dir(name))
	if strings.HasSuffix(packagePattern.FindString(source), "_test") {
		return dir + "/external"
	}
	return dir
}

// relocateSource points a file's imports at its own variant, and makes its init functions conditional.
func relocateSource(index int, name, source string) string {
	source = strings.ReplaceAll(source, generate.ModulePath, fmt.Sprintf("%s/variant%d", generate.ModulePath, index))
	if !initPattern.MatchString(source) {
		return source
	}
	condition := fmt.Sprintf("selection.Variant != %d", index)
	if strings.HasSuffix(name, "_test.go") {
		condition += fmt.Sprintf(" || selection.Suite != %q", path.Dir(name))
	}
	source = initPattern.ReplaceAllString(source, "$0 if "+condition+" { return };")
	return packagePattern.ReplaceAllString(source, `$0; import "`+generate.ModulePath+`/selection"`)
}

// renderDriver returns the driver's source, and sets b.suites. The file names must sort internal tests before external ones.
func (b *batch) renderDriver() (string, error) {
	var imports, tests, mains strings.Builder
	for fileIndex, name := range slices.Sorted(maps.Keys(b.variants[0])) {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		source, suite := b.variants[0][name], path.Dir(name)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments)
		if err != nil {
			return "", err
		}
		if !slices.Contains(b.suites, suite) {
			b.suites = append(b.suites, suite)
		}
		selectFunction := func(signature, function string) string {
			var elements []string
			for index := range b.variants {
				elements = append(elements, fmt.Sprintf("file%dvariant%d.%s", fileIndex, index, function))
			}
			return fmt.Sprintf("[]func(%s){%s}[selection.Variant]", signature, strings.Join(elements, ", "))
		}
		previousLength := tests.Len() + mains.Len()
		for _, declaration := range file.Decls {
			switch function, _ := declaration.(*ast.FuncDecl); {
			case function == nil:
			case function.Name.Name == "TestMain":
				fmt.Fprintf(&mains, "case %q: %s(m)\n", suite, selectFunction("*testing.M", "TestMain"))
			case strings.HasPrefix(function.Name.Name, "Test"):
				fmt.Fprintf(&tests, "func Test_%s_%d%s(t *testing.T) { %s(t) }\n", suite, fileIndex, function.Name, selectFunction("*testing.T", function.Name.Name))
			}
		}
		for _, example := range slices.SortedFunc(slices.Values(doc.Examples(file)), func(a, b *doc.Example) int { return a.Order - b.Order }) {
			fmt.Fprintf(&tests, "func Example_%s_%d%s() {\n%s()\n/* Output:\n%s*/\n}\n", suite, fileIndex, example.Name, selectFunction("", "Example"+example.Name), example.Output)
		}
		for index := range b.variants {
			alias := fmt.Sprintf("file%dvariant%d", fileIndex, index)
			if tests.Len()+mains.Len() == previousLength {
				alias = "_" // the file has only init functions
			}
			fmt.Fprintf(&imports, "%s %q\n", alias, path.Join(generate.ModulePath, getVariantDir(index, name, source)))
		}
	}
	return fmt.Sprintf("package driver\nimport (\n\"testing\"\n%q\n%s)\n%sfunc TestMain(m *testing.M) {\nswitch selection.Suite {\n%sdefault: m.Run()\n}\n}\n",
		generate.ModulePath+"/selection", &imports, &tests, &mains), nil
}

// runVariant runs every suite of one variant, each in a new process.
func (b *batch) runVariant(ctx context.Context, index int) (testResult, error) {
	w, err := createWorkspace(b.scratchDir, b.variants[index])
	if err != nil {
		return "", err
	}
	runContext, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	for _, suite := range b.suites {
		command := w.newCommand(runContext, suite, b.binary, "-test.run=_"+suite+"_")
		command.Env = append(command.Env, fmt.Sprint("BATCH_VARIANT=", index), "BATCH_SUITE="+suite)
		var exitError *exec.ExitError
		switch err := command.Run(); {
		case err == nil:
		case runContext.Err() != nil:
			return timedOut, ctx.Err()
		case errors.As(err, &exitError):
			return failed, nil
		default:
			return "", err
		}
	}
	return passed, nil
}
