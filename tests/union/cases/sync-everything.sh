# Base files and directories can be synced, changed or not, and the filesystem has room.
base() {
	mkdir d
	touch d/f
}
act() {
	for round in base changed; do
		sync d/f d . && sync -d d/f && sync -f .
		echo "$round $?"
		echo more >>d/f
	done
	python3 -c '
import os
s = os.statvfs(".")
print(s.f_blocks >= s.f_bfree >= s.f_bavail > 0, s.f_bsize, s.f_namemax, s.f_flag & os.ST_RDONLY)'
}
