#!/usr/bin/env bash
# Installs bin/goplay, its completions and its documents: install.sh PREFIX
set -euo pipefail
umask 022

project=$(dirname "$0")/..
prefix=$1
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# move FILE DESTINATION MODE makes the folders that are missing, and unlike `install -d` leaves the others' modes alone.
move() {
	mkdir -p "$(dirname "$prefix/$2")"
	install -m "$3" "$stage/$1" "$prefix/$2"
	rm "$stage/$1"
}

cp "$project/bin/goplay" "$stage"
"$project/scripts/stage.sh" "$stage"

move goplay bin/goplay 755
move completions/goplay.bash share/bash-completion/completions/goplay 644
move completions/_goplay share/zsh/site-functions/_goplay 644
move completions/goplay.fish share/fish/vendor_completions.d/goplay.fish 644
rmdir "$stage/completions"

# The rest is documents. Pages that this version has dropped must not stay.
documents=$prefix/share/doc/goplay
rm -rf "$documents"
mkdir -p "$documents"
cp -R "$stage"/* "$documents"
