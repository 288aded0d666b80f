name: thresh
description: Mutation testing for Go. Gates a pull request's changed lines, or holds the whole project to a floor.

inputs:
  job:
    description: gate, floor, shard or merge. By default, gate for a pull request or a merge queue, and otherwise floor.
    default: ""
  working-directory:
    description: The directory of go.mod or go.work.
    default: .
  config:
    description: The config file, relative to working-directory. By default, mutation.toml.
    default: ""
  floor:
    description: The least score, from 0 to 100. By default, MUTATION_FLOOR, else thresholds.break.
    default: ""
  max-time:
    description: When mutate stops and reports the results so far. Keep it below the job's timeout.
    default: 65m
  shard:
    description: K/N, for the shard job.
    default: ""
  setup-go:
    description: Install the Go version that go.work or go.mod names. With false, the go on PATH is used.
    default: "true"
  comment:
    description: Also keep the gate's summary in one pull-request comment. Needs the permission pull-requests:write.
    default: "false"
  name:
    description: Prefixes the cache keys and artifact names, so that one workflow can test several modules.
    default: mutation

outputs:
  report-directory:
    description: The directory of the job's reports.
    value: ${{ steps.plan.outputs.report-directory }}

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_JOB: ${{ inputs.job }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_NAME: ${{ inputs.name }}
      run: exec bash "$GITHUB_ACTION_PATH/scripts/github-action.sh" plan

    - if: inputs.setup-go == 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ steps.plan.outputs.go-version-file }}
        cache-dependency-path: ${{ inputs.working-directory }}/go.*

    - id: install
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec bash "$GITHUB_ACTION_PATH/scripts/github-action.sh" install

    - uses: actions/cache/restore@v4
      with:
        path: ${{ steps.plan.outputs.cache-directory }}
        key: ${{ steps.plan.outputs.cache-prefix }}${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.plan.outputs.cache-prefix }}

    - if: steps.plan.outputs.job == 'merge'
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ runner.temp }}/thresh-shards

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        JOB: ${{ steps.plan.outputs.job }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FLOOR: ${{ inputs.floor }}
        INPUT_MAX_TIME: ${{ inputs.max-time }}
        INPUT_SHARD: ${{ inputs.shard }}
      run: exec bash "$GITHUB_ACTION_PATH/scripts/github-action.sh" "run_$JOB"

    - if: always() && steps.install.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.plan.outputs.cache-directory }}
        key: ${{ steps.plan.outputs.cache-prefix }}${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}

    - if: always() && steps.install.outcome == 'success'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.plan.outputs.artifact-name }}
        path: ${{ steps.plan.outputs.report-directory }}
        if-no-files-found: ignore
        overwrite: true

    - if: ${{ !cancelled() && inputs.comment == 'true' && steps.plan.outputs.job == 'gate' && github.event.pull_request }}
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT_DIRECTORY: ${{ steps.plan.outputs.report-directory }}
        INPUT_NAME: ${{ inputs.name }}
      # The token of a pull request from a fork cannot write.
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action.sh" post_comment || echo "::warning title=thresh::no comment was posted; the summary is on the job's page"
