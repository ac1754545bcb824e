version: "2"

run:
  build-tags: [python, e2e]

linters:
  default: standard
  enable: [errorlint]
  settings:
    staticcheck:
      # ST1005 wants lower-case errors, but playbooks match on Ansible's wording.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
