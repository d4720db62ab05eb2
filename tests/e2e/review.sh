# shellcheck shell=bash disable=SC2016,SC2154
# What status, diff and export say of a jail.
# shellcheck source=tests/review/jails.sh
. "$PROJECT/tests/review/jails.sh"

test_status_in_a_pipe_is_one_sorted_line_for_each_change() {
	mkdir -p gone/sub moved kept
	echo old | tee edited gone/sub/x moved/x renamed both mode type same kept/x >/dev/null
	jailed 'echo new >>edited; rm -r gone; mv moved moved2; mv renamed renamed2; chmod +x mode
		mv both both2; echo new >>both2; rm type; mkdir type; touch type/x kept/y kept.txt
		cp same tmp; mv tmp same; touch kept/x'
	same "$(changes)" "$(lines 'R both -> both2' 'M both2' 'M edited' 'D gone' 'D gone/sub' \
		'D gone/sub/x' 'A kept.txt' 'A kept/y' 'M mode' 'R moved -> moved2' \
		'R renamed -> renamed2' 'M type' 'A type/x')"
}

test_status_lists_each_name_of_an_edited_file() {
	mkdir -p a/b c
	echo old >a/b/f && ln a/b/f c/g
	jailed 'echo new >>a/b/f'
	same "$(changes)" "$(lines 'M a/b/f' 'M c/g')"
}

test_odd_names_print_as_one_clean_line_each() {
	jailed 'touch $'\''a\e[2J'\'' $'\''b\r\nD x'\'' $'\''c\u202e'\'' $'\''d\xff'\'' $'\''e\x7f'\'
	same "$(changes)" "$(lines 'A a\x1b[2J' 'A b\r\nD x' 'A c\xe2\x80\xae' 'A d\xff' 'A e\x7f')"
	local text
	for text in "$(unionjail status j --json)" "$(unionjail diff j)" \
		"$(NO_COLOR=1 on_terminal 'unionjail status j')"; do
		same "$(LC_ALL=C tr -d ' -~\t\n' <<<"$text")" ''
	done
	unionjail status j -z | LC_ALL=C grep -zx "A $PWD/"$'d\xff' >/dev/null
	unionjail status j --json | python3 -c 'import json, sys
entries = json.load(sys.stdin)
assert entries[1]["path"].endswith("b\r\nD x") and entries[1]["status"] == "A"
assert entries[3]["path_escaped"]'
}

test_status_on_a_terminal_fits_one_screen_with_risks_first_and_deletions_shown() {
	mkdir -p repo/.git/hooks && touch precious
	jailed "rm precious; echo x >repo/.git/hooks/pre-commit; echo x >>~/.bashrc; touch s; chmod 4755 s
		touch loose{1..40}; for i in \$(seq $(scaled 10 250)); do
			mkdir -p node_modules/\$i; touch node_modules/\$i/{1..200}; done"
	local screen
	screen=$(NO_COLOR=1 on_terminal 'unionjail status j')
	(($(wc -l <<<"$screen") < 24 && $(wc -L <<<"$screen") <= 80)) || die "too big: $screen"
	same "$(sed -n '2,4s/.*(//p' <<<"$screen")" "$(lines 'shell start-up file)' 'git hook)' 'setuid)')"
	contains "$(sed -n 5p <<<"$screen")" "D $PWD/precious"
	contains "$screen" "node_modules/  ($(scaled 2,011 50,251) added, 0 B)"
	contains "$(on_terminal 'unionjail status j')" $'\e[31mD'
}

make_repository() {
	git init -q .
	mkdir -p src/deep old
	seq 100 | tee edited src/deep/x src/y old/z renamed gone to-dir to-link 'with space' >/dev/null
	printf 'no newline' >./tail && printf 'a\r\nb\r\n' >crlf && ln -s edited link && touch empty mode
	mkdir to-file && echo x >to-file/x
}

readonly TEXT_CHANGES='sed -i "s/^50$/fifty/" edited "with space"; mv src lib; echo more >>lib/y
	rm -r old gone empty to-dir to-link to-file; mv renamed renamed2; echo 101 >>renamed2
	echo " now" >>tail; printf "c\r\n" >>crlf; ln -sfn tail link; chmod +x mode; touch new-empty
	mkdir to-dir; echo x >to-dir/x; ln -s x to-link; echo x >to-file; echo x >"café \"q\""
	printf "\e[2J\n" >escape; printf "caf\xe9\n" >latin; echo x >$'\''new\nline'\'

files_here() {
	snapshot . | grep -av -e '\./\.git' -e ' d [0-9]*$'
}

test_git_apply_takes_the_diff_and_gives_the_jails_files() {
	mkdir "$T/native"
	(cd "$T/native" && make_repository && bash -ec "$TEXT_CHANGES")
	make_repository
	jailed "$TEXT_CHANGES"
	(cd / && unionjail diff j) >"$T/patch"
	lacks "$(cat "$T/patch")" $'\e'
	git apply "$T/patch"
	same "$(files_here)" "$(cd "$T/native" && files_here)"
}

test_binary_files_differ_and_can_be_spelled_out() {
	git init -q .
	head -c 5000 /dev/urandom | cat <(printf '\0') - >blob
	jailed 'printf "\0more" >>blob; cp blob copy'
	contains "$(unionjail diff j blob)" 'Binary files a/blob and b/blob differ'
	lacks "$(unionjail diff j blob)" copy
	local expected
	expected=$(jailed 'sha1sum blob copy')
	unionjail diff j --binary | git apply
	same "$(sha1sum blob copy)" "$expected"
}

test_diff_on_a_terminal_has_colour_and_a_pager_and_escapes_the_text() {
	jailed 'printf "\e]0;title\a\n" >f'
	local screen
	screen=$(PAGER='sed s/^/paged:/' on_terminal 'unionjail diff j')
	contains "$screen" $'paged:\e[32m+\\x1b]0;title\\x07'
	lacks "$(NO_COLOR=1 PAGER=cat on_terminal 'unionjail diff j')" $'\e'
}

test_export_is_reproducible_and_keeps_hidden_files_out() {
	mkdir dir && echo old | tee dir/x gone >/dev/null && echo invented-secret >dir/secret
	local script='mv dir moved; rm gone; echo new >b; echo new >a'
	jailed "$script" --hide "$PWD/dir/secret"
	unionjail export j -o "$T/one.tar"
	unionjail reset j
	jailed "$script" --hide "$PWD/dir/secret"
	LC_ALL=C unionjail export j -o - | cmp - "$T/one.tar"
	same "$(tar tf "$T/one.tar" | sed -n "s|^${PWD#/}/\(.\)|\1|p" | sort)" \
		"$(lines .wh.gone a b dir/ dir/.wh.x moved/ moved/x)"
	lacks "$(unionjail diff j)" secret
}

test_export_says_what_a_layer_cannot_hold_and_a_failure_keeps_the_old_file() {
	jailed 'touch .wh.x f'
	exits 1 unionjail export j -o "$T/layer.tar"
	contains "$err" "leaving out $PWD/.wh.x"
	lacks "$(tar tf "$T/layer.tar")" .wh.
	exits 125 unionjail export j -o /dev/full
	contains "$err" 'No space left'
}

# calls COMMAND...: how many system calls it makes.
calls() {
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -c -o "$T/calls" "$@" >/dev/null
	awk '$NF == "total" { print $4 }' "$T/calls"
}

test_the_work_follows_the_changes_and_never_the_base() {
	local small size command
	local -A cost
	small=$(scaled 300 10000)
	mkdir -p bystander/sub && touch bystander/sub/x
	for size in "$small" $((10 * small)); do
		mkdir "$size" && cd "$size" || return
		seq $((size / 2)) | xargs touch
		jailed "seq $((size / 4)) | xargs rm; seq $((size / 4 + 1)) $((size / 2)) | xargs truncate -s 1
			mkdir new; cd new; seq $((size / 2)) | xargs touch"
		same "$(unionjail status j | wc -l)" $((size + 1))
		for command in status diff commit; do
			cost[$command$size]=$(calls unionjail "$command" j)
		done
		cd ..
	done
	for command in status diff commit; do
		((cost[$command$size] < 11 * cost[$command$small])) || die "$(declare -p cost)"
	done

	jailed 'echo new >f'
	for command in status diff commit; do
		ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -y -o "$T/log" unionjail "$command" j
		lacks "$(cat "$T/log")" bystander
	done
}
