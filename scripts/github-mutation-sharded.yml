# Mutation testing with thresh: a floor on the score, and a gate on pull requests.
# The floor's work is split over several machines.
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
  MODULE_DIR: . # the folder of go.mod and mutation.toml
  THRESH_SOURCE: https://github.com/thresh-go/thresh
  THRESH_REF: HEAD # pin a tag or a commit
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

  shard:
    needs: unit-tests
    # Whether the unit tests passed or not.
    if: ${{ !cancelled() && needs.unit-tests.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ env.MODULE_DIR }}/go.mod
          cache-dependency-path: ${{ env.MODULE_DIR }}/go.*
      - name: Install thresh
        run: |
          git clone --quiet "$THRESH_SOURCE" "$RUNNER_TEMP/thresh"
          git -C "$RUNNER_TEMP/thresh" checkout --quiet "$THRESH_REF"
          GOTOOLCHAIN=auto go -C "$RUNNER_TEMP/thresh" install ./cmd/thresh
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.MODULE_DIR }}/.thresh
          key: thresh-shard-${{ matrix.shard }}-of-${{ strategy.job-total }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: thresh-shard-${{ matrix.shard }}-of-${{ strategy.job-total }}-
      - name: Mutate
        # exec lets a cancellation reach thresh. The nightly run sets stored verdicts aside.
        working-directory: ${{ env.MODULE_DIR }}
        run: exec thresh mutate --shard ${{ matrix.shard }}/${{ strategy.job-total }} --max-time 65m ${{ github.event_name == 'schedule' && '--mutate-all' || '' }}
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.MODULE_DIR }}/.thresh
          key: thresh-shard-${{ matrix.shard }}-of-${{ strategy.job-total }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: mutation-shard-${{ matrix.shard }}
          path: ${{ env.MODULE_DIR }}/out/reports/mutation
          if-no-files-found: ignore
          overwrite: true

  floor:
    needs: shard
    # merge names a shard that failed or is missing.
    if: ${{ !cancelled() && needs.shard.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ env.MODULE_DIR }}/go.mod
          cache-dependency-path: ${{ env.MODULE_DIR }}/go.*
      - name: Install thresh
        run: |
          git clone --quiet "$THRESH_SOURCE" "$RUNNER_TEMP/thresh"
          git -C "$RUNNER_TEMP/thresh" checkout --quiet "$THRESH_REF"
          GOTOOLCHAIN=auto go -C "$RUNNER_TEMP/thresh" install ./cmd/thresh
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.MODULE_DIR }}/.thresh
          key: thresh-merge-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: thresh-merge-
      - uses: actions/download-artifact@v4
        with:
          pattern: mutation-shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge
        working-directory: ${{ env.MODULE_DIR }}
        run: thresh merge "$RUNNER_TEMP"/shards/*
      - name: Floor
        working-directory: ${{ env.MODULE_DIR }}
        run: thresh floor
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.MODULE_DIR }}/.thresh
          key: thresh-merge-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: mutation-report
          path: ${{ env.MODULE_DIR }}/out/reports/mutation
          if-no-files-found: ignore
          overwrite: true

  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # survivors needs the merge base
      - uses: actions/setup-go@v6
        with:
          go-version-file: ${{ env.MODULE_DIR }}/go.mod
          cache-dependency-path: ${{ env.MODULE_DIR }}/go.*
      - name: Install thresh
        run: |
          git clone --quiet "$THRESH_SOURCE" "$RUNNER_TEMP/thresh"
          git -C "$RUNNER_TEMP/thresh" checkout --quiet "$THRESH_REF"
          GOTOOLCHAIN=auto go -C "$RUNNER_TEMP/thresh" install ./cmd/thresh
      - name: Seams
        working-directory: ${{ env.MODULE_DIR }}
        run: exec thresh seams
      - name: Survivors on changed lines
        if: ${{ !cancelled() }}
        working-directory: ${{ env.MODULE_DIR }}
        run: exec thresh survivors
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: mutation-pull-request
          path: ${{ env.MODULE_DIR }}/out/reports/mutation/partial
          if-no-files-found: ignore
          overwrite: true
