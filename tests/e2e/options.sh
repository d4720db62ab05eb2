# shellcheck shell=bash disable=SC2016,SC2154
# The command line, and what is kept in step with it: the manual and the completions.

# refused TEXT ARGUMENT...: one message that holds TEXT, and nothing is run.
refused() {
	local text=$1
	shift
	exits 125 unionjail "$@"
	same "$out" ''
	contains "$err" "$text"
	same "$(grep -c '^unionjail: ' <<<"$err")" 1
}

options_of() {
	unionjail "$1" --help | sed -n 's/^  \(--[a-z-]*\).*/\1/p'
}

commands() {
	unionjail --help | sed -n 's/^  \([a-z]*\) .*/\1/p'
}

test_a_mistyped_option_names_the_nearest() {
	refused "did you mean '--hide'?" run --hdie x echo ran
	refused "did you mean '--timeout'?" run --timeou=1 echo ran
	refused "did you mean '--own-files-only'?" run --own echo ran
	refused "did you mean '--net'?" run --network host echo ran
	refused "did you mean '--quiet'?" run -quiet echo ran
	refused "did you mean 'host'?" run --net hots echo ran
	refused "did you mean 'unlink'?" run --deny unlnk echo ran
	refused "did you mean 'status'?" stauts x
	refused 'Options follow it' --net host run echo ran
	refused '\x1b' run $'--\e[2J' echo ran
}

test_a_bad_value_names_the_option_and_the_cause() {
	refused '--hide: needs a value' run --hide
	refused '--hide: needs a value' run --hide --quiet echo ran
	refused '--hide: needs a value' run --hide '' echo ran
	refused "--size: 'big' is not a size" run --size big echo ran
	refused "--timeout: '-1' is not a time" run --timeout -1 echo ran
	refused "--pids: '0' is not a whole number" run --pids 0 echo ran
	refused "--pids: '2x' is not a whole number" run --pids 2x echo ran
	refused "--env: '=x' is neither" run --env =x echo ran
	refused "--watch: 'maybe' is neither" run --watch=maybe echo ran
	refused "'..' behind a wildcard" run --hide '*/../x' echo ran
	refused '--tmpfs: it cannot take the place' run --tmpfs /tmp/.. echo ran
	refused 'cannot write nowhere/r.json' run --report nowhere/r.json echo ran
}

test_a_missing_base_gives_the_remedy() {
	touch file
	refused 'cannot use nowhere: No such file' run --base nowhere echo ran
	contains "$err" 'Name a directory'
	refused 'Not a directory' run --base file echo ran
}

test_options_that_cannot_apply_are_refused() {
	refused 'Give it to `unionjail start NAME`' run --in-memory echo ran
	refused 'not an option of `start`' start a --timeout 1
	refused 'needs a name' start --in-memory
	refused "'b' is a second" start a b
	refused '--then is for unnamed runs' run --name a --then commit echo ran
}

test_options_end_at_the_command() {
	same "$(unionjail run echo --help --hdie -- x)" '--help --hdie -- x'
	same "$(unionjail run --env=A=b=c -q -- sh -c 'echo "$A"')" b=c
}

user_test_help_and_version_go_to_standard_output() {
	exits 0 unionjail --version
	[[ $out =~ ^unionjail\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	for command in $(commands | grep -vx help); do
		exits 0 unionjail help "$command"
		contains "$out" "unionjail $command"
	done
	exits 125 unionjail
	contains "$err" Usage:
	exits 125 sh -c 'unionjail --help >/dev/full'
}

user_test_the_manual_has_each_option_and_command_and_no_other() {
	local page=$PROJECT/man/unionjail.1 headings
	headings=$(sed -n '/^\.TP/{n;s/\\-/-/g;s/^\\fB\([a-z-]*\)\\fR.*/\1/p}' "$page" | sort)
	same "$headings" "$({ commands && options_of run && options_of start; } | sort -u)"
	for page in "$PROJECT"/man/*.1; do
		exits 0 groff -man -ww -z "$page"
		same "$err" ''
	done
}

# bash_offers WORD...: the completions of the last word, sorted.
bash_offers() (
	set +eu
	trap - ERR
	# shellcheck source=completion/unionjail.bash
	. "$PROJECT/completion/unionjail.bash"
	COMP_WORDS=(unionjail "$@") COMP_CWORD=$#
	_unionjail unionjail "${!#}"
	printf '%s\n' "${COMPREPLY[@]}" | sort
)

user_test_bash_completes_commands_options_values_and_jails() {
	mkdir tree
	touch trail
	unionjail run --name first true
	same "$(bash_offers '' | grep -v '^-')" "$(commands | sort)"
	same "$(bash_offers run --)" "$(options_of run | sort)"
	same "$(bash_offers start first --)" "$(options_of start | sort)"
	same "$(bash_offers run --net h)" host
	same "$(bash_offers run --net = h)" host
	same "$(bash_offers run --base tr)" tree
	same "$(bash_offers run --deny unlink : EIO --qu)" --quiet
	same "$(bash_offers run --hide x cat tra)" trail
	contains "$(bash_offers run --watch unionja)" unionjail
	same "$(bash_offers diff f)" first
	same "$(bash_offers commit first --dr)" --dry-run
	for group in $(bash_offers run --deny @); do
		unionjail run --log /dev/null --trace="$group" true
	done
}

# Types the text and a tab into a real zsh, and prints the line that results.
zsh_completes() {
	timeout $((20 * PATIENCE)) zsh -f -c '
		zmodload zsh/zpty
		zpty shell zsh -f -i
		zpty -w shell "fpath=($PROJECT/completion \$fpath); autoload compinit; compinit -u -D"
		zpty -w shell "show() { print -r \"<<\$BUFFER\"\">>\" }; zle -N show; bindkey ^T show"
		zpty -w shell "print re\"\"ady"
		zpty -r shell output "*ready*"
		zpty -w -n shell "$1"$'\''\t\x14'\''
		zpty -r shell output "*<<*>>*"
		zpty -d shell
		output=${output##*<<}
		print -r -- ${output%%>>*}' zsh "$1"
}

user_test_zsh_completes_commands_options_values_and_jails() {
	unionjail run --name first true
	same "$(zsh_completes 'unionjail doc')" 'unionjail doctor '
	same "$(zsh_completes 'unionjail run --own')" 'unionjail run --own-files-only '
	same "$(zsh_completes 'unionjail run --deny x --net h')" 'unionjail run --deny x --net host '
	same "$(zsh_completes 'unionjail status f')" 'unionjail status first '
}
