# Installs the tools of .ci/run, unless they are there.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/goplay-ci
newest=$tools-collections
reference=$tools-reference

install_debian() {
	local packages=(
		acl chromium curl gcc git gpg iproute2 libc6-dev make mmdebstrap openssh-client openssl perl python3 rsync sshpass tmux
		util-linux xz-utils
	)
	dpkg --status "${packages[@]}" >/dev/null 2>&1 && return
	# One unreachable source of somebody else's must not stop the rest.
	apt-get -qq update || true
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${packages[@]}" >/dev/null
}

# create_environment PREFIX ARGUMENT…
create_environment() {
	local prefix=$1
	shift
	[ "$(cat "$prefix/installed" 2>/dev/null)" = "$*" ] && return
	micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" && echo "$*" >"$prefix/installed"
}

# Hosts see this one read-only, so its Python must be compiled ahead.
install_tools() {
	create_environment "$tools" golangci-lint ruff mypy python=3.12 ansible-core=2.17 molecule kubernetes-server kubernetes-helm=3 etcd
}

filter_libraries=(jmespath netaddr passlib bcrypt)

# The newest Ansible, with its collections and what they need to reach a device and a cache.
# Compiling every collection ahead would take longer than the tests that use a few.
install_newest() {
	create_environment "$newest" --no-pyc ansible=13 paramiko redis-py redis-server "${filter_libraries[@]}"
}

# The release that the cases were recorded from. conda-forge has no collections for it, so it borrows the newest.
install_reference() {
	create_environment "$reference" --no-pyc python=3.12 ansible-core=2.17 "${filter_libraries[@]}" &&
		ln -sf "$newest"/lib/python3.??/site-packages/ansible_collections "$reference/lib/python3.12/site-packages/"
}

install_conda() { install_tools && install_newest && install_reference; }
