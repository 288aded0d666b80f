package safetext

import "strings"

// maxWorkflowMessageRunes is the limit of GitHub's runner on one annotation's message.
const maxWorkflowMessageRunes = 4096

// IsGitHubActions reports whether thresh runs in a GitHub Actions job.
func IsGitHubActions(getenv func(string) string) bool { return getenv("GITHUB_ACTIONS") == "true" }

// FormatWorkflowCommand returns one line for GitHub's runner. message cannot end the line or start another command.
func FormatWorkflowCommand(name, properties, message string) string {
	return "::" + name + " " + properties + "::" + escapeWorkflowData(Truncate(Sanitize(message), maxWorkflowMessageRunes)) + "\n"
}

// EscapeWorkflowProperty escapes the value of one property of a workflow command.
func EscapeWorkflowProperty(value string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeWorkflowData(Sanitize(value)))
}

func escapeWorkflowData(text string) string {
	return strings.NewReplacer("%", "%25", "\n", "%0A").Replace(text)
}
