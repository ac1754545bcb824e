#!/usr/bin/env bash
# Builds an archive for each OS/ARCH given, into dist/. `make dist` prepares bin/goplay and the agents first.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty)}
out=${DIST:-dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"

archives=()
for platform in "$@"; do
	name=goplay-$version-${platform/\//-}
	mkdir -p "$stage/$name/completions"
	GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=0 "${GO:-go}" build -tags agents \
		-ldflags "-s -w -X goplay/cmd/goplay/internal/cli.version=$version" -o "$stage/$name/goplay" ./cmd/goplay
	bin/goplay completion bash >"$stage/$name/completions/goplay.bash"
	bin/goplay completion zsh >"$stage/$name/completions/_goplay"
	bin/goplay completion fish >"$stage/$name/completions/goplay.fish"
	cp -R README.md CHANGELOG.md docs "$stage/$name"
	tar -czf "$out/$name.tar.gz" --owner=0 --group=0 -C "$stage" "$name"
	archives+=("$name.tar.gz")
done

cd "$out"
shasum --algorithm 256 "${archives[@]}" | tee SHA256SUMS
