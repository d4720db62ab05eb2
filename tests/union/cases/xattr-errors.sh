# Extended attribute calls on a base file give the usual errors, and a refused one changes nothing.
base() {
	touch f
	ln -s f link
	setfattr -n user.old -v value f
}
act() {
	python3 -c '
import ctypes, os
from calls import attempt, checked, libc
attempt(os.setxattr, "f", "user.old", b"x", os.XATTR_CREATE)
attempt(os.setxattr, "f", "user.new", b"x", os.XATTR_REPLACE)
attempt(os.getxattr, "f", "user.new"); attempt(os.removexattr, "f", "user.new")
attempt(os.setxattr, "f", "unknown.name", b"x"); attempt(os.getxattr, "f", "unknown.name")
attempt(os.setxattr, "f", "user.", b"x"); attempt(os.setxattr, "f", "user." + "n" * 251, b"x")
attempt(lambda: os.setxattr("link", "user.a", b"x", follow_symlinks=False))
small = ctypes.create_string_buffer(2)
for round in "base", "changed":
    for size in 0, 2:
        attempt(lambda: checked(libc.getxattr(b"f", b"user.old", small, size)))
        attempt(lambda: checked(libc.listxattr(b"f", small, size)))
    os.setxattr("f", "user." + "n" * 250, b"x")'
}
