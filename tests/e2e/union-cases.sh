# shellcheck shell=bash
# The cases in tests/union/cases, which a union must answer as a plain directory does.
# shellcheck source=tests/union/mounts.sh
. "$PROJECT/tests/union/mounts.sh"

compare_all() {
	python3 "$PROJECT/tests/union/compare.py" "$PROJECT"/tests/union/cases/*.sh
}

test_union_answers_as_a_plain_directory() {
	may_mount
	compare_all
}

user_test_server_without_capabilities_answers_as_a_plain_directory() {
	compare_all
}
