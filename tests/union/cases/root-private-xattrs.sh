# Trusted attributes survive a change, and other users can neither list nor read them.
base() {
	echo data >f
	setfattr -n trusted.note -v kept f
	setfattr -n user.note -v open f
}
act() {
	echo more >>f
	setfattr -n trusted.overlay.metacopy -v y f
	getfattr -d -m - f | sort
	setpriv --reuid 4201 --regid 4201 --clear-groups --inh-caps -all getfattr -d -m - f
}
