#!/usr/bin/env bash
# Releases the last commit twice under a tag of its own, compares the two, and runs testdata/release on the result.
set -euo pipefail
cd "$(dirname "$0")/.."

# The builds are of the tag, with the defaults, whatever this make was told.
unset VERSION SOURCE_DATE_EPOCH PLATFORMS PACKAGES AGENT_ARCHS MAINTAINER DIST DESTDIR MAKEFLAGS

work=$(mktemp -d)
echo "Building in $work, which is kept if the check fails."
origin=file://$work/origin
first=$work/first
second=$work/second/further/down

# release URL FOLDER leaves dist/ and an installation in FOLDER, and no checkout.
release() {
	git clone --quiet "$1" "$2/clone"
	make -C "$2/clone" install dist PREFIX="$2/installed" DIST="$2/dist"
	make -C "$2/clone" demo >"$2/demo.txt"
	rm -rf "$2/clone"
}

git clone --quiet --bare --no-tags "file://$PWD" "$work/origin"
# The cases expect this tag.
git -C "$work/origin" tag v1.2.3-rc.1

release "$origin" "$first"

# The second shares no compiled code with the first, and differs in all that tends to leak into a build.
(
	umask 077
	export GOCACHE=$work/cache TZ=Asia/Tokyo LC_ALL=C
	export -f release
	unshare --uts bash -euc "hostname elsewhere; release ${origin@Q} ${second@Q}"
)

diff --recursive --brief "$first/dist" "$second/dist"
diff --recursive --brief "$first/installed" "$second/installed"
echo 'The two builds are identical.'

GOPLAY=$first/installed/bin/goplay GOPLAY_TEST_RELEASE=$first \
	"${GO:-go}" test -count=1 -timeout 30m -tags e2e,release -v -run TestRelease ./internal/testkit/cases
rm -rf "$work"
