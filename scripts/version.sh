#!/usr/bin/env bash
# Prints the version of this checkout: VERSION, or what git makes of the nearest tag. It is empty if neither knows.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-}
# Without the test, sources that were unpacked inside another repository would take its tag.
if [ -z "$version" ] && [ -e .git ]; then
	# By default a hash's length depends on the clone.
	version=$(git describe --tags --match 'v[0-9]*' --match '[0-9]*' --always --abbrev=12 --dirty)
fi

if [[ $version == *[!A-Za-z0-9._+-]* ]]; then
	echo "The version '$version' may hold only letters, digits and the signs . _ + - (set VERSION to another)." >&2
	exit 1
fi
echo "$version"
