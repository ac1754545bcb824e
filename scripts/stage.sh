#!/usr/bin/env bash
# Adds all that ships with it to the goplay in FOLDER: stage.sh FOLDER
# That one may be for another platform, so bin/goplay writes the completions.
set -euo pipefail
stage=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

mkdir "$stage/completions" "$stage/playbooks"
bin/goplay completion bash >"$stage/completions/goplay.bash"
bin/goplay completion zsh >"$stage/completions/_goplay"
bin/goplay completion fish >"$stage/completions/goplay.fish"

cp -R README.md CHANGELOG.md docs "$stage"
cp -R playbooks/demo "$stage/playbooks"
"${GO:-go}" run -tags agents ./packaging/notices "$stage/goplay" >"$stage/THIRD-PARTY-NOTICES.txt"

# The builder's umask must not show.
chmod -R u=rwX,go=rX "$stage"
