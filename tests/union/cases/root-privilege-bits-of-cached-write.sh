# shellcheck shell=sh
# A write takes a file's capabilities, and its set-id bits unless the writer may keep them.
base() {
	mkdir -m 1777 d
	for name in by-root by-plain-root by-user then-chown; do
		echo first >"d/$name"
		setfattr -n security.capability -v 0x0000000200200000000000000000000000000000 "d/$name"
		chmod 4777 "d/$name"
	done
}
act() {
	echo more >>d/by-root
	setpriv --bounding-set -fsetid sh -c 'echo more >>d/by-plain-root'
	setpriv --reuid 4201 --regid 4201 --clear-groups sh -c 'echo more >>d/by-user'
	setfattr -x security.capability d/then-chown
	chown : d/then-chown
	getfattr -n security.capability d/* 2>&1
	stat -c '%n %a %s' d/*
}
