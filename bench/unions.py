"""The union filesystems, each with its default settings."""
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from bench.process import run, wait_until_alone
from bench.site import Site

LAYERS = "lowerdir={lower},upperdir={top}/upper,workdir={top}/work"
MOUNT_COMMANDS = {
    "overlayfs": ["mount", "-t", "overlay", "overlay", "-o", LAYERS + "{xattrs}"],
    "unionfuse": ["unionfuse", "-o", LAYERS],
    "fuse-overlayfs": ["fuse-overlayfs", "-o", LAYERS],
    "unionfs-fuse": ["unionfs", "-o", "cow", "{top}/upper=RW:{lower}=RO"],
}
VIEWS = ["native", *MOUNT_COMMANDS]
FUSE_PEERS = ["fuse-overlayfs", "unionfs-fuse"]


def in_user_namespace() -> bool:
    return Path("/proc/self/uid_map").read_text().split()[2] == "1"


@contextlib.contextmanager
def mounted(site: Site, union: str, lower: Path) -> Iterator[Path]:
    with site.temporary() as top:
        for name in "upper", "work", "mnt":
            os.mkdir(top / name)
        # Without it, overlayfs in a user namespace cannot mark a directory.
        xattrs = ",userxattr" if in_user_namespace() else ""
        run([word.format(lower=lower, top=top, xattrs=xattrs) for word in MOUNT_COMMANDS[union]]
            + [str(top / "mnt")])
        try:
            yield top / "mnt"
        finally:
            run(["umount", "--lazy", top / "mnt"])
            wait_until_alone()


def view(site: Site, name: str, lower: Path,
         writable: bool) -> contextlib.AbstractContextManager[Path]:
    """A directory that shows `lower` and leaves it unchanged."""
    if name != "native":
        return mounted(site, name, lower)
    return site.copy_of(lower) if writable else contextlib.nullcontext(lower)
