# shellcheck shell=bash disable=SC2016,SC2154
# --then: what becomes of an unnamed run's changes.
# shellcheck source=tests/review/jails.sh
. "$PROJECT/tests/review/jails.sh"

readonly QUESTION='[d/c/k/x] '

test_a_piped_script_asks_on_the_terminal_and_earlier_input_is_no_answer() {
	echo 'echo jail >f; echo running >&2; sleep 0.5' >install.sh
	local screen
	screen=$(on_terminal 'cat install.sh | unionjail run --then ask sh' \
		running $'c\ncommit\nc' "$QUESTION" $'\n' "$QUESTION" $'discard\n')
	contains "$screen" Discarded
	test ! -e f
	on_terminal 'cat install.sh | unionjail run --then ask sh' running $'x\nx' "$QUESTION" $'c\n'
	same "$(cat f; unionjail list)" jail
}

test_the_script_itself_cannot_answer() {
	lines 'touch f; exit' c commit >install.sh
	on_terminal 'cat install.sh | unionjail run --then ask sh' "$QUESTION" $'\4'
	test ! -e f
}

test_an_interactive_run_asks_by_default_and_can_show_and_keep() {
	echo old >f && ln f g
	local screen
	screen=$(NO_COLOR=1 PAGER=cat on_terminal 'unionjail run sh -c "echo jail >f; exit 3"; echo status $?' \
		"$QUESTION" $'d\n' "$QUESTION" $'k\n' 'jail: ' $'bad/name\n' "$QUESTION" $'keep j\n')
	contains "$screen" $'-old\n+jail'
	contains "$screen" 'status 3'
	same "$(cat f; changes)" "$(lines old 'M f' 'M g')"
	unionjail commit j
	same "$(cat g)" jail
}

test_nothing_is_asked_without_changes_or_without_a_terminal() {
	lacks "$(on_terminal 'unionjail run true')" discard
	unionjail run touch f
	test ! -e f
	exits 125 setsid -w unionjail run --then ask echo ran
	same "$out" ''
}

test_then_commit_applies_the_changes_and_leaves_no_jail() {
	mkdir dir && echo old | tee dir/x g >/dev/null
	unionjail run --then commit sh -c 'echo jail >f; rm g; mv dir moved'
	same "$(ls; cat f moved/x; find "$STATE" -type f)" "$(lines f moved jail old)"
}

test_then_commit_keeps_the_changes_when_there_is_a_conflict() {
	echo old >f
	mkfifo "$T/go"
	unionjail run --then commit sh -c 'echo jail >f; echo ready; read -r _' <"$T/go" >"$T/ready" &
	exec 3>"$T/go"
	eventually 20 test -s "$T/ready"
	echo host >f
	echo >&3
	exits 1 wait $!
	same "$(cat f; changes_of "$(unionjail list -q)")" "$(lines host 'M f')"
}

test_more_deletions_than_a_disk_has_hard_links_can_be_committed() {
	mkdir dir && (cd dir && seq "$(scaled 100 70000)" | xargs touch)
	unionjail run --quiet --then commit find dir -type f -delete
	same "$(ls dir)" ''
}
