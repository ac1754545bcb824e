# Runs converge.sh on a host, with that host's tools: converge-on-host.sh WORK BIN
set -eu
cp -R "$1" /case
cp -R /case/.home/.ssh /root/
cd /case
PATH=$2:$PATH HOME=/root ANSIBLE_PIPELINING=1 ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3 exec sh "$(dirname "$0")/converge.sh"
