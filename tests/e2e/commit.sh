# shellcheck shell=bash disable=SC2016,SC2154
# What commit and undo refuse, and what they never lose.
# shellcheck source=tests/review/jails.sh
. "$PROJECT/tests/review/jails.sh"

# conflicts PATH: a commit lists it, and leaves the host and the jail alone.
conflicts() {
	local host jail
	host=$(snapshot .) jail=$(changes)
	exits 1 unionjail commit j
	contains "$err" "conflict: $PWD/$1:"
	same "$(snapshot .; changes)" "$host"$'\n'"$jail"
}

test_a_host_edit_after_the_run_is_a_conflict() {
	local edit
	for edit in 'edited echo host >>edited' 'edited rm edited' 'deleted echo host >>deleted' \
		'added echo host >added' 'tree/x echo host >tree/x' 'tree/new touch tree/new' \
		'new-dir mkdir new-dir' 'renamed echo host >renamed' 'edited chmod 600 edited' \
		'edited touch -r edited ../t; echo OLD >edited; touch -r ../t edited'; do
		find . -mindepth 1 -delete
		mkdir tree && echo old | tee edited deleted tree/x renamed >/dev/null
		jailed 'echo jail | tee edited added harmless; rm -r deleted tree; mkdir new-dir; mv renamed r2'
		eval "${edit#* }"
		conflicts "${edit%% *}"
		unionjail rm j
	done
}

test_a_host_edit_during_the_run_is_a_conflict() {
	echo old >f
	mkfifo "$T/go"
	jailed 'echo jail >>f; echo ready; read -r; echo more >>f' <"$T/go" >"$T/ready" &
	exec 3>"$T/go"
	eventually 20 test -s "$T/ready"
	echo host >>f
	echo >&3
	wait $!
	conflicts f
}

test_a_host_edit_before_the_jail_took_its_copy_or_elsewhere_is_none() {
	mkdir d && echo old >d/f
	jailed 'cat d/f; touch d/new'
	echo host >>d/f
	jailed 'echo jail >>d/f'
	touch d/other && chmod 750 d
	unionjail commit j
	same "$(cat d/f; stat -c %a d)" "$(lines old host jail 750)"
}

test_force_overrides_but_spares_unseen_files_and_undo_has_the_hosts_version() {
	mkdir tree && echo old | tee f tree/x >/dev/null
	jailed 'echo jail | tee f added; rm -r tree'
	echo host | tee f added tree/new >/dev/null
	unionjail commit j --force
	same "$(cat f added; ls tree)" "$(lines jail jail new)"
	unionjail undo j
	same "$(cat f added tree/x)" "$(lines host host old)"
}

test_dry_run_lists_the_changes_and_makes_none() {
	jailed 'touch a b'
	same "$(unionjail commit j a --dry-run)" "A $PWD/a"
	same "$(ls)" ''
	touch b
	exits 1 unionjail commit j --dry-run
}

test_some_paths_commit_with_their_new_directories_and_the_rest_stays() {
	mkdir dir && echo old >dir/x
	jailed 'mkdir -p new/sub; echo jail | tee new/sub/a new/b other; mv dir moved; echo jail >moved/x'
	unionjail commit j new/sub/a
	same "$(find new -type f; changes)" \
		"$(lines new/sub/a 'R dir -> moved' 'M moved/x' 'A new/b' 'A other')"
	exits 125 unionjail commit j moved/x
	contains "$err" "the rename of $PWD/dir"
	exits 125 unionjail commit j mistyped
	unionjail commit j dir
	jailed 'echo again >>new/sub/a'
	unionjail commit j
	same "$(cat moved/x new/sub/a new/b)" "$(lines jail jail again jail)"
}

test_hidden_files_are_never_removed_or_replaced_and_move_with_their_directory() {
	mkdir gone moved && echo secret | tee {gone,moved,.}/hidden gone/x >/dev/null
	jailed 'rm -r gone; mv moved moved2; echo jail | tee hidden f' --hide "$PWD/**/hidden"
	exits 1 unionjail commit j --force
	contains "$err" "leaving out $PWD/hidden"
	same "$(ls gone; cat gone/hidden moved2/hidden hidden f)" "$(lines hidden secret secret secret jail)"
}

test_set_id_bits_are_left_out_and_that_is_said() {
	jailed 'echo x | tee u g; chmod 4755 u; chmod 2755 g'
	same "$(find "$STATE" -perm /6000)" ''
	exits 0 unionjail commit j
	contains "$err" "leaving out the setuid bit of $PWD/u"
	same "$(stat -c %a u g)" "$(lines 755 755)"
}

test_a_parent_that_became_a_link_on_the_host_leads_nowhere() {
	mkdir dir "$T/outside" && echo old | tee dir/{edited,deleted} >/dev/null
	echo canary | tee "$T"/outside/{edited,deleted} >/dev/null
	local outside
	outside=$(snapshot "$T/outside")
	jailed 'echo jail | tee dir/edited dir/added; rm dir/deleted'
	rm -r dir && ln -s "$T/outside" dir
	touch -a -d 2001-01-01 "$T"/outside/*
	lacks "$(unionjail diff j; unionjail export j -o - | tr -d '\0')" canary
	conflicts dir
	unionjail commit j --force
	same "$(ls dir)" "$(lines added edited)"
	mv dir "$T/aside" && ln -s "$T/outside" dir
	exits 1 unionjail undo j
	unionjail undo j --force
	same "$(find "$T/outside" -type f -newerat 2002-01-01)" ''
	same "$(snapshot "$T/outside")" "$outside"
}

test_a_parent_that_became_a_link_in_the_jail_leads_nowhere() {
	mkdir dir "$T/outside" && echo old >dir/x && echo canary >"$T/outside/x"
	ln -s "$T/outside" deleted && ln -s "$T/outside" remade
	jailed "rm -r dir deleted remade; ln -s $T/outside dir; mkdir remade; echo jail >remade/x"
	touch -a -d 2001-01-01 "$T/outside/x"
	lacks "$(unionjail diff j; unionjail export j -o - | tr -d '\0')" canary
	unionjail commit j
	same "$(readlink dir; cat remade/x)" "$(lines "$T/outside" jail)"
	unionjail undo j
	same "$(find "$T/outside" -type f -newerat 2002-01-01)" ''
	same "$(cat dir/x "$T"/outside/*)" "$(lines old canary)"
}

test_a_hard_link_from_outside_the_base_keeps_its_contents() {
	mkdir base && echo canary >canary && ln canary base/f
	cp "$PROJECT/build/tests/probes/standalone" base/program
	unionjail run --quiet --name j --base base /program /f
	exits 0 unionjail commit j
	contains "$err" '1 hard link to changed files could not be found'
	same "$(cat base/f canary)" "$(lines canary jail canary)"
}

test_a_file_with_several_names_is_committed_under_all_of_them() {
	echo old >f && ln f g
	jailed 'echo jail >f; touch other'
	unionjail commit j g
	same "$(cat f; stat -c %h g; changes)" "$(lines jail 2 'A other')"
}

test_undo_has_the_same_conflict_check_and_force_moves_newer_edits_to_the_jail() {
	echo old | tee f deleted >/dev/null
	jailed 'echo jail >f; rm deleted; mkdir new'
	unionjail commit j
	echo host | tee f deleted new/x >/dev/null
	exits 1 unionjail undo j
	same "$(grep -c 'conflict: /' <<<"$err"; cat f)" "$(lines 3 host)"
	unionjail undo j --force
	same "$(ls; cat f deleted)" "$(lines deleted f old old)"
	same "$(jailed 'cat f deleted new/x')" "$(lines host host host)"
	exits 125 unionjail undo j
	contains "$err" 'no commit to undo'
}

test_undo_spares_a_newer_version_in_the_jail() {
	echo old >f
	jailed 'echo first >f'
	unionjail commit j
	jailed 'echo second >f'
	unionjail undo j
	same "$(cat f; jailed 'cat f'; unionjail run --quiet --name j.undone cat f)" \
		"$(lines old second first)"
}

test_an_edit_between_a_crash_and_the_next_command_is_kept() {
	echo old | tee a b >/dev/null
	jailed 'echo jail | tee a b'
	exits nonzero strace -o /dev/null -e inject=renameat2:signal=KILL:when=2 unionjail commit j
	same "$(cat a b)" "$(lines jail old)"
	echo edit-a >>a && echo edit-b >>b
	exits 0 unionjail run true
	contains "$err" "rolled back the interrupted commit of the jail 'j'"
	same "$(cat a b; jailed 'cat a b')" "$(lines old old edit-b jail jail)"
	grep -rq edit-a "$STATE"/j/rescued-*
}

test_it_works_where_rename_takes_no_flags() {
	mkdir dir && echo old | tee f dir/x >/dev/null
	jailed 'echo jail | tee f new; rm -r dir'
	local before command
	before=$(snapshot .)
	for command in commit undo; do
		ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 \
			strace -o /dev/null -e inject=renameat2:error=EINVAL unionjail "$command" j
		[[ $command == undo ]] || same "$(cat ./*)" "$(lines jail jail)"
	done
	same "$(snapshot .)" "$before"
}

test_an_edited_file_keeps_its_acl_and_extended_attributes() {
	echo old >f && setfacl -m u:1234:rw f && setfattr -n user.note -v kept f
	local before
	before=$(getfattr -dm- f)
	jailed 'echo jail >>f'
	unionjail commit j
	same "$(getfattr -dm- f)" "$before"
}

test_an_edit_survives_when_the_host_deletes_the_name_that_it_was_made_under() {
	echo old >f && ln f g
	jailed 'echo jail >f; rm f'
	rm f
	same "$(changes)" 'M g'
}

test_a_directory_made_for_a_mount_point_can_be_committed() {
	jailed 'echo jail >new/f' --tmpfs "$PWD/new/scratch"
	unionjail commit j
	same "$(ls new)" f
}

test_a_tree_deeper_than_path_max_commits_and_comes_back() {
	local descend
	descend="for i in {1..100}; do mkdir -p $(printf 'd%.0s' {1..50}); cd d*; done"
	(eval "$descend" && echo old >f)
	jailed "$descend; echo jail >>f; $descend; touch g"
	unionjail commit j
	same "$(eval "$descend"; cat f; eval "$descend"; ls)" "$(lines old jail g)"
	unionjail undo j
	same "$(eval "$descend"; cat ./*)" old
}

test_a_deletion_that_the_ledger_lost_is_listed_and_is_a_conflict() {
	touch f
	jailed 'rm f'
	sed -zi '/\/f$/d' "$STATE/j/ledger"
	same "$(changes)" 'D f'
	conflicts f
}

test_holes_times_and_closed_files_survive() {
	jailed 'truncate -s 8G sparse; echo x >>sparse; echo x >dated; touch -d 2001-01-01 dated
		mkdir closed; echo x >closed/f; chmod 0 closed/f closed'
	unionjail commit j
	(($(stat -c %b sparse) < 1000)) || die 'the hole was filled'
	same "$(stat -c %a closed; date -r dated +%F)" "$(lines 0 2001-01-01)"
	unionjail undo j
	same "$(ls)" ''
}

user_test_a_place_that_the_user_cannot_write_stops_all_beforehand() {
	mkdir closed
	jailed 'touch a closed/x z'
	chmod 555 closed
	exits 125 unionjail commit j
	contains "$err" "cannot change $PWD/closed: Permission denied"
	same "$(ls -R)" "$(lines .: closed '' ./closed:)"
}

root_test_a_file_keeps_its_real_owner() {
	echo old | tee appended replaced given >/dev/null && chown 1234:5678 appended replaced given
	jailed 'echo jail >>appended; echo jail >tmp; mv tmp replaced; chown 77:88 given; touch new'
	unionjail commit j
	same "$(stat -c %u:%g appended replaced given new)" "$(lines 1234:5678 1234:5678 77:88 0:0)"
}

root_test_an_ordinary_user_keeps_the_owner_of_what_it_may_write_and_is_refused_the_rest() {
	local user=(setpriv --reuid "$ORDINARY_ID" --regid "$ORDINARY_ID" --groups 5678 unionjail)
	chown "$ORDINARY_ID" "$HOME" .
	mkdir roots && echo old | tee shared grouped foreign >/dev/null
	chmod 666 shared && chown "$ORDINARY_ID:5678" grouped
	"${user[@]}" run --name j --root sh -c 'echo jail | tee shared grouped foreign roots/new'
	exits 125 "${user[@]}" commit j
	contains "$err" "$PWD/foreign: it belongs to another user"
	contains "$err" "$PWD/roots: Permission denied"
	"${user[@]}" commit j shared grouped
	same "$(stat -c %u:%g shared grouped; cat shared grouped foreign)" \
		"$(lines 0:0 "$ORDINARY_ID:5678" jail jail old)"
	"${user[@]}" undo j
	same "$(cat shared grouped)" "$(lines old old)"
}

full_disk_setup() {
	mount -t tmpfs -o size=1M,nr_inodes=64 small .
}

full_disk() {
	cd "$PWD" || return
	echo old | tee a z deleted >/dev/null
	local script before
	before=$(snapshot .)
	for script in 'head -c 2M /dev/urandom >big' 'touch many{1..100}'; do
		jailed "echo jail | tee a z; rm deleted; $script"
		local sums
		sums=$(jailed 'sha1sum ./*')
		exits 125 unionjail commit j
		contains "$err" 'No space left on device, so nothing was changed'
		same "$(snapshot .)" "$before"
		same "$(jailed 'sha1sum ./*')" "$sums"
		unionjail commit j a deleted
		unionjail undo j
		unionjail rm j
	done
}

root_test_a_commit_onto_a_full_disk_loses_neither_version() {
	as_each full_disk
}

two_filesystems_setup() {
	mkdir one two
	mount -t tmpfs one one
	mount -t tmpfs two two
}

two_filesystems() {
	mkdir -p one/dir/sub && echo old | tee one/dir/sub/x one/f two/g >/dev/null
	local before
	before=$(snapshot .)
	jailed 'mv one/dir one/f two; echo jail | tee two/g one/new here'
	unionjail commit j
	same "$(find . -type f | sort)" "$(lines ./here ./one/new ./two/{dir/sub/x,f,g})"
	same "$(ls -A one; cat two/dir/sub/x two/g)" "$(lines new old jail)"
	unionjail undo j
	same "$(snapshot .)" "$before"
}

root_test_a_commit_spans_filesystems_and_leaves_nothing_on_them() {
	as_each two_filesystems
}

store_without_xattrs_setup() {
	mkdir ../store
	mount -t ramfs store ../store
}

store_without_xattrs() {
	export UNIONJAIL_HOME=$T/store
	echo old | tee edited deleted >/dev/null
	mkdir dir
	setfattr -n user.note -v kept edited deleted dir
	chmod 444 deleted
	local before
	before=$(snapshot .; getfattr -d deleted dir edited)
	jailed 'echo jail >edited; rm -rf deleted dir'
	unionjail commit j
	same "$(ls -A)" edited
	unionjail undo j
	same "$(snapshot .; getfattr -d deleted dir edited)" "$before"
}

root_test_undo_returns_attributes_that_the_stores_filesystem_cannot_hold() {
	as_each store_without_xattrs
}
