#!/usr/bin/env bash
# Builds goplay with the agents that are packed, for GOOS and GOARCH: link.sh OUTPUT
# Every target links here, so that one commit gives one binary.
set -euo pipefail

version=$("$(dirname "$0")/version.sh")

CGO_ENABLED=0 exec "${GO:-go}" build -trimpath -buildvcs=false -tags agents \
	-ldflags "-s -w -X goplay/cmd/goplay/internal/cli.version=$version" \
	-o "$1" goplay/cmd/goplay
