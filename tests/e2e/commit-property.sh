# shellcheck shell=bash
# Random scripts, run natively and in a jail: commit, undo and export must agree with the native tree.

# rounds KIND QUICK FULL
rounds() {
	python3 -B "$PROJECT/tests/review/rounds.py" "$1" "${SEED:-1}" "$(scaled "$2" "$3")"
}

store_on_another_filesystem() {
	UNIONJAIL_HOME=$(mktemp -d /dev/shm/unionjail-case.XXXXXX)
	export UNIONJAIL_HOME
	trap 'chmod -R u+rwX "$UNIONJAIL_HOME"; rm -rf "$UNIONJAIL_HOME"' EXIT
}

test_commit_undo_and_export_give_the_native_trees() {
	rounds whole 12 500
}

test_they_do_so_with_the_jail_on_another_filesystem() {
	store_on_another_filesystem
	rounds whole 4 100
}

test_commits_of_single_paths_add_up_to_the_native_tree() {
	rounds parts 6 300
}

test_a_killed_commit_or_undo_loses_neither_version() {
	rounds killed 10 200
}

test_nor_does_it_with_the_jail_on_another_filesystem() {
	store_on_another_filesystem
	rounds killed 5 100
}
