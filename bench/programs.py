"""The programs that race, and a description of them and of the machine."""
import os
import platform
import re
import shutil
from pathlib import Path

from bench.process import run

OURS = ["unionjail", "unionfuse", "bench-calls", "bench-files", "bench-filter", "bench-timer"]
PEERS = ["fuse-overlayfs", "unionfs", "strace", "proot", "bwrap", "firejail", "runsc"]
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


def variable_for(peer: str) -> str:
    return peer.upper().replace("-", "_")


def gather(build: Path, directory: Path) -> None:
    """Ours are copied, since an ordinary user may be unable to reach the checkout."""
    directory.mkdir()
    for name in OURS:
        source = shutil.which(name, path=f"{build}:{os.environ['PATH']}")
        if not source:
            raise SystemExit(f"bench: {name} is not in {build}; run `make all bench-tools`")
        shutil.copyfile(source, directory / name)
        os.chmod(directory / name, 0o755)
    for name in PEERS:
        chosen = os.environ.get(variable_for(name))
        if source := shutil.which(chosen or name):
            os.symlink(os.path.abspath(source), directory / name)
        elif chosen:
            raise SystemExit(f"bench: {variable_for(name)}={chosen} is not a program")


def version(program: Path) -> str:
    if not program.exists():
        return "missing"
    lines = run([program, "--version"], check=False).output.splitlines()
    numbers = [match[0] for line in lines if "fusermount" not in line.lower()
               if (match := re.search(r"\d+\.\d[\w.~]*", line))]
    return numbers[0] if numbers else "unknown version"


def machine(directory: Path) -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    filesystem = run(["findmnt", "-no", "FSTYPE", "-T", directory]).output.split()[-1]
    return {
        "CPU": f"{len(os.sched_getaffinity(0))} x {model[1] if model else platform.machine()}",
        "Memory": f"{memory / (1 << 30):.0f} GiB",
        "Linux": platform.release(),
        "Filesystem": filesystem,
        **{name: version(directory / name) for name in ["unionjail", *PEERS]},
    }
