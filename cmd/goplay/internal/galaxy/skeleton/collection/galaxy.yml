---
# Building needs these five.
namespace: @namespace@
name: @name@
version: 1.0.0
readme: README.md
authors:
  - unknown

description: Say in one line what the collection is for.
# SPDX identifiers, or else the name of a file as license_file.
license: []
tags: []
# Other collections, each with a range of versions.
dependencies: {}
# Patterns for the files to leave out of the archive.
build_ignore: []
