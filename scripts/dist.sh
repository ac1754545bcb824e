#!/usr/bin/env bash
# Builds an archive for each OS/ARCH given, and packages for Linux, into DIST or dist/.
# `make dist` prepares bin/goplay and the agents first.
set -euo pipefail
cd "$(dirname "$0")/.."

VERSION=$(scripts/version.sh)
: "${VERSION:?outside a git checkout, set it and SOURCE_DATE_EPOCH}"
# Every time in an archive or a package is this one.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --no-show-signature --format=%ct)}
export VERSION SOURCE_DATE_EPOCH

read -ra formats <<<"${PACKAGES-deb rpm}"
package_version=$(scripts/package-version.sh "$VERSION" "$SOURCE_DATE_EPOCH")
mkdir -p "${DIST:=dist}"
out=$(cd "$DIST" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# archive NAME
archive() {
	tar --create --format=gnu --sort=name --owner=0 --group=0 --numeric-owner --directory "$work" "$1" |
		gzip --no-name >"$out/$1.tar.gz"
}

# package NAME ARCH FORMAT
package() {
	STAGE=$work/$1 ARCH=$2 PACKAGE_VERSION=$package_version MAINTAINER=${MAINTAINER:-goplay} \
		"${GO:-go}" -C packaging/tools tool nfpm package --config ../nfpm.yaml --packager "$3" --target "$out/$1.$3" >/dev/null
}

files=()
for platform in "$@"; do
	system=${platform%/*}
	arch=${platform#*/}
	name=goplay-$VERSION-$system-$arch

	GOOS=$system GOARCH=$arch scripts/link.sh "$work/$name/goplay"
	scripts/stage.sh "$work/$name"
	find "$work/$name" -exec touch --date "@$SOURCE_DATE_EPOCH" {} +

	archive "$name"
	files+=("$name.tar.gz")
	if [ "$system" = linux ]; then
		for format in "${formats[@]}"; do
			package "$name" "$arch" "$format"
			files+=("$name.$format")
		done
	fi
done

cd "$out"
sha256sum "${files[@]}" | tee SHA256SUMS
