"""Hold a union against a plain directory: compare.py CASE...

A case is a shell file. base() fills the lower layer, act() works in the union and prints what it
sees, and again(), if there is one, does so after a remount. The right answer is what they print in
a plain copy. The union must also show the same tree as the copy, before and after the remount, and
leave the lower layer as it was. The server gets 1,024 descriptors.

Cases named root-* need several user ids, and run only as the real root.
"""
import contextlib
import difflib
import hashlib
import os
import resource
import stat
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 60 * int(os.environ.get("PATIENCE", 1))
LARGEST_TO_READ = 1 << 30
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin:/usr/sbin",
    "LC_ALL": "C",
    "TZ": "UTC",
    "PYTHONPATH": str(Path(__file__).resolve().parent),
    "PYTHONDONTWRITEBYTECODE": "1",
}


class Fault(Exception):
    pass


def call(case, function, directory):
    script = 'again() { :; }; . "$0"; ' + function
    done = subprocess.run(["sh", "-ec" if function == "base" else "-c", script, case],
                          cwd=directory, env=ENVIRONMENT, capture_output=True, timeout=PATIENCE,
                          text=True, errors="backslashreplace")
    if function == "base" and done.returncode or "Traceback" in done.stderr:
        raise Fault(f"{function}() broke in {directory.name}:\n{done.stdout}{done.stderr}")
    return done.stdout


def describe(name, parent=None, path=".", first_names=None):
    """Yield a line for a file and for each one below it, at any depth."""
    first_names = {} if first_names is None else first_names
    fd = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=parent)
    itself = f"/proc/self/fd/{fd}"
    try:
        info = os.fstat(fd)
        yield (f"{path!r} {stat.filemode(info.st_mode)} {info.st_uid}:{info.st_gid} "
               f"links {info.st_nlink} is {first_names.setdefault(info.st_ino, path)!r} "
               f"{[(key, os.getxattr(itself, key)) for key in sorted(os.listxattr(itself))]}")
        if stat.S_ISDIR(info.st_mode):
            for entry in sorted(os.listdir(itself)):
                yield from describe(entry, fd, f"{path}/{entry}", first_names)
        elif stat.S_ISLNK(info.st_mode):
            yield f"{path!r} -> {os.readlink('', dir_fd=fd)!r}"
        elif stat.S_ISREG(info.st_mode) and info.st_size < LARGEST_TO_READ:
            yield f"{path!r} holds {hashlib.sha1(Path(itself).read_bytes()).hexdigest()}"
    except OSError as error:
        yield f"{path!r} {error.strerror}"
    finally:
        os.close(fd)


def tree(directory):
    return "\n".join(describe(directory))


def require_same(what, expected, found):
    if expected != found:
        lines = difflib.unified_diff(expected.split("\n"), found.split("\n"), n=1, lineterm="")
        raise Fault("\n  ".join([what] + [line[-200:] for line in lines][2:14]))


def is_real_root():
    return os.geteuid() == 0 and Path("/proc/self/uid_map").read_text().split()[2] != "1"


@contextlib.contextmanager
def mounted(top):
    options = "lowerdir=lower,upperdir=upper,workdir=work" + ",allow_other" * is_real_root()
    server = subprocess.Popen(
        ["unionfuse", "-f", "-o", options, "mnt"], cwd=top,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)))
    try:
        deadline = time.monotonic() + PATIENCE
        while f" {top}/mnt " not in Path("/proc/self/mountinfo").read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise Fault("the server did not mount")
            time.sleep(0.002)
        yield top / "mnt"
    except subprocess.TimeoutExpired:
        server.kill()
        raise Fault("it hung") from None
    finally:
        subprocess.run(["fusermount3", "-uz", top / "mnt"])
        status = server.wait(PATIENCE)
    if status:
        raise Fault(f"the server ended with status {status}")


def check(case, top):
    lower, plain = top / "lower", top / "plain"
    for name in "lower", "plain", "upper", "work", "mnt":
        (top / name).mkdir(parents=True)
    call(case, "base", lower)
    call(case, "base", plain)
    before = tree(lower)
    for function in "act", "again":
        expected = call(case, function, plain)
        if function == "act" and not expected:
            raise Fault("act() printed nothing in a plain directory")
        with mounted(top) as union:
            require_same(f"{function}() differs", expected, call(case, function, union))
            require_same(f"the tree differs after {function}()", tree(plain), tree(union))
    require_same("the lower layer changed", before, tree(lower))


def main():
    cases = [Path(name).resolve() for name in sys.argv[1:]]
    cases = [case for case in cases if is_real_root() or not case.name.startswith("root-")]
    failed = 0
    for case in cases:
        try:
            check(case, Path(case.stem).resolve())
        except Fault as fault:
            failed += 1
            print(f"{case.name}: {fault}", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return failed > 0 or not cases


if __name__ == "__main__":
    sys.exit(main())
