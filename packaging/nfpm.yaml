# The .deb and the .rpm. scripts/dist.sh sets the variables; STAGE is what scripts/stage.sh has filled.
name: goplay
version: ${PACKAGE_VERSION}
version_schema: none
release: "1"
arch: ${ARCH}
maintainer: ${MAINTAINER}
section: admin
priority: optional
description: |
  Runs Ansible playbooks from one static binary
  goplay reads the same playbooks, roles, inventories, vaults and settings as
  ansible-playbook. Its hosts need SSH and no Python.

rpm:
  # Otherwise it is the builder's name.
  buildhost: localhost

contents:
  - src: ${STAGE}/goplay
    dst: /usr/bin/goplay
    expand: true

  - src: ${STAGE}/completions/goplay.bash
    dst: /usr/share/bash-completion/completions/goplay
    expand: true
  - src: ${STAGE}/completions/goplay.fish
    dst: /usr/share/fish/vendor_completions.d/goplay.fish
    expand: true
  - src: ${STAGE}/completions/_goplay
    dst: /usr/share/zsh/vendor-completions/_goplay
    packager: deb
    expand: true
  - src: ${STAGE}/completions/_goplay
    dst: /usr/share/zsh/site-functions/_goplay
    packager: rpm
    expand: true

  # rpm removes only the folders that a package lists.
  - dst: /usr/share/doc/goplay
    type: dir
  - src: ${STAGE}/README.md
    dst: /usr/share/doc/goplay/README.md
    expand: true
  - src: ${STAGE}/CHANGELOG.md
    dst: /usr/share/doc/goplay/CHANGELOG.md
    expand: true
  - src: ${STAGE}/docs
    dst: /usr/share/doc/goplay/docs
    type: tree
    expand: true
  - src: ${STAGE}/playbooks
    dst: /usr/share/doc/goplay/playbooks
    type: tree
    expand: true

  # These are the places that a system without documents keeps.
  - src: ${STAGE}/THIRD-PARTY-NOTICES.txt
    dst: /usr/share/doc/goplay/copyright
    packager: deb
    expand: true
  - dst: /usr/share/licenses/goplay
    type: dir
    packager: rpm
  - src: ${STAGE}/THIRD-PARTY-NOTICES.txt
    dst: /usr/share/licenses/goplay/THIRD-PARTY-NOTICES.txt
    type: license
    packager: rpm
    expand: true
