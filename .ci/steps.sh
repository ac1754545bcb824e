# Runs the steps of .ci/run, some of them side by side, and says what each one cost.

logs=$(mktemp -d)
TIMEFORMAT='%0U s user, %0S s system'

# step NAME COMMAND… holds the output back to the end, so that it doesn't mix with another step's.
step() {
	local name=$1 began=$SECONDS status=0 outcome=passed
	shift
	echo "== $name: started at $began s"
	# In a subshell, the time of other steps isn't counted.
	(time "$@" >"$logs/$name" 2>&1 </dev/null) 2>"$logs/time of $name" || status=$?
	[ "$status" = 0 ] || outcome=FAILED
	echo "== $name: $outcome, from $began to $SECONDS s; $(<"$logs/time of $name")" | tee -a "$logs/summary" >>"$logs/$name"
	flock "$logs" cat "$logs/$name"
	return "$status"
}

# Steps in the background are left to finish, since one of them may be inside dpkg.
summarise() {
	wait
	printf '\n== Summary, at %d s\n' "$SECONDS"
	cat "$logs/summary"
	rm -r "$logs"
}
trap summarise EXIT
