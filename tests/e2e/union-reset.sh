# shellcheck shell=bash disable=SC2016,SC2154
# What the union's bookkeeping must get right for reset and commit.

test_a_reset_name_of_a_hard_linked_file_counts_again() {
	echo x >a && ln a b
	unionjail run --quiet --name deleted rm a
	unionjail reset deleted a
	same "$(unionjail run --quiet --name deleted stat -c %h a b | xargs)" "2 2"

	unionjail run --quiet --name replaced sh -c 'mv b c; echo y >new; mv new a'
	unionjail reset replaced a
	same "$(unionjail run --quiet --name replaced stat -c %h a c | xargs)" "2 2"
}

test_a_directory_made_only_for_a_mount_point_commits_as_new() {
	unionjail run --quiet --name j --tmpfs "$PWD/new/scratch" sh -c 'echo x >new/f'
	unionjail commit j
	same "$(cat new/f)" x
}
