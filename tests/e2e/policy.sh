# shellcheck shell=bash disable=SC2016,SC2154
# --policy, the example policies, and --learn.

# What a jail under the policy in the file `p` can see and do.
effect() {
	unionjail run -q --policy p sh -c 'ls dir; echo "$WORD"; mkdir made 2>&1; echo >>dir/open' 2>&1 ||
		true
}

test_a_policy_gives_the_same_result_however_it_is_saved() {
	mkdir dir
	touch dir/{open,'my secret'}
	: >p
	same "$(effect)" $'my secret\nopen'

	printf '%s\n' 'hide = dir/my secret' 'env = WORD=é b' 'deny = mkdir,rmdir:EACCES' \
		'read-only = dir' >plain
	cp plain p
	local expected
	expected=$(effect)
	[[ $expected == $'open\né b\n'*'Permission denied'*'Read-only file system' ]]

	local edit
	for edit in "sed 's/$/\r/'" "tr '\n' '\r'" "sed '1s/^/\xef\xbb\xbf/'" 'iconv -f UTF-8 -t UTF-16' \
		"sed '1s/^/\xef\xbb\xbf/' | iconv -f UTF-8 -t UTF-16BE" 'head -c -1' \
		"sed 's/^/# a = b\n\n; c\n/; s/$/  # why: because/'" "sed 's/^[a-z-]*/\U&/'" \
		"sed 's/^/ \t/; s/ = /\t=   /; s/,/ , /; s/$/  /'" "sed 's/ = /=/; s/^/--/'" \
		"sed 's/= \(.*\)/= \"\1\"/'" "sed \"s/= \(.*\)/= '\1'/\"" 'sed s/read-only/read_only/' \
		"sed \"s/= mkdir/= $(printf 'rmdir,%.0s' {1..2000})mkdir/\""; do
		eval "$edit" <plain >p
		same "$(effect)" "$expected"
	done
}

# bad TEXT MESSAGE: a policy whose third line is TEXT.
bad() {
	printf '# first\r\nquiet\n%b\nwatch\n' "$1" >p
	exits 125 unionjail run --policy p echo ran
	same "$out" ''
	contains "$err" "$2"
}

test_a_mistake_is_an_error_with_file_line_and_nearest_name() {
	bad 'hdie = x' "p:3: unknown option 'hdie'; did you mean 'hide'?"
	bad 'hide x' "p:3: unknown option 'hide x'; did you mean 'hide'?"
	bad 'deny = unlnk' "p:3: deny: unknown"
	contains "$err" "did you mean 'unlink'?"
	bad 'deny = unlink:EACESS' "p:3: deny: unknown errno 'EACESS'; did you mean 'EACCES'?"
	bad 'net = hots' "p:3: net: 'hots' is not one of none|host; did you mean 'host'?"
	bad 'hide =' 'p:3: hide: needs a value'
	bad 'hide' 'p:3: hide: needs a value'
	bad '= x' 'p:3: unknown option'
	bad '[files]' 'p:3: a policy has no [sections]'
	bad 'hide = "a' 'p:3: hide: the quote'
	bad 'hide = "a" "b"' 'p:3: hide: there is more behind'
	bad 'hide = “a”' 'curly quote'
	bad 'hide = "a\\x00b"' 'NUL byte'
	bad 'hide = a\0b' 'p is not text'
	bad 'policy = p' 'include itself'
	bad 'policy = gone' 'p:3: cannot read gone: No such file'
}

test_past_a_size_limit_a_policy_is_refused() {
	bad "hide = $(printf '%065536d' 0)" 'p:3: the line is longer than 65536 bytes'
	exits 125 unionjail run --policy /dev/zero true
	contains "$err" 'limited to 16 MiB'
	head -c 16M /dev/zero | tr '\0' '\n' >p
	unionjail run --policy p true
}

test_the_command_line_overrides_and_includes_are_found_beside_the_policy() {
	mkdir conf
	touch secret
	printf 'policy = inner\nchdir = /usr\nquiet\n' >conf/outer
	echo 'hide = secret' >conf/inner
	same "$(unionjail run --policy conf/outer pwd)" /usr
	same "$(unionjail run --chdir . --policy conf/outer ls)" conf
	exits 0 unionjail run --quiet=no --policy <(echo quiet) touch new
	contains "$err" '1 added'
}

test_the_installer_policy_lets_an_installer_run_and_tells_what_it_did() {
	exits 0 unionjail run --policy "$PROJECT/policies/installer-trial.policy" \
		install -o root -m 755 /bin/true /usr/local/bin/trial-tool
	contains "$err" 'programs run'
	contains "$err" /usr/local/bin/trial-tool
	[[ ! -e /usr/local/bin/trial-tool ]]
}

test_the_build_policy_builds_and_sees_no_secret() {
	echo 'int main(void) { return 7; }' >main.c
	echo marker | tee .env >~/letter
	unionjail run -q --policy "$PROJECT/policies/build.policy" --then commit \
		sh -c 'make main && ! cat .env && ! cat ~/letter'
	exits 7 ./main
}

test_the_submission_policy_gives_a_verdict_and_hides_the_answer() {
	echo 42 >answer
	echo 'print(open("answer").read())' >cheat.py
	echo 'print(int(input()) * 2)' >honest.py
	local grade=(unionjail run --policy "$PROJECT/policies/graded-submission.policy" --report r)
	same "$(echo 21 | "${grade[@]}" python3 honest.py)" 42
	contains "$(cat r)" '"verdict": "ok"'
	exits 1 "${grade[@]}" python3 cheat.py
	contains "$(cat r)" '"verdict": "exit"'
}

test_a_learned_policy_passes_the_compile_again_and_refuses_what_it_did_not_use() {
	printf '#include <stdio.h>\nint main(void) { puts("built"); }\n' >main.c
	echo marker >unused
	local build=(sh -c 'cc -o main main.c && ./main && eval "$0"')
	same "$(unionjail run -q --learn p "${build[@]}" :)" built
	for _ in 1 2 3; do
		exits 0 unionjail run --policy p "${build[@]}" :
		same "$out" built
		lacks "$err" hidden
	done

	# Shell built-ins, so that only the file or the call is new.
	local extra
	for extra in 'read x <unused' 'read x </usr/include/fenv.h' 'read x </etc/debian_version' \
		'echo >>main.c' 'kill -0 $$'; do
		unionjail run -q "${build[@]}" "$extra"
		exits nonzero unionjail run --policy p "${build[@]}" "$extra"
		same "$out" built
	done
	contains "$err" 'Operation not permitted'
}

test_a_learned_policy_copes_with_outputs_that_exist() {
	echo 'int main(void) { return 7; }' >main.c
	unionjail run -q --learn fresh cc -o main main.c
	echo old >main
	unionjail run -q --learn again cc -o main main.c
	unionjail run -q --policy fresh cc -o main main.c
	unionjail run -q --policy again --then commit cc -o main main.c
	exits 7 ./main
}

test_a_learned_policy_names_odd_paths_exactly() {
	local names=('a*' ' b #c' $'d\ne\e' $'f\xff' 'g\h"' '[i]') script='cat -- "$@"'
	for name in "${names[@]}" ab i; do
		echo marker >"$name"
	done
	unionjail run -q --learn ../p sh -c "$script" sh "${names[@]}"
	lacks "$(cat ../p)" $'\e'
	same "$(unionjail run --policy ../p sh -c "$script" sh "${names[@]}" | wc -l)" 6
	exits 1 unionjail run --policy ../p sh -c "$script" sh ab i
	same "$out" ''
}

test_listing_or_moving_a_directory_does_not_teach_its_files() {
	mkdir dir
	echo marker | tee dir/used >dir/unused
	local script='echo dir/* >/dev/null; mv dir moved && cat "moved/$0"'
	unionjail run -q --learn p sh -c "$script" used
	same "$(unionjail run -q --policy p sh -c "$script" used)" marker
	exits 1 unionjail run --policy p sh -c "$script" unused
}

test_touching_a_link_does_not_teach_its_target() {
	mkdir ~/.ssh
	echo marker | tee ~/.ssh/id_test >unused
	ln -s ~/.ssh/id_test 'key]'
	ln -s unused removed
	local script='readlink "key]" && rm removed && cat "$0"'
	exits 1 unionjail run --learn p sh -c "$script" 'key]'
	for file in 'key]' ~/.ssh/id_test unused; do
		exits 1 unionjail run --policy p sh -c "$script" "$file"
		same "$out" "$HOME/.ssh/id_test"
		contains "$err" 'cat: '
	done
}

test_a_run_that_fails_to_start_leaves_no_open_policy() {
	echo watch >earlier
	exits 125 unionjail run --learn earlier --bind nowhere true
	exits 127 unionjail run --learn earlier no-such-command
	same "$(cat earlier)" watch
	exits 125 unionjail run --learn p --bind nowhere true
	exits nonzero unionjail run --policy p true
}

test_a_learned_policy_passes_a_parallel_make_with_its_outputs_in_place() {
	printf '%s\n' 'all: out/a.o out/b.o out/c.o' 'out/%.o: %.c; mkdir -p out && cc -c -o $@ $<' \
		>Makefile
	echo 'int x;' | tee a.c b.c >c.c
	unionjail run -q --learn p --then commit make -j2
	for _ in 1 2 3; do
		unionjail run -q --policy p make -j2
	done
}

test_a_comment_mark_between_quotes_is_part_of_the_value() {
	echo secret >'a #1; b'
	echo "hide = 'a #1; b'  # it's hidden" >p
	same "$(unionjail run --quiet cat 'a #1; b')" secret
	exits 1 unionjail run --policy p cat 'a #1; b'
	lacks "$out" secret
}
