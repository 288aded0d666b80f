package thresh

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/internal/terminal"
	"github.com/thresh-go/thresh/pkg/report"
)

// The scenarios validate each command's real output against these schemas.
func TestPublishedSchemasDescribeTheJSONTypes(t *testing.T) {
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[Status](): newEnumSchema(Killed, Survived, NoCoverage, Timeout, RuntimeError, Ignored, Pending),
		// The cause is empty under test_command, which gives no coverage.
		reflect.TypeFor[report.Cause](): newEnumSchema(report.NotCovered, report.MissingInput, report.MissingAssertion, ""),
	}}
	for command, document := range map[string]any{
		"mutate": runJSON{}, "floor": floorJSON{}, "scan": []Site{}, "show": showJSON{}, "try": TryResult{},
		"tests": TestMatrix{}, "seams": seamsJSON{}, "survivors": Outcome{}, "audit": auditJSON{}, "hotspots": hotspotsJSON{},
	} {
		schema, err := jsonschema.ForType(reflect.TypeOf(document), options)
		expect.NoError(t, err)
		applyOutputRules(schema)
		schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "The JSON output of thresh "+command
		text, err := json.MarshalIndent(schema, "", "  ")
		expect.NoError(t, err)
		golden.Check(t, "../../../docs/schemas/"+command+".json", string(text)+"\n")
	}
}

func newEnumSchema[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// applyOutputRules adds what Go's types do not say: an array is never null, and an object may gain keys.
func applyOutputRules(schema *jsonschema.Schema) {
	if slices.Contains(schema.Types, "array") {
		schema.Type, schema.Types = "array", nil
		applyOutputRules(schema.Items)
	}
	for _, property := range schema.Properties {
		schema.AdditionalProperties = nil
		applyOutputRules(property)
	}
}

func TestRunJSONListsEveryFindingWithoutTheSources(t *testing.T) {
	w := newWorkbench(t)
	s := w.newSession()
	s.Cwd = ""
	expect.NoError(t, s.printJSON(s.encodeRun(reporttest.NewSample(), terminal.SummaryOptions{PagePath: "index.html", ListTimeouts: true})))
	golden.Check(t, "mutate.json", w.stdout.String())
	expect.NotContains(t, w.stdout.String(), "package billing")
	expect.Equal(t, reporttest.HasWorkflowCommand(w.stdout.String()), false)
}
