# shellcheck shell=bash disable=SC2016,SC2154,SC2088
# --hide, --allow and --read-only, and the paths that they take.

# readable OPTION... -- PATH...: those of the paths that the jail can read.
readable() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	unionjail run -q "${options[@]}" -- sh -c \
		'for f; do if cat "$f" >/dev/null 2>&1; then printf "%s " "$f"; fi; done' sh "${@:2}"
}

put() {
	local file
	for file; do
		mkdir -p "$(dirname "$file")"
		echo "marker in $file" >"$file"
	done
}

test_a_hidden_path_is_absent() {
	put dir/secret dir/plain
	same "$(unionjail run ls dir)" $'plain\nsecret'
	same "$(unionjail run --hide dir/secret ls dir)" plain
	exits 1 unionjail run --hide dir/secret cat dir/secret
	contains "$err" 'No such file'
}

test_no_route_sheds_a_hide_rule() {
	put a/b/secret
	ln -s a/b/secret host-link
	ln -s a/b host-dir
	local route
	for route in 'mv a z; cat z/b/secret' 'mv a/b c; cat c/secret' 'ln a/b/secret l; cat l' \
		'ln -s a/b/secret l; cat l' 'cat host-link' 'cat host-dir/../b/secret' \
		'cat /proc/self/cwd/a/b/secret' 'cp -a a z; cat z/b/secret' \
		'mv a/b/secret s; cat s' 'mv a z; mv z a; cat a/b/secret'; do
		contains "$(unionjail run -q sh -c "$route")" marker
		exits 1 unionjail run --hide a/b/secret sh -c "$route"
		lacks "$out" marker
	done
}

test_a_hard_link_on_the_host_does_not_shed_a_hide_rule() {
	put secret ~/.ssh/id_test
	ln secret twin
	ln ~/.ssh/id_test key
	same "$(readable --allow ~/.ssh -- twin key)" 'twin key '
	same "$(readable --hide secret -- twin key)" ''
}

test_links_beside_a_file_do_not_vouch_for_one_elsewhere() {
	put far/secret here/plain
	ln far/secret here/a
	ln far/secret here/b
	ln here/plain here/twin
	same "$(readable --hide far/secret -- here/{plain,a,b,twin})" 'here/plain here/twin '
}

test_a_path_means_what_the_user_meant() {
	put real/inner/secret real/beside ~/private
	ln -s real/inner link
	local spelling
	for spelling in real/inner/secret ./real//inner/ real/inner/. "$PWD/real/inner" link link/ \
		link/secret link/../inner ../work/real 'real/*/secret' 'sec*' '**/inner' \
		'/**/secret' 'link/s?cre[t]'; do
		same "$spelling: $(readable --hide "$spelling" -- real/inner/secret)" "$spelling: "
	done
	same "$(readable --hide link/../beside -- real/beside link/secret)" 'link/secret '
	same "$(readable --hide '~/private' -- ~/private)" ''
	same "$(readable --chdir real --hide beside -- beside)" ''
	same "$(readable --chdir real --hide real/beside -- beside)" ''
}

test_a_wildcard_without_a_slash_matches_at_any_depth_below_here() {
	put a.pem .b.pem deep/er/c.pem plain ~/d.pem
	local files=(a.pem .b.pem deep/er/c.pem plain ../home/d.pem)
	same "$(readable --hide '*.pem' -- "${files[@]}")" 'plain ../home/d.pem '
	same "$(readable --hide './*.pem' -- "${files[@]}")" 'deep/er/c.pem plain ../home/d.pem '
}

test_glob_characters_in_real_names_are_literal() {
	put 'w[1]*\x/a[1]' 'w[1]*\x/a1' 'w[1]*\x/k.pem' 'h[o]me?/.ssh/id' 'home1/.ssh/id'
	same "$(HOME="$PWD/h[o]me?" readable -- 'h[o]me?/.ssh/id' home1/.ssh/id)" 'home1/.ssh/id '
	cd 'w[1]*\x' || return
	same "$(readable --hide '*.pem' -- k.pem a1)" 'a1 '
	same "$(readable --hide 'a[1]' -- 'a[1]' a1 k.pem)" 'k.pem '
	same "$(readable --hide 'a\[1]' -- 'a[1]' a1)" 'a1 '
	same "$(readable --hide . --allow 'a[1]' -- 'a[1]' a1)" 'a[1] '
}

test_paths_with_a_base_are_the_jails() {
	put layer/data/secret layer/data/plain
	ln -s /data layer/link
	local spelling
	for spelling in /data/secret layer/data/secret "$PWD/layer/data/secret" layer/link/secret \
		/link/../data/secret; do
		same "$(readable --base / --base layer --hide "$spelling" -- /data/{secret,plain})" \
			'/data/plain '
	done
	cd layer/data || return
	same "$(readable --base / --base .. --hide secret -- secret plain)" 'plain '
}

test_allow_exempts_only_what_it_names() {
	put dir/a dir/sub/b dir/sub/c ~/.ssh/id_test ~/.ssh/known_hosts
	same "$(unionjail run --hide dir --allow dir/sub/b find dir)" $'dir\ndir/sub\ndir/sub/b'
	same "$(unionjail run --allow dir/sub/b --hide dir find dir)" $'dir\ndir/sub\ndir/sub/b'
	same "$(unionjail run --allow ~/.ssh/known_hosts ls ~/.ssh)" known_hosts
	same "$(readable --allow ~ -- ~/.ssh/id_test)" ''
	same "$(readable --allow ~/.ssh/ -- ~/.ssh/id_test)" "$HOME/.ssh/id_test "
}

test_credentials_are_hidden_and_what_builds_need_is_not() {
	cd ~ || return
	local secrets=(.ssh/id_test .gnupg/k .aws/credentials .config/gcloud/db .kube/config .netrc
		.git-credentials .config/gh/hosts.yml .npmrc .pypirc .cargo/credentials.toml
		.docker/config.json .claude/.credentials.json .codex/auth.json .password-store/a
		.local/share/keyrings/k .mozilla/firefox/p/cookies .config/chromium/Default/Cookies
		.bash_history .zsh_history .python_history .node_repl_history
		.local/share/fish/fish_history moved/gcloud/db keys/k)
	local needed=(.gitconfig .bashrc .cargo/config.toml .cargo/registry/x .m2/repository/x
		.cache/pip/x .config/pip/pip.conf .config/git/config .local/bin/x .npm/x)
	put "${secrets[@]}" "${needed[@]}"
	export XDG_CONFIG_HOME=$HOME/moved GNUPGHOME=$HOME/keys
	same "$(readable -- "${secrets[@]}" "${needed[@]}")" "${needed[*]} "
}

test_a_credential_kept_behind_a_link_is_hidden_where_it_is() {
	put dotfiles/ssh/id_test
	same "$(readable -- dotfiles/ssh/id_test)" 'dotfiles/ssh/id_test '
	ln -s "$PWD/dotfiles/ssh" ~/.ssh
	same "$(readable -- dotfiles/ssh/id_test ~/.ssh/id_test)" ''
}

root_test_the_systems_and_other_users_secrets_are_hidden() {
	local secrets=(/etc/shadow /etc/shadow- /etc/gshadow /etc/ssh/ssh_host_test_key
		/etc/ssl/private/k /home/other/.ssh/id_test /srv/odd/.aws/credentials)
	put "${secrets[@]/#/layer}" layer/etc/ssh/ssh_host_test_key.pub
	echo 'odd:x:1500:1500::/srv/odd:/bin/sh' >layer/etc/passwd
	same "$(readable --base / --base layer -- "${secrets[@]}" /etc/ssh/ssh_host_test_key.pub)" \
		'/etc/ssh/ssh_host_test_key.pub '
}

test_no_route_changes_a_read_only_path() {
	put a/kept/file
	ln -s a/kept link
	local route
	for route in 'echo x >a/kept/file' 'echo x >>a/kept/file' 'rm a/kept/file' 'touch a/kept/new' \
		'mkdir a/kept/new' 'chmod 600 a/kept/file' 'mv a/kept/file out' \
		'echo x >new; mv new a/kept/file' 'echo x >link/../kept/file' \
		'mv a z && echo x >z/kept/file'; do
		unionjail run -q sh -c "$route"
		exits nonzero unionjail run --read-only a/kept/ sh -c "$route"
		contains "$route: $err" 'Read-only file system'
	done
	# The directory is a mount point as well, so these fail earlier and with other errors.
	for route in 'mv a/kept out' 'ln a/kept/file l && echo x >l'; do
		unionjail run -q sh -c "$route"
		exits nonzero unionjail run --read-only a/kept sh -c "$route"
		exits nonzero unionjail run --read-only 'a/k*' sh -c "$route"
	done
	same "$(unionjail run -q --read-only link sh -c 'touch a/new && cat a/kept/file')" \
		'marker in a/kept/file'
}

test_a_hard_link_on_the_host_does_not_shed_a_read_only_rule() {
	put kept/file
	ln kept/file twin
	local script='echo changed >twin; cat kept/file'
	same "$(unionjail run -q sh -c "$script")" changed
	same "$(unionjail run -q --read-only kept sh -c "$script")" 'marker in kept/file'
}
