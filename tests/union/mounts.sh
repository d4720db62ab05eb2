# shellcheck shell=bash
# For the end-to-end files that mount a union.

# The first command of a case that mounts. An ordinary user's case starts over, as root of a user
# namespace.
may_mount() {
	# shellcheck disable=SC2016
	((EUID == 0)) || exec unshare --map-root-user --mount bash -c \
		'. "$PROJECT/tests/harness/assert.sh"; . "$0"; "$1"' "${BASH_SOURCE[1]}" "${FUNCNAME[1]}"
}

declare -A servers

# Reads no attribute of the mount, which would wait for its server.
is_mounted() {
	grep -q " $PWD/$1 .* - fuse" /proc/self/mountinfo
}

# serve OPTIONS [MOUNTPOINT]: leaves the server's pid in ${servers[MOUNTPOINT]}.
serve() {
	local point=${2:-mnt}
	mkdir -p "$point"
	unionfuse -f -o "$1" "$point" &
	servers[$point]=$!
	eventually 20 is_mounted "$point"
}

# unserve [MOUNTPOINT]: the server must end well.
unserve() {
	local point=${1:-mnt}
	fusermount3 -u "$point"
	wait "${servers[$point]}"
}

# serve_layers [LOWERDIR [OPTIONS]]: on mnt, with the upper layer in up.
serve_layers() {
	mkdir -p up work
	serve "lowerdir=${1:-base},upperdir=up,workdir=work${2:+,$2}"
}

# mount_tmpfs DIR [OPTIONS]
mount_tmpfs() {
	mkdir -p "$1"
	mount -t tmpfs -o "${2:-mode=755}" tmpfs "$1"
}

# names DIR: all that lies below it, on one line.
names() {
	find "$1" -mindepth 1 -printf '%P\n' | sort | paste -sd ' '
}

# Reconfiguring a filesystem makes the kernel forget the entries that are not in use.
drop_caches() {
	mount --internal-only --options-mode ignore --options-source disable -o remount,nosuid,nodev mnt
}
