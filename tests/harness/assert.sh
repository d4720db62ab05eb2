# shellcheck shell=bash
# What every end-to-end case can use. A case fails at the first command that does.
#
# It starts in the empty $T/work, with HOME=$T/home, and the programs and probes on PATH. $WHO is
# root or user. SCALE=full asks for the long form of a case, and SEED for another random sequence.
# $PATIENCE is the factor by which to stretch deadlines on a slow machine, and $SANITIZE is not
# empty when the programs were built with sanitizers.
set -Eeuo pipefail
shopt -s inherit_errexit
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR

die() {
	local frame
	for ((frame = ${#BASH_LINENO[@]} - 2; frame > 0; frame--)); do
		printf '%s:%s: ' "${BASH_SOURCE[frame]##*/}" "${BASH_LINENO[frame - 1]}" >&2
	done
	echo "$*" >&2
	exit 1
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] || die "expected '$2', got '$1'"
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || die "expected '$2' in '$1'"
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] || die "did not expect '$2' in '$1'"
}

# exits STATUS|nonzero COMMAND...: leaves what it printed in $out and $err.
exits() {
	local want=$1 got=0
	shift
	"$@" >"$T/stdout" 2>"$T/stderr" || got=$?
	out=$(tr -d '\0' <"$T/stdout") err=$(tr -d '\0' <"$T/stderr")
	[[ $got == "$want" || ($want == nonzero && $got != 0) ]] ||
		die "expected status $want, got $got from: $*"$'\n'"$out"$'\n'"$err"
}

# eventually SECONDS COMMAND...
eventually() {
	local deadline=$((${EPOCHREALTIME/./} + $1 * PATIENCE * 1000000))
	shift
	until "$@"; do
		((${EPOCHREALTIME/./} < deadline)) || die "never came true: $*"
		sleep 0.02
	done
}

# scaled QUICK FULL: how many rounds to run.
scaled() {
	if [[ $SCALE == full ]]; then echo "$2"; else echo "$1"; fi
}

# snapshot DIR: names, types, modes, link counts, targets and contents, for comparing two trees.
snapshot() (
	cd "$1"
	find . -mindepth 1 \( -type d -printf '%p %y %m\n' -o -printf '%p %y %m %n %s %l\n' \) | sort
	find . -type f -print0 | sort -z | xargs -0 -r sha1sum
)
