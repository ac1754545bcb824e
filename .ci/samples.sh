# What .ci/run takes of the checks that are too long for it. `make long` runs each whole.
# The samples are fixed, so that a commit can fail only for what it has changed.

# Against real Ansible: the cheaper cases of the areas whose output, order or files it decides.
recorded_cases=(
	cli/exit_codes commands/make connections/refused facts/local files/collection_corners files/corners filters/collections
	inventory/precedence inventory/yaml_values language/blocks language/loops language/precedence language/release_2_20
	lookups/refusals net/framing output/yaml_blocks stored/vault templates/variables
)
expressions=2000
playbooks=12
drawn_modules=('^file\b' lineinfile blockinfile)
calls=8

# With the race detector: the cases in which most goes on at once.
raced_cases=(
	connections language/batches language/delegates language/handlers language/includes language/loops language/strategies
	output/formats plan/apply_shared resume/blocks
)
raced_host_cases=(connections/become_passwords connections/far_loops)

# A name that matches nothing would pass.
for name in "${recorded_cases[@]/#/local/}" "${raced_cases[@]/#/local/}" "${raced_host_cases[@]/#/hosts/}"; do
	[ -e "testdata/$name.txtar" ] || [ -d "testdata/$name" ] || { echo "there is no case testdata/$name" >&2 && exit 1; }
done
