"""Where one identity's races take place."""
import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.process import run


@dataclass(frozen=True)
class Site:
    # Every input, upper layer and stored jail lies below it, and so on one filesystem.
    root: Path
    seed: int
    size: float
    # The user's own command, and where to run it.
    command: tuple[str, ...]
    command_directory: Path

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.size))

    def input(self, make: Callable[["Site", Path], None]) -> Path:
        """The directory that `make` fills, made on first use. Nothing may change it."""
        path = self.root / make.__name__
        if not path.exists():
            partial = path.with_suffix(".partial")
            run(["rm", "-rf", partial])
            partial.mkdir()
            make(self, partial)
            partial.rename(path)
            run(["sync", "--file-system", path])
        return path

    @contextlib.contextmanager
    def temporary(self) -> Iterator[Path]:
        path = Path(tempfile.mkdtemp(dir=self.root))
        try:
            os.chmod(path, 0o755)
            yield path
        finally:
            # overlayfs leaves a directory with no permissions in its workdir.
            run(["chmod", "-fR", "u+rwX", path], check=False)
            run(["rm", "-rf", "--one-file-system", path])

    @contextlib.contextmanager
    def copy_of(self, source: Path) -> Iterator[Path]:
        with self.temporary() as path:
            run(["cp", "-a", "--reflink=never", f"{source}/.", path])
            yield path
