"""The workloads' inputs. Each function fills a directory, the same way for the same seed."""
import os
import random
import shutil
from pathlib import Path

from bench.process import run, shell
from bench.site import Site

MIB = 1 << 20
PAST = 1_600_000_000
TREE_FILES = 2000
LARGE_FILE_MIB = 128
C_FILES = 30
WORDS = "static const struct return while size index buffer length error needle".split()

MAKEFILE = """\
CFLAGS = -O0 -Iinclude/first -Iinclude/second -Iinclude
program: $(patsubst %.c,%.o,$(wildcard src/*.c))
\t$(CC) -o $@ $^
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (PAST, PAST))


def fill_tree(directory: Path, count: int, seed: int) -> None:
    """Like a source tree: some 15 files in a directory, of 2 KiB at the median."""
    dice = random.Random(seed)
    text = "\n".join(" ".join(dice.choices(WORDS, weights=[900] * 10 + [9], k=9))
                     for _ in range(20000))
    directories = [directory]
    for number in range(count):
        if dice.random() < 1 / 15:
            parent = dice.choice([path for path in directories[-50:] + [directory]
                                  if len(path.parts) < len(directory.parts) + 5])
            directories.append(parent / f"{dice.choice(WORDS)}{number}")
        size = min(int(dice.lognormvariate(7.6, 1.1)), 1 << 16)
        start = dice.randrange(len(text) - size)
        write(directories[-1] / f"{dice.choice(WORDS)}-{number}.txt", text[start:start + size])


def nothing(site: Site, directory: Path) -> None:
    pass


def tree(site: Site, directory: Path) -> None:
    fill_tree(directory / "tree", site.scaled(TREE_FILES), site.seed)


def archive(site: Site, directory: Path) -> None:
    run(["tar", "-cf", directory / "tree.tar", "--sort=name", "tree"], site.input(tree))


def repository(site: Site, directory: Path) -> None:
    """Git is told to ignore inode numbers, so that no union has to hash every file again."""
    tree(site, directory)
    run(shell("""
        git init -q
        git config core.checkStat minimal
        git config core.trustCtime false
        git add .
        git -c user.name=bench -c user.email=bench@localhost commit -qm tree
        git gc -q
        echo new >tree/untracked"""), directory)


def large_file(site: Site, directory: Path) -> None:
    dice = random.Random(site.seed)
    with open(directory / "large", "wb") as file:
        for _ in range(site.scaled(LARGE_FILE_MIB)):
            file.write(dice.randbytes(MIB))


def python_library(site: Site, directory: Path) -> None:
    """The standard library of the system's Python, with its compiled files."""
    library = run(["python3", "-c", "import os; print(os.path.dirname(os.__file__))"]).output
    shutil.copytree(library.strip(), directory / "lib", ignore=shutil.ignore_patterns(
        "test", "site-packages", "config-*", "idlelib", "*.opt-?.pyc"))


def c_project(site: Site, directory: Path) -> None:
    """Small files with many headers, which are found last on a search path."""
    dice = random.Random(site.seed)
    units, headers = range(site.scaled(C_FILES)), range(100)
    write(directory / "Makefile", MAKEFILE)
    for place in "first", "second":
        write(directory / "include" / place / "unused.h", "")
    for number in headers:
        write(directory / f"include/header{number}.h",
              f"#define VALUE{number} {dice.randrange(1000)}\n")
    for number in units:
        used = dice.sample(headers, 15)
        write(directory / f"src/unit{number}.c",
              "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
              + "".join(f'#include "header{header}.h"\n' for header in used)
              + f"int unit{number}(void) {{ return {'+'.join(f'VALUE{h}' for h in used)}; }}\n")
    write(directory / "src/main.c",
          "#include <stdio.h>\n" + "".join(f"int unit{number}(void);\n" for number in units)
          + f"int main(void) {{ printf(\"%d\\n\", {'+'.join(f'unit{n}()' for n in units)}); }}\n")
