# shellcheck shell=bash
# What the cases about stored jails share.

export STATE=$HOME/.local/state/unionjail

# jailed SCRIPT [OPTION]...: run it in the jail `j`.
jailed() {
	unionjail run --quiet --name j "${@:2}" bash -ec "$1"
}

# changes_of NAME: the jail's status, with the paths relative to here.
changes_of() {
	unionjail status "$1" | sed "s|$PWD/||g"
}

changes() {
	changes_of j
}

# lines LINE...
lines() {
	printf '%s\n' "$@"
}

# on_terminal COMMAND [EXPECT TYPE]...
on_terminal() {
	python3 "$PROJECT/tests/review/terminal.py" "$@"
}

# as_each FUNCTION: for a root case that must mount. In a new directory, FUNCTION_setup runs as root
# and FUNCTION as its owner: once root, and once the ordinary user.
as_each() {
	local id
	for id in 0 "$ORDINARY_ID"; do
		mkdir "$T/$id" "$T/$id/home" "$T/$id/work"
		(
			cd "$T/$id/work" || exit
			"$1_setup"
			chown -R "$id:$id" "$T/$id"
			# shellcheck disable=SC2016
			env HOME="$T/$id/home" T="$T/$id" setpriv --reuid "$id" --regid "$id" \
				--clear-groups bash -c \
				'. "$PROJECT/tests/harness/assert.sh"; . "$PROJECT/tests/review/jails.sh"
				eval "$0"; "$1"' "$(declare -f "$1")" "$1"
		)
	done
}
