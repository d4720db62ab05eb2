# shellcheck shell=bash disable=SC2154
# Random operations on a union and on a plain copy: see tests/twin.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

test_random_steps_give_what_a_plain_copy_gives() {
	may_mount
	union-twin steps "${SEED:-1}" "$(scaled 20000 1000000)"
}

user_test_random_steps_agree_on_a_server_without_capabilities() {
	union-twin steps "${SEED:-1001}" "$(scaled 6000 200000)"
}

test_killed_server_leaves_each_step_whole_or_undone() {
	may_mount
	union-twin kills "${SEED:-1}" "$(scaled 40 500)"
}

# Under image_layers a base file named .wh.a is a whiteout, where the plain copy shows it.
test_twin_notices_a_union_that_differs() {
	may_mount
	printf '#!/bin/sh\nexec unionfuse -o image_layers "$@"\n' >differing
	chmod +x differing
	exits 1 union-twin steps 1 2000 ./differing
	contains "$err" differs
	contains "$err" "replay with: union-twin steps 1 2000"
}
