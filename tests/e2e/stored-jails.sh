# shellcheck shell=bash disable=SC2016,SC2154
# Stored jails, and the commands that list, reset and remove them.
# shellcheck source=tests/review/jails.sh
. "$PROJECT/tests/review/jails.sh"

test_later_runs_go_on_from_the_changes_and_the_host_has_none() {
	echo old >f
	jailed 'echo one >>f; mkdir d'
	same "$(jailed 'echo two >>f; cat f; ls')" "$(lines old one two d f)"
	same "$(cat f; ls)" "$(lines old f)"
	same "$(changes)" "$(lines 'A d' 'M f')"
}

test_a_jail_is_private_and_no_jail_sees_it() {
	jailed 'echo marker >f'
	same "$(stat -c %a "$STATE" "$STATE/j")" "$(lines 700 700)"
	exits nonzero jailed "ls $STATE/j"
	exits nonzero unionjail run ls "$STATE/j"
}

test_the_state_directory_follows_the_environment() {
	XDG_STATE_HOME=$T/xdg jailed true
	UNIONJAIL_HOME=$T/own XDG_STATE_HOME=$T/xdg jailed true
	test -f "$T/xdg/unionjail/j/jail" && test -f "$T/own/j/jail" && test ! -e "$STATE"
}

test_a_jail_remembers_its_base_and_refuses_another() {
	mkdir base other
	cp "$PROJECT/build/tests/probes/standalone" base/program
	unionjail run --quiet --name j --base base /program /one
	unionjail run --quiet --name j /program /two
	same "$(changes)" "$(lines 'A /one' 'A /two')"
	exits 125 unionjail run --name j --base other /program /three
	contains "$err" "another base: $PWD/base"
	unionjail commit j base/one
	unionjail commit j /two
	same "$(ls base)" "$(lines one program two)"
}

test_several_bases_can_be_exported_but_not_committed_to() {
	mkdir base top
	cp "$PROJECT/build/tests/probes/standalone" base/program
	unionjail run --quiet --name j --base base --base top /program /new
	exits 125 unionjail commit j
	contains "$err" 'unionjail export'
	same "$(unionjail export j -o - | tar t)" new
	exits 125 unionjail run --then commit --base base --base top /program /new
}

test_an_unknown_format_is_refused_and_can_be_removed() {
	jailed 'touch f'
	sed -i 's/^format 1$/format 99/' "$STATE/j/jail"
	exits 125 unionjail status j
	contains "$err" 'format 99'
	exits 125 jailed true
	contains "$(unionjail list)" unusable
	unionjail rm j
	same "$(unionjail list)" ''
}

test_rm_leaves_a_directory_that_is_no_jail() {
	mkdir -p "$T/own/papers/upper"
	UNIONJAIL_HOME=$T/own exits 125 unionjail rm papers
	same "$(ls -A "$T/own/papers")" upper
}

test_bad_names_and_arguments_are_explained() {
	local name
	for name in '' .. ../x a/b .hidden "$(printf 'x%.0s' {1..65})"; do
		exits 125 unionjail rm -- "$name"
		contains "$err" 'cannot name a jail'
	done
	exits 125 unionjail status absent
	contains "$err" "no jail named 'absent'"
	exits 125 unionjail commit
	contains "$err" 'Usage: unionjail commit NAME'
	exits 125 unionjail commit j --froce
	contains "$err" "no option '--froce'"
	exits 125 unionjail export j -o
	contains "$err" 'needs a value'
	contains "$(unionjail commit --help)" --dry-run
}

test_a_jail_in_use_can_be_read_but_not_changed() {
	mkfifo go
	jailed 'touch f; echo ready; read -r' <go >ready &
	exec 3>go
	eventually 20 test -s ready
	same "$(changes)" 'A f'
	local command
	for command in commit reset rm undo; do
		exits 125 unionjail "$command" j
		contains "$err" 'in use by a run'
	done
	exits 125 jailed true
	contains "$err" 'in use by another run'
	echo >&3
	wait $!
	unionjail commit j
	test -f f
}

test_reset_drops_all_or_some_and_both_ends_of_a_rename() {
	mkdir dir && echo old | tee dir/x f g >/dev/null
	jailed 'echo new >f; rm g; mv dir moved; touch h'
	unionjail reset j f moved
	same "$(changes)" "$(lines 'D g' 'A h')"
	same "$(jailed 'cat f dir/x')" "$(lines old old)"
	rm f
	jailed 'touch f'
	unionjail commit j f
	unionjail reset j
	same "$(changes)" ''
	same "$(unionjail list -q)" j
}

test_list_and_rm_take_any_number_of_jails() {
	unionjail run --name b true
	unionjail run --name a true
	same "$(unionjail list | awk '{ print $1, $2, $NF }')" "$(lines 'a stored /' 'b stored /')"
	exits 1 unionjail rm a absent b
	same "$(find "$STATE" -type f)" ''
}

test_a_started_jail_can_be_reviewed_committed_and_removed() {
	local option
	for option in --quiet --in-memory; do
		echo old >f
		unionjail start j "$option"
		jailed 'echo new >f; touch g'
		same "$(changes)" "$(lines 'M f' 'A g')"
		unionjail commit j f
		same "$(changes; jailed 'cat f'; cat f)" "$(lines 'A g' new new)"
		unionjail undo j
		same "$(cat f; changes_of j.undone)" "$(lines old 'M f')"
		unionjail rm j j.undone
	done
}

test_the_examples_in_the_manual_run() {
	local block
	git init -q .
	for block in 1 2 3; do
		[[ $block != 2 ]] || unionjail run --name trial sh -c 'echo x >applied; touch ~/elsewhere'
		awk -v want="$block" '/^```/ { on = $0 == "```sh" && ++seen == want; next } on' \
			"$PROJECT/docs/jails.md" | bash -e -o pipefail
	done
	same "$(ls)" applied
}
