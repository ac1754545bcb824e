#!/bin/sh
# Builds the hosts' root in $1/root, and the controller's key in $1/key.
set -eu
root=$1/root

mmdebstrap --quiet --variant=apt --mode=root \
	--dpkgopt=force-unsafe-io \
	--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
	--dpkgopt='path-include=/usr/share/man/man[1-9]' --dpkgopt='path-exclude=/usr/share/locale/*' \
	--include='acl apt-utils ca-certificates cron dbus iproute2 openssh-client openssh-server procps' \
	--include='python3 python3-apt python3-debian python3-packaging rsync sudo systemd systemd-sysv tzdata' \
	--customize-hook='mkdir -p "$1/srv/apt" && chroot "$1" sh -c "cd /srv/apt && apt-get -qq -o APT::Sandbox::User=root download ed hello tree"' \
	bookworm "$root"

ssh-keygen -q -t ed25519 -N '' -C test -f "$1/key"
cp "$1/key.pub" "$root/tmp/key.pub"

chroot "$root" sh -eu <<'INSIDE'
useradd -m -s /bin/bash admin
useradd -m -s /bin/bash pwuser
useradd -m -s /bin/bash app
echo pwuser:test-password | chpasswd
printf 'admin ALL=(ALL:ALL) NOPASSWD: ALL\npwuser ALL=(ALL:ALL) ALL\n' >/etc/sudoers.d/tests
chmod 440 /etc/sudoers.d/tests
for user in root admin pwuser app; do
	home=$(getent passwd $user | cut -d: -f6)
	install -d -m 700 -o $user -g $user "$home/.ssh"
	install -m 600 -o $user -g $user /tmp/key.pub "$home/.ssh/authorized_keys"
done
rm /tmp/key.pub

# Hosts see only the local repository. Layers are installed from the mirror.
mv /etc/apt/sources.list /etc/apt/mirror.list
(cd /srv/apt && apt-ftparchive packages . >Packages && apt-ftparchive release . >/tmp/Release && mv /tmp/Release .)
echo 'deb [trusted=yes] file:/srv/apt ./' >/etc/apt/sources.list
apt-get -qq update
: >/etc/resolv.conf

systemctl --quiet mask getty.target console-getty.service apt-daily.timer apt-daily-upgrade.timer \
	dpkg-db-backup.timer e2scrub_all.timer e2scrub_reap.service fstrim.timer systemd-pstore.service \
	sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount \
	dev-hugepages.mount proc-sys-fs-binfmt_misc.automount systemd-binfmt.service systemd-journald-audit.socket
INSIDE
