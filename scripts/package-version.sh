#!/usr/bin/env bash
# Prints a version in the form that dpkg and rpm put in the right order: package-version.sh VERSION COMMIT_TIME
set -euo pipefail

version=${1#v}
if [[ ! $version =~ ^[0-9]+\. ]]; then
	# No tag has given it a dotted number, so it comes before every release, in the order of time.
	version=0-$2.$1
fi

# What git adds to a tag comes after that tag, and any other suffix is a pre-release, which a tilde puts before it.
sed -E -e 's/-([0-9]+)-(g[0-9a-f]+)/+\1.\2/' -e 's/-dirty$/+dirty/' -e 's/-/~/' -e 's/[-_]/./g' <<<"$version"
