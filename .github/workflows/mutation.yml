# Mutation testing with thresh: a floor on the score, and a gate on pull requests.
# Set the floor in the repository variable MUTATION_FLOOR, or as thresholds.break in mutation.toml.
name: mutation

on:
  schedule:
    - cron: "17 3 * * *"
  push:
    branches: ["**"] # only the default branch gets past the first job
  pull_request:
    types: [opened, synchronize, reopened, labeled]
  workflow_dispatch:
    inputs:
      run_extended:
        description: Run the mutation floor
        type: boolean
        default: true

permissions:
  contents: read

# A newer push cancels the run that it supersedes, but never the nightly one.
concurrency:
  group: mutation-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'push' || github.event_name == 'pull_request' }}

env:
  MODULE_DIR: . # the directory of go.mod and mutation.toml
  MUTATION_FLOOR: ${{ vars.MUTATION_FLOOR }}

jobs:
  unit-tests:
    # The floor runs whenever this job does.
    if: >-
      github.event_name == 'schedule' ||
      (github.event_name == 'push' && github.ref_name == github.event.repository.default_branch) ||
      (github.event_name == 'workflow_dispatch' && inputs.run_extended) ||
      (github.event_name == 'pull_request' && contains(github.event.pull_request.labels.*.name, 'run-mutation-tests'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ env.MODULE_DIR }}/go.mod
          cache-dependency-path: ${{ env.MODULE_DIR }}/go.*
      - name: Test
        working-directory: ${{ env.MODULE_DIR }}
        run: go test ./...

  floor:
    needs: unit-tests
    # Whether the unit tests passed or not.
    if: ${{ !cancelled() && needs.unit-tests.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          working-directory: ${{ env.MODULE_DIR }}
          job: floor
          config: .ci/nightly.toml # this repository only

  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # the gate needs the merge base
      - uses: ./
        with:
          working-directory: ${{ env.MODULE_DIR }}
          job: gate
