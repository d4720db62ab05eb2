# A file's change time moves with each change to it, and a directory's stays when only a file in it is edited.
base() {
	mkdir d
	touch d/chmod d/link d/rename d/xattr d/write d/same
}
act() {
	python3 -c '
import os, time
for name, change in (("chmod", lambda p: os.chmod(p, 0o600)), ("xattr", lambda p: os.setxattr(p, "user.a", b"")),
                     ("write", lambda p: os.truncate(p, 5)), ("same", os.stat), ("link", lambda p: os.link(p, "l")),
                     ("rename", lambda p: os.rename(p, "r"))):
    fd = os.open("d/" + name, os.O_PATH)
    file, parent = os.fstat(fd).st_ctime_ns, os.stat("d").st_ctime_ns
    time.sleep(0.02); change("d/" + name)
    print(name, os.fstat(fd).st_ctime_ns > file, os.stat("d").st_ctime_ns > parent)'
}
