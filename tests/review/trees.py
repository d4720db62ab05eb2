"""Random trees and random scripts to run in them, and what makes two trees equal.

As a program, `trees.py SEED` runs one script in the current directory.
"""
import os
import random
import shutil
import stat
import sys
import tarfile

NAMES = [b"a", b"b", b"c", b"d", b"e", b"a b", b"a.b", b"-x", b"new\nline", b"\xff\xfe",
         b"\x1b[31m", "caf\u00e9".encode(), b"back\\slash", b"L" * 255]
# An image layer has no spelling for these.
MARKER_NAMES = [b".wh.a", b".wh..wh..opq"]


def walk(root, below=b""):
    for name in sorted(os.listdir(os.path.join(root, below))):
        path = os.path.join(below, name)
        yield path
        if stat.S_ISDIR(os.lstat(os.path.join(root, path)).st_mode):
            yield from walk(root, path)


def describe(root, xattrs=True):
    """Each path's type, mode, contents, link count, first hard link and extended attributes."""
    tree, first_names = {}, {}
    for path in walk(root):
        full = os.path.join(root, path)
        found = os.lstat(full)
        facts = [stat.filemode(found.st_mode)]
        if not stat.S_ISDIR(found.st_mode):
            facts += [found.st_nlink, first_names.setdefault(found.st_ino, path)]
        if stat.S_ISLNK(found.st_mode):
            facts.append(os.readlink(full))
        elif stat.S_ISREG(found.st_mode):
            with open(full, "rb") as file:
                facts.append(file.read())
        if xattrs and not stat.S_ISLNK(found.st_mode):
            facts += [(key, os.getxattr(full, key)) for key in sorted(os.listxattr(full))
                      if key.startswith("user.")]
        tree[path] = facts
    return tree


def remove(path):
    if os.path.islink(path) or not os.path.isdir(path):
        if os.path.lexists(path):
            os.unlink(path)
        return
    os.chmod(path, 0o700)
    for name in os.listdir(path):
        remove(os.path.join(path, name))
    os.rmdir(path)


class Script:
    """Its choices depend only on the seed and on what the tree holds."""

    def __init__(self, root, seed):
        self.root = root
        self.dice = random.Random(seed)
        self.names = NAMES + (MARKER_NAMES if has_marker_names(seed) else [])

    def old(self, test=lambda mode: True):
        paths = [os.path.join(self.root, path) for path in walk(self.root)]
        return self.dice.choice([path for path in paths if test(os.lstat(path).st_mode)])

    def new(self):
        try:
            parent = self.old(stat.S_ISDIR) if self.dice.random() < 0.7 else self.root
        except IndexError:
            parent = self.root
        return os.path.join(parent, self.dice.choice(self.names))

    def any(self):
        return self.new() if self.dice.random() < 0.6 else self.old()

    def write(self, path, mode):
        with open(path, mode) as file:
            file.write(b"%d\n" % self.dice.randrange(10 ** 9))

    def create(self):
        self.write(self.new(), "xb")

    def mkdir(self):
        os.mkdir(self.new())

    def symlink(self):
        os.symlink(self.dice.choice([b"a", b"../b", b"/nowhere"]), self.new())

    def fifo(self):
        os.mkfifo(self.new())

    def link(self):
        os.link(self.old(stat.S_ISREG), self.new())

    def edit(self):
        self.write(self.old(stat.S_ISREG), self.dice.choice(["ab", "wb"]))

    def chmod(self):
        path = self.old(lambda mode: not stat.S_ISLNK(mode))
        os.chmod(path, self.dice.choice([0o755, 0o700, 0o750, 0o555]))

    def xattr(self):
        path = self.old(stat.S_ISREG)
        os.setxattr(path, "user.k", b"%d" % self.dice.randrange(10 ** 9))

    def delete(self):
        remove(self.old())

    def rename(self):
        os.rename(self.old(), self.any())

    def rename_directory(self):
        os.rename(self.old(stat.S_ISDIR), self.new())

    def replace(self):
        source, target = self.old(), self.old()
        if not (source + b"/").startswith(target + b"/"):
            remove(target)
            os.rename(source, target)

    def swap(self):
        first, second, aside = self.old(), self.old(), os.path.join(self.root, b"aside")
        os.rename(first, aside)
        os.rename(second, first)
        os.rename(aside, second)

    def remake(self):
        path = self.old()
        remove(path)
        if self.dice.random() < 0.7:
            os.mkdir(path)
            path = os.path.join(path, self.dice.choice(self.names))
        self.write(path, "xb")

    def play(self, moves, count):
        for _ in range(count):
            try:
                self.dice.choice(moves)()
            except (OSError, IndexError):
                pass

    def grow(self):
        self.play([self.create] * 6 + [self.mkdir] * 5 + [self.link] * 2 +
                  [self.symlink, self.fifo, self.chmod, self.xattr], 50)

    def change(self):
        self.play([self.create, self.create, self.mkdir, self.symlink, self.fifo, self.link,
                   self.edit, self.edit, self.chmod, self.xattr, self.delete, self.rename,
                   self.rename, self.rename_directory, self.replace, self.swap, self.remake],
                  self.dice.choice([2, 5, 12, 30]))


def has_marker_names(seed):
    return seed % 4 == 0


def grow(root, seed):
    os.mkdir(root)
    Script(root, seed + 4 * 10 ** 6).grow()


def apply_layer(layer, prefix, root):
    """As the OCI image specification has it: whiteouts apply to the layers below."""
    def place(name):
        return os.path.normpath(os.path.join(root, os.path.relpath(os.fsencode(name), prefix)))

    modes = {}
    for path in [b""] + list(walk(root)):
        path = os.path.normpath(os.path.join(root, path))
        if stat.S_ISDIR(os.lstat(path).st_mode):
            modes[path] = os.lstat(path).st_mode
            os.chmod(path, 0o700)
    with tarfile.open(layer) as archive:
        members = [member for member in archive if place(member.name).startswith(root + b"/")]
        for member in members:
            directory, name = os.path.split(place(member.name))
            if name.startswith(b".wh."):
                remove(os.path.join(directory, name[4:]))
        for member in members:
            path = place(member.name)
            if os.path.basename(path).startswith(b".wh."):
                continue
            if not member.isdir() or os.path.islink(path) or not os.path.isdir(path):
                remove(path)
            if member.isdir():
                os.makedirs(path, exist_ok=True)
                modes[path] = member.mode
            elif member.issym():
                os.symlink(member.linkname, path)
            elif member.islnk():
                os.link(place(member.linkname), path)
            elif member.isfifo():
                os.mkfifo(path)
            else:
                with open(path, "wb") as file:
                    shutil.copyfileobj(archive.extractfile(member), file)
            if member.isfile() or member.isfifo():
                os.chmod(path, member.mode)
    for path, mode in modes.items():
        if os.path.realpath(path) == path and os.path.isdir(path):
            os.chmod(path, stat.S_IMODE(mode))


if __name__ == "__main__":
    Script(os.getcwdb(), int(sys.argv[1])).change()
