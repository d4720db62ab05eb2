# shellcheck shell=bash disable=SC2016,SC2154,SC2317
# The commands that the README and the recipes show, run as they stand. Functions stand in for what
# would reach the network or change this machine.

# shown FILE HEADING [LANGUAGE]: the code blocks below that heading, up to the next.
shown() {
	awk -v heading="$2" -v opening='```'"${3:-sh}" '
		/^```/ { fenced = !fenced; wanted = fenced && $0 == opening; next }
		!fenced && /^#/ { here = $0 == heading }
		here && wanted { print; found = 1 }
		END { exit !found }' "$PROJECT/$1"
}

# follow FILE HEADING [SED-SCRIPT]: leaves what the commands printed in $out and $err.
follow() {
	shown "$1" "$2" | sed "${3:-}" >"$T/commands"
	exits 0 bash -e "$T/commands"
}

# script PATH LINE...
script() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
	chmod +x "$1"
}

test_the_readme_transcript_is_what_the_demo_prints() {
	anywhere() {
		sed -E 's,/[^ ]*/demo\.[^/ ]*,HOME,; s,/usr/bin/,/bin/,; s/\<[0-9]{5}\>/PORT/; /./,$!d'
	}
	TMPDIR=$T "$PROJECT/scripts/demo" "$PROJECT/build" 2>&1 | anywhere >printed
	shown README.md "# unionjail" console | anywhere | diff - printed
}

test_the_readmes_first_commands_are_make_targets() {
	make() {
		command make -C "$PROJECT" BUILD="$T/build" --dry-run "$@"
	}
	export -f make
	follow README.md "# unionjail"
	contains "$out" scripts/demo
	contains "$out" tests/harness/run
}

test_the_readmes_tour() {
	script install.sh 'echo installed >tool'
	follow README.md "## Use"
	contains "$out" +installed
	contains "$err" openat
	contains "$(<run.json)" '"verdict": "ok"'
	test ! -e tool
}

test_every_link_leads_to_a_file() {
	for page in "$PROJECT"/*.md "$PROJECT"/docs/*.md; do
		while read -r link; do
			[[ $link == *://* || -e ${page%/*}/$link ]] || die "$page links to $link"
		done < <(grep -oP '\]\(\K[^)#]+' "$page" || true)
	done
}

test_the_limits_example() {
	follow docs/limits.md "# Limits"
	contains "$(<run.json)" '"verdict": "ok"'
}

test_recipe_try_an_installer() {
	echo '# mine' >~/.bashrc
	script "$T/served" 'mkdir -p ~/.local/bin' 'echo "PATH=~/.local/bin:\$PATH" >>~/.bashrc' \
		'printf "#!/bin/sh\necho tool 1\n" >~/.local/bin/tool' 'chmod +x ~/.local/bin/tool'
	curl() {
		cp "$T/served" "${*: -1}"
	}
	export -f curl
	script package/usr/bin/tool 'echo tool 2'
	mkdir package/DEBIAN
	printf '%s\n' "Package: tool" "Version: 2" "Architecture: all" "Maintainer: t" "Description: t" \
		>package/DEBIAN/control
	dpkg-deb --root-owner-group --build package tool.deb

	follow docs/recipes.md "## Try an installer"
	for line in "M $HOME/.bashrc" '+PATH=' "tool 1" "tool 2"; do
		contains "$out" "$line"
	done
	same "$(~/.local/bin/tool) $(<~/.bashrc)" "tool 1 # mine"
	test ! -e /usr/bin/tool
}

test_recipe_fence_a_coding_agent() {
	git init -q project
	echo invented-secret >project/.env
	echo broken >project/code
	script project/run-tests 'grep fixed code && echo tests pass'
	script "$T/bin/agent" 'echo "key $AGENT_API_KEY"' 'cat .env' 'touch .git/hooks/evil ~/stray' \
		'echo fixed >code'
	export PATH=$T/bin:$PATH AGENT_API_KEY=invented-key

	follow docs/recipes.md "## Fence a coding agent" '/^unionjail commit/a sed "s/^/host: /" code'
	for line in "key invented-key" +fixed "tests pass" "host: fixed"; do
		contains "$out" "$line"
	done
	lacks "$out" invented-secret
	same "$(<project/code)" broken
	test ! -e ~/stray -a ! -e project/.git/hooks/evil
}

test_recipe_grade_submissions_in_parallel() {
	echo 6 7 >input.txt
	echo 42 >expected.txt
	script submissions/adds 'read a b; echo $((a + b))'
	script submissions/cheats 'cat expected.txt || sh submissions/multiplies'
	script submissions/crashes 'kill -SEGV $$'
	script submissions/multiplies 'read a b; echo $((a * b))'
	follow docs/recipes.md "## Grade submissions in parallel"
	same "$(xargs <<<"$out")" "adds ok wrong cheats exit wrong crashes signal wrong multiplies ok right"
}

test_recipe_jail_a_service_in_a_debootstrap_tree() {
	sudo() {
		local tree=${*: -1} applet
		same "$1" debootstrap
		mkdir -p "$tree/bin"
		# shellcheck disable=SC2046
		cp --parents /bin/busybox $(ldd /bin/busybox | grep -o '/[^ ]*') "$tree"
		for applet in sh mkdir; do
			ln -s busybox "$tree/bin/$applet"
		done
	}
	export -f sudo same
	port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	follow docs/recipes.md "## Jail a service in a debootstrap tree" "s/:8080/:$port/"
	contains "$out" hello
	contains "$(tar -tf web.tar)" srv/www/index.html
	test ! -e tree/srv
	same "$(unionjail status web)" ""
}
