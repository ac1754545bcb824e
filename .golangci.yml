version: "2"

run:
  build-tags: [python, e2e, conform, bench, release]

linters:
  default: standard
  enable: [errorlint, nolintlint]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ST1005 wants lower-case errors, but playbooks match on Ansible's wording.
      # QF1008 would drop the names of embedded structs, which say where a field comes from.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
