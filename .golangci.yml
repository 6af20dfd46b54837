version: "2"
run:
  tests: true
  build-tags: [thirdparty, agents, hostile]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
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
    # Data flows one way: rules, scan, inventory, reports, revoke, cmd. Each imports only what comes before it.
    # The compiler already keeps everyone out of another folder's "internal", which is all that cmd has.
    depguard:
      rules:
        rules:
          files: ["${base-path}/rules/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/scan, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/inventory, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/reports, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/revoke, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/extract, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/host, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/state, desc: comes later in the flow}
        scan:
          files: ["${base-path}/scan/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/inventory, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/reports, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/revoke, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/gateway, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/issuer, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/outbound, desc: a sweep makes no network call}
            - {pkg: github.com/keysweep/keysweep/internal/doppler$, desc: a sweep makes no network call}
        inventory:
          files: ["${base-path}/inventory/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/reports, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/revoke, desc: comes later in the flow}
        reports:
          files: ["${base-path}/reports/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/revoke, desc: comes later in the flow}
        shared:
          files: ["${base-path}/internal/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/reports, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/revoke, desc: comes later in the flow}
        shared-below-scan:
          files: ["${base-path}/internal/**", "!${base-path}/internal/gateway/**", "!${base-path}/internal/issuer/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/scan, desc: only gateway and issuer work on a key table}
            - {pkg: github.com/keysweep/keysweep/inventory, desc: only gateway and issuer work on a key table}
        shared-below-rules:
          files: ["${base-path}/internal/secret/**", "${base-path}/internal/text/**", "${base-path}/internal/limits/**", "${base-path}/internal/formats/**", "${base-path}/internal/host/**", "${base-path}/internal/state/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/rules, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/extract, desc: comes later in the flow}
            - {pkg: github.com/keysweep/keysweep/internal/declared, desc: comes later in the flow}
        product:
          files: ["$all", "!$test", "!${base-path}/examples/**", "!${base-path}/cmd/internal/bench/**", "!${base-path}/internal/testkit/**", "!${base-path}/internal/issuer/issuertest/**"]
          deny:
            - {pkg: github.com/keysweep/keysweep/internal/testkit, desc: only for tests}
            - {pkg: github.com/keysweep/keysweep/examples, desc: only for tests}
    errcheck:
      exclude-functions:
        # Files that are only read; those that are written check Close by hand.
        - (*os.File).Close
        - (io.Closer).Close
        - (*github.com/keysweep/keysweep/internal/host/hostfs.File).Close
    forbidigo:
      forbid:
        - pattern: ^rapid\.(Make)?Check$
          msg: use internal/testkit/property, which has the seed
    misspell:
      ignore-rules: [mosquitto]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
