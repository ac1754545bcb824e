#!/bin/sh
# Installs the packages $3… over the root $2, and leaves the difference in $1/root. It runs in its own mount namespace.
set -eu
layer=$1 base=$2
shift 2

mkdir "$layer/root" "$layer/work" "$layer/merged"
mount -t overlay overlay -o "lowerdir=$base,upperdir=$layer/root,workdir=$layer/work" "$layer/merged"
cd "$layer/merged"
mount -t proc proc proc
mount -t tmpfs tmpfs tmp
mount --rbind /dev dev
touch etc/hosts
mount --bind /etc/hosts etc/hosts
mount --bind /etc/resolv.conf etc/resolv.conf
mkdir -p tmp/lists/partial tmp/cache/archives/partial
apt-config dump | grep -i '^Acquire::.*Proxy' >tmp/proxy.conf || true
printf '#!/bin/sh\nexit 101\n' >usr/sbin/policy-rc.d
chmod +x usr/sbin/policy-rc.d

apt="apt-get -qq -c /tmp/proxy.conf -o Dir::Etc::SourceList=/etc/apt/mirror.list -o Dir::State::Lists=/tmp/lists -o Dir::Cache=/tmp/cache"
export DEBIAN_FRONTEND=noninteractive
chroot . $apt -o Acquire::Languages=none update
chroot . $apt --no-install-recommends install "$@"
rm usr/sbin/policy-rc.d
