// Package scripts holds the CI job templates that init writes. Each has the line "MODULE_DIR: .",
// which names the module's directory within its repository.
package scripts

import _ "embed" // for the templates

var (
	// GitHubWorkflow belongs in .github/workflows/mutation.yml.
	//
	//go:embed github-mutation.yml
	GitHubWorkflow string

	// GitLabJobs belongs in .gitlab/mutation.yml, which .gitlab-ci.yml must include.
	//
	//go:embed gitlab-mutation.yml
	GitLabJobs string
)
