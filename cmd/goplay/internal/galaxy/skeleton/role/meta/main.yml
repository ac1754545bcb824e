---
galaxy_info:
  author: unknown
  description: Say in one line what the role does.
  license: Name the licence by its SPDX identifier.
  min_ansible_version: "2.15"
  galaxy_tags: []

# Roles that run before this one.
dependencies: []
