# docs/install.md says how to build and check a release.
# .ci/release builds a snapshot with a throwaway key, checks it, and sweeps a folder with the deb's binary.
version: 2
project_name: keysweep

env:
  - CGO_ENABLED=0

before:
  hooks:
    # With -trimpath they share their compiled packages with the builds.
    - go run -trimpath ./cmd/internal/manual -version {{ .Version }} -date {{ .CommitDate }} build
    - go run -trimpath ./cmd/internal/notices -o build/THIRD_PARTY_LICENSES ./cmd/keysweep linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

builds:
  - main: ./cmd/keysweep
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X github.com/keysweep/keysweep/cmd/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# Owners, modes and times are fixed here and below, so that a commit always gives the same bytes.
archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    builds_info: {owner: root, group: root, mode: 0755, mtime: "{{ .CommitDate }}"}
    files:
      - src: LICENSE
        info: &plain {owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}"}
      - {src: README.md, info: *plain}
      - {src: CHANGELOG.md, info: *plain}
      - {src: docs, dst: docs, info: *plain}
      - {src: build/THIRD_PARTY_LICENSES, strip_parent: true, info: *plain}
      - {src: build/man/*, dst: man, info: *plain}
      - {src: build/completions/*, dst: completions, info: *plain}

# The packages have no scripts and no timer: a sweep is scheduled once there is an inventory.
nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    maintainer: The keysweep authors
    license: MIT
    section: admin
    priority: optional
    description: |-
      Audit the machines of AI agents for credentials
      keysweep finds the credentials in files, logins and live processes, compares
      them with an inventory, removes those that should go, and keeps checking that
      none comes back. It shows fingerprints, never values.
    mtime: "{{ .CommitDate }}"
    rpm:
      buildhost: localhost
    contents:
      - {dst: /etc/keysweep, type: dir, file_info: {mode: 0755}}
      - src: build/man/*
        dst: /usr/share/man/man1/
        file_info: &packaged {mode: 0644, mtime: "{{ .CommitDate }}"}
      - {src: build/completions/keysweep, dst: /usr/share/bash-completion/completions/keysweep, file_info: *packaged}
      - {src: build/completions/keysweep.fish, dst: /usr/share/fish/vendor_completions.d/keysweep.fish, file_info: *packaged}

      - {packager: deb, src: build/completions/_keysweep, dst: /usr/share/zsh/vendor-completions/_keysweep, file_info: *packaged}
      - {packager: deb, src: LICENSE, dst: /usr/share/doc/keysweep/copyright, file_info: *packaged}
      - {packager: deb, src: build/THIRD_PARTY_LICENSES, dst: /usr/share/doc/keysweep/THIRD_PARTY_LICENSES, file_info: *packaged}

      - {packager: rpm, src: build/completions/_keysweep, dst: /usr/share/zsh/site-functions/_keysweep, file_info: *packaged}
      - {packager: rpm, type: dir, dst: /usr/share/licenses/keysweep, file_info: {mode: 0755}}
      - {packager: rpm, type: license, src: LICENSE, dst: /usr/share/licenses/keysweep/LICENSE, file_info: *packaged}
      - {packager: rpm, type: license, src: build/THIRD_PARTY_LICENSES, dst: /usr/share/licenses/keysweep/THIRD_PARTY_LICENSES, file_info: *packaged}

checksum:
  name_template: checksums.txt

signs:
  - artifacts: checksum
    cmd: ssh-keygen
    args: [-Y, sign, -n, keysweep-release, -f, "{{ .Env.KEYSWEEP_RELEASE_KEY }}", "${artifact}"]

snapshot:
  version_template: "{{ incpatch .Version }}-dev.{{ .CommitTimestamp }}.g{{ .ShortCommit }}"

# A release ends in dist/. Nothing is uploaded.
release:
  disable: true
changelog:
  disable: true
