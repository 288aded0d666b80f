# Mutation testing with thresh: a floor on the score, and a gate on merge requests.
# Save this file as .gitlab/mutation.yml, and add to .gitlab-ci.yml:
#
#   include:
#     - local: .gitlab/mutation.yml
#
# Add a nightly pipeline schedule. Set the floor in the CI/CD variable MUTATION_FLOOR, or as
# thresholds.break in mutation.toml.

variables:
  MODULE_DIR: . # the directory of go.mod and mutation.toml
  THRESH_SOURCE: https://github.com/thresh-go/thresh
  THRESH_REF: HEAD # pin a tag or a commit
  run_extended:
    value: "false"
    options: ["false", "true"]
    description: Run the mutation floor

.mutation:
  stage: test
  image: golang:1
  variables:
    # The Go version that go.mod names, or the oldest that builds thresh if that is newer.
    GOTOOLCHAIN: go1.25.0+auto
  # A newer push cancels the run that it supersedes.
  interruptible: true

.mutation-thresh:
  extends: .mutation
  before_script:
    - thresh_clone=$(mktemp -d)
    - git clone --quiet "$THRESH_SOURCE" "$thresh_clone"
    - git -C "$thresh_clone" checkout --quiet "$THRESH_REF"
    - cd "$MODULE_DIR"
    - GOTOOLCHAIN=$(go env GOVERSION)+auto go -C "$thresh_clone" install ./cmd/thresh
  cache:
    key: thresh-$CI_JOB_NAME_SLUG
    paths: [$MODULE_DIR/.thresh/]
    when: always
  artifacts:
    paths: [$MODULE_DIR/out/reports/mutation/]
    when: always

.mutation-floor-rules:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      interruptible: false
      variables:
        MUTATE_FLAGS: --mutate-all
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "web" && $run_extended == "true"
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_LABELS =~ /(^|,)run-mutation-tests(,|$)/

mutation-unit-tests:
  extends: [.mutation, .mutation-floor-rules]
  script:
    - go -C "$MODULE_DIR" test ./...

mutation-floor:
  extends: [.mutation-thresh, .mutation-floor-rules]
  needs: [mutation-unit-tests]
  when: always # whether the unit tests passed or not
  timeout: 75m
  script:
    - thresh mutate --max-time 65m $MUTATE_FLAGS
    - thresh floor
  artifacts:
    reports:
      codequality: $MODULE_DIR/out/reports/mutation/mutation-codequality.json

mutation-merge-request:
  extends: .mutation-thresh
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  timeout: 30m
  variables:
    GIT_DEPTH: "0" # survivors needs the merge base
  script:
    - thresh seams || seams=$?
    - thresh survivors
    - exit "${seams:-0}"
  artifacts:
    reports:
      codequality: $MODULE_DIR/out/reports/mutation/partial/mutation-codequality.json
