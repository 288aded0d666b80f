package generate

import (
	"cmp"
	"fmt"
	"go/format"
	"path"
	"regexp"
	"slices"
	"strings"
)

// RenderFiles returns the text of the module's files, by slash-separated path.
func (m *Module) RenderFiles() (map[string]string, error) {
	// Files are initialized in the order of their names, and the helpers must be first.
	bodies := map[string]string{"core/helpers.go": commonDeclarations + "\n\n"}
	for _, s := range m.stores {
		bodies["core/helpers.go"] += s.declarations + "\n\n"
	}
	for _, s := range m.scenarios {
		bodies["core/helpers.go"] += s.declarations.String()
		bodies[s.packageName+"/logic.go"] += s.source.String()
	}
	m.renderTests(corePackage, bodies)
	m.renderTests(clientPackage, bodies)

	files := map[string]string{"go.mod": "module " + ModulePath + "\n\ngo 1.24\n", "mutation.toml": m.renderConfig()}
	for name, body := range bodies {
		packageName := path.Dir(name)
		if path.Base(name) == externalTestFile {
			packageName += "_test"
		}
		source, err := renderFile(packageName, body)
		if err != nil {
			return nil, fmt.Errorf("generated file %s: %w", name, err)
		}
		files[name] = source
	}
	return files, nil
}

const (
	internalTestFile = "logic_test.go"
	externalTestFile = "public_test.go"
)

// renderTests runs the test process of one package on the model, and adds its code to bodies.
func (m *Module) renderTests(packageName string, bodies map[string]string) {
	values := state{}
	testCounts := map[string]int{}
	var setUp, teardown string
	for _, t := range m.tests {
		// The init function of the core runs in both processes.
		if t.packageName != packageName && t.phase != packageInit {
			continue
		}
		w := &bodyWriter{state: values, phase: t.phase}
		t.write(w)
		code := w.code.String()

		file := path.Join(packageName, internalTestFile)
		if t.phase == externalTest || t.phase == externalExample {
			file = path.Join(packageName, externalTestFile)
		}
		getNumber := func(nameScope string) int {
			if m.hasDuplicateNames {
				nameScope += file
			}
			testCounts[nameScope]++
			return testCounts[nameScope]
		}

		switch t.phase {
		case packageInit:
			if packageName == corePackage {
				bodies["core/logic.go"] += "func init() {\n" + code + "}\n\n"
			}
		case testInit:
			bodies[file] += "func init() {\n" + code + "}\n\n"
		case beforeTests:
			setUp += code
		case internalTest, externalTest:
			bodies[file] += fmt.Sprintf("func Test%d(t *testing.T) {\n%s}\n\n", getNumber("Test"), code)
		case parallelTest:
			// It is first in the file and resumes last, so source order differs from execution order.
			bodies[file] = fmt.Sprintf("func Test%d(t *testing.T) {\nt.Parallel()\n%s}\n\n", getNumber("Test"), code) + bodies[file]
		case internalExample, externalExample:
			bodies[file] += fmt.Sprintf("func Example_case%d() {\n%s// Output:\n%s}\n\n", getNumber("Example"), code, &w.output)
		case afterTests:
			teardown += code
		}
	}
	if cmp.Or(setUp, teardown) != "" {
		bodies[path.Join(packageName, internalTestFile)] += "func TestMain(m *testing.M) {\n" + setUp + "code := m.Run()\n" + teardown + "os.Exit(code)\n}\n"
	}
}

var qualifierPattern = regexp.MustCompile(`\b([a-z]+)\.[A-Z]`)

// renderFile adds the package clause and the imports that body uses.
func renderFile(packageName, body string) (string, error) {
	if strings.Contains(body, aliasVariable) {
		body = aliasDeclaration + body
	}
	body = strings.ReplaceAll(body, packageName+".", "")
	var qualifiers []string
	for _, match := range qualifierPattern.FindAllStringSubmatch(body, -1) {
		qualifiers = append(qualifiers, match[1])
	}
	header := "package " + packageName + "\n\n"
	for _, importPath := range []string{
		"context", "flag", "fmt", "io", "log", "net/http", "net/url", "os", "path/filepath", "reflect", "runtime", "strconv",
		"strings", "sync", "sync/atomic", "testing", "time", path.Join(ModulePath, clientPackage), path.Join(ModulePath, corePackage),
	} {
		if slices.Contains(qualifiers, path.Base(importPath)) {
			header += fmt.Sprintf("import %q\n", importPath)
		}
	}
	source, err := format.Source([]byte(header + "\n" + body))
	return string(source), err
}
