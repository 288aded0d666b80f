version: "2"

run:
  build-tags:
    - mage

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Printing to a stream, and closing or removing what is no longer needed.
      - std-error-handling
    rules:
      # The probe is handed the user's *testing.T, and is no test helper.
      - path: pkg/internal/probe/(sub)?tests\.go
        linters: [thelper]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/thresh-go/thresh

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
