package scripts

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/internal/expect"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(text)
}

func TestThisRepositoryRunsTheGitHubTemplateWithItsOwnAction(t *testing.T) {
	// A line that ends with this comment is the repository's own setting.
	actual := regexp.MustCompile(`(?m)^.* # this repository only\n`).ReplaceAllString(readFile(t, "../.github/workflows/mutation.yml"), "")
	expected := strings.ReplaceAll(GitHubWorkflow, "thresh-go/thresh@main # pin a tag or a commit", "./")
	if actual != expected {
		t.Error(udiff.Unified("template", "workflow", expected, actual))
	}
}

func TestTemplatesSetTheLeastGoVersionThatBuildsThresh(t *testing.T) {
	version := regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(readFile(t, "../go.mod"))[1]
	for _, template := range []string{GitLabJobs, readFile(t, "kubernetes-mutation.yml")} {
		expect.Contains(t, template, "GOTOOLCHAIN: go"+version+"+auto")
		expect.NotContains(t, template, "golang:1.")
	}
}

func TestTheManualListsEveryInputOfTheAction(t *testing.T) {
	inputs, _, _ := strings.Cut(readFile(t, "../action.yml"), "\noutputs:")
	manual := readFile(t, "../docs/ci.md")
	for _, input := range regexp.MustCompile(`(?m)^  ([a-z-]+):$`).FindAllStringSubmatch(inputs, -1) {
		expect.Contains(t, manual, "\n| `"+input[1]+"` |")
	}
}
