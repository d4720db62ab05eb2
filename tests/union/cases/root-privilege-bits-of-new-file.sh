# shellcheck shell=sh
# A write through the descriptor that created a file drops its privileges like any other write.
base() {
	mkdir -m 1777 d
}
act() {
	exec 3>d/capable
	setfattr -n security.capability -v 0x0000000200200000000000000000000000000000 d/capable
	chmod 4755 d/capable
	echo more >&3
	getfattr -n security.capability d/capable >/dev/null 2>&1
	echo "capability $?"
	setpriv --reuid 4201 --regid 4201 --clear-groups sh -c \
		'exec 4>d/set-id; chmod 6755 d/set-id; echo more >&4'
	stat -c '%n %a %s' d/capable d/set-id
}
