version: "2"
run:
  tests: true
  build-tags: [thirdparty, hostile]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Files that are only read; those that are written check Close by hand.
        - (*os.File).Close
        - (io.Closer).Close
        - (*github.com/keysweep/keysweep/internal/host/hostfs.File).Close
    forbidigo:
      forbid:
        - pattern: ^rapid\.(Make)?Check$
          msg: use internal/property, which has the seed
    misspell:
      ignore-rules: [mosquitto]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
