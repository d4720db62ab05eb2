"""Each section runs in a process of its own, as root or as an ordinary user."""
import ctypes
import dataclasses
import json
import os
import pwd
import stat
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

from bench.process import end_descendants, run
from bench.race import Result

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER = 4, 36
# Whom root becomes, when it did not come by sudo.
SPARE_ID = 4242

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def enter_mount_namespace() -> None:
    """An ordinary user becomes root of a user namespace for it."""
    uid, gid = os.geteuid(), os.getegid()
    checked(libc.unshare(CLONE_NEWNS | (CLONE_NEWUSER if uid else 0)))
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"0 {uid} 1")
        Path("/proc/self/gid_map").write_text(f"0 {gid} 1")
    run(["mount", "--make-rprivate", "/"])


def become_ordinary_user(home: Path) -> None:
    """In our mount namespace alone, the user may open /dev/fuse and has an account."""
    uid, gid = (int(os.environ.get(name, 0)) or SPARE_ID for name in ("SUDO_UID", "SUDO_GID"))
    os.chown(home, uid, gid)
    fixtures = Path(tempfile.mkdtemp(dir=home.parent))
    run(["mount", "-t", "tmpfs", "tmpfs", fixtures])
    os.mknod(fixtures / "fuse", stat.S_IFCHR, os.stat("/dev/fuse").st_rdev)
    os.chmod(fixtures / "fuse", 0o666)
    run(["mount", "--bind", fixtures / "fuse", "/dev/fuse"])
    if all(account.pw_uid != uid for account in pwd.getpwall()):
        (fixtures / "passwd").write_text(
            Path("/etc/passwd").read_text() + f"bench:x:{uid}:{gid}::{home}:/bin/sh\n")
        run(["mount", "--bind", fixtures / "passwd", "/etc/passwd"])
    os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
    # Changing ids cleared it, which would close /proc/self to us.
    checked(libc.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0))


def assume(who: str, home: Path, mounts: bool) -> None:
    checked(libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
    if os.geteuid() == 0:
        enter_mount_namespace()
        if who == "user":
            become_ordinary_user(home)
    if mounts and os.geteuid() != 0:
        enter_mount_namespace()


def in_worker(who: str, home: Path, mounts: bool, work: Callable[[], list[Result]]) -> list[Result]:
    """Whatever `work` starts or mounts has ended when this returns."""
    with tempfile.TemporaryFile("w+") as results:
        sys.stdout.flush()
        pid = os.fork()
        if pid == 0:
            status = 1
            try:
                assume(who, home, mounts)
                json.dump([dataclasses.asdict(result) for result in work()], results)
                results.flush()
                status = 0
            except Exception:
                traceback.print_exc()
            finally:
                end_descendants()
                os._exit(status)
        if os.waitpid(pid, 0)[1]:
            raise SystemExit("bench: a section could not be run")
        results.seek(0)
        return [Result(**fields) for fields in json.load(results)]
