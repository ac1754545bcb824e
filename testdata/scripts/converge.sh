# Runs tasks.yml in check mode, for real and then again, in the folder that setup.sh fills. It prints every result and
# diff, and what each run left in out/, without what depends on the user, the time or the file system.
set -eu
umask 022
export LC_ALL=C.UTF-8 TZ=UTC
mkdir -p out
[ ! -f setup.sh ] || (cd out && sh -e ../setup.sh)
printf '%s\n' '- {hosts: all, gather_facts: false, ignore_errors: true, tasks: [import_tasks: tasks.yml]}' >site.yml

steady() {
	sed -E \
		-e '/^(PLAY|No config|Using |An exception|\.\.\.ignoring|$)/d' -e 's/ \*+$//' -e 's/ \[localhost\]//' \
		-e 's/"(uid|gid|dev|inode|blocks|block_size|[amc]time|elapsed)": [0-9.]+(, )?//g' \
		-e 's/"(owner|group|pw_name|gr_name)": "[^"]*"(, )?//g' \
		-e 's/"size": [0-9]+, ("src": "[^"]*", )?("state": "directory")/\1\2/' \
		-e 's/\.[0-9]+\.[0-9-]+@[0-9:]+~/.BACKUP/g' -e "s|$PWD|WORK|g"
}
play() {
	ansible-playbook -i localhost, -c local site.yml "$@" </dev/null | cat >printed
	grep -q '^PLAY RECAP' printed
	steady <printed
}
tree() {
	find out -mindepth 1 -printf '%p %M %l\n' | steady | sed 's/ $//' | LC_ALL=C sort
	grep -rI '' out | steady | LC_ALL=C sort -s -t: -k1,1 | cat -v
}

tree >before
echo '=== check'
play -v --diff --check
tree | diff before -
echo '=== first'
play -v --diff
tree | tee after
echo '=== second'
play | grep -v '^TASK' | cut -d' ' -f1 | xargs
tree | diff after - || true
