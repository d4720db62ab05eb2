"""Time unionjail and unionfuse against their peers, and check every result.

  python3 -m bench                                  the default sections, in about five minutes
  python3 -m bench fresh -w untar -c 'unionfuse|fuse-overlayfs' -n 2 --as user
  python3 -m bench -- make -j2                      what each layer costs your own command

Your own command also runs natively, several times, with all its effects.
"""
import argparse
import dataclasses
import json
import os
import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench import chart, programs, tables, targets
from bench.process import run
from bench.race import Result, Selection, hold
from bench.sections import SECTIONS
from bench.site import Site
from bench.worker import in_worker


def epilog() -> str:
    lines = [f"  {name:9}{section.title}{'' if section.by_default else ' (only when named)'}"
             for name, section in SECTIONS.items()]
    variables = ", ".join(map(programs.variable_for, programs.PEERS))
    return "\n".join(["sections:", *lines, "", "Peers come from PATH, or from these variables:",
                      f"  {variables}"])


def pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python3 -m bench", description=__doc__, epilog=epilog(),
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION")
    add("-w", "--workloads", type=pattern, default=".*", metavar="REGEX", help="only these")
    add("-c", "--contenders", type=pattern, default=".*", metavar="REGEX", help="only these")
    add("-n", "--repeats", type=int, metavar="N", help="samples of each (default: 1 to 21)")
    add("--as", dest="who", choices=list(tables.IDENTITIES), help="default: root does both")
    add("--size", type=float, default=1, metavar="FACTOR", help="scale the inputs")
    add("--seed", type=int, default=1, help="of the inputs")
    add("--build", type=Path, default=Path("build"), metavar="DIR", help="where our programs are")
    add("--scratch", type=Path, metavar="DIR", help="for inputs and upper layers (default: /tmp)")
    add("--output", type=Path, metavar="DIR",
        help="for results.json, results.md and chart.svg (default: BUILD/bench)")
    add("--publish", type=Path, metavar="PAGE",
        help="also replace the figures on this Markdown page, and put the chart beside it")
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    parser = make_parser()
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:split])
    options.command = tuple(words[split + 1:])
    if options.command:
        options.sections = options.sections or ["layers"]
        options.who = options.who or ("user" if os.geteuid() else "root")
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section is called {unknown.pop()}; there are {', '.join(SECTIONS)}")
    if ("layers" in options.sections) != bool(options.command):
        parser.error("a command after -- and the section `layers` go together")
    if options.who == "root" and os.geteuid():
        parser.error("--as root takes root")
    if options.publish and not options.publish.is_file():
        parser.error(f"{options.publish} is not a file")
    if options.size <= 0 or (options.repeats is not None and options.repeats < 1):
        parser.error("--size and --repeats must be above zero")
    return options


def run_section(site: Site, who: str, name: str, selection: Selection) -> list[Result]:
    tools = site.root.parent / "bin"
    if name == "layers":
        os.environ["PATH"] = f"{tools}:{os.environ['PATH']}"
    else:
        os.environ.clear()
        os.environ.update(PATH=f"{tools}:{programs.SYSTEM_PATH}", LC_ALL="C", HOME=str(site.root))
    os.environ["UNIONJAIL_HOME"] = str(site.root / "jails")
    os.chdir(site.root)
    print(f"\n{SECTIONS[name].title}, {tables.IDENTITIES[who]}", flush=True)
    results = []
    for race in SECTIONS[name].races(site):
        held = hold(race, who, name, selection)
        for line in tables.race_lines(held):
            print(line, flush=True)
        results += held
    return results


def run_sections(options: argparse.Namespace, scratch: Path) -> list[Result]:
    selection = Selection(options.workloads, options.contenders, options.repeats)
    names = options.sections or [name for name, section in SECTIONS.items() if section.by_default]
    results = []
    for who in [options.who] if options.who else ["user"] if os.geteuid() else ["root", "user"]:
        site = Site(scratch / who, options.seed, options.size, options.command, Path.cwd())
        site.root.mkdir()
        for name in names:
            results += in_worker(who, site.root, SECTIONS[name].mounts,
                                 partial(run_section, site, who, name, selection))
    return results


def report(directory: Path, machine: dict[str, str], results: list[Result]) -> None:
    verdicts = targets.verdicts(results)
    if verdicts:
        print("\n" + tables.targets_table(verdicts))
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "results.json").write_text(json.dumps({
        "machine": machine,
        "results": list(map(dataclasses.asdict, results)),
        "targets": list(map(dataclasses.asdict, verdicts)),
    }, indent=1) + "\n")
    (directory / "results.md").write_text(tables.markdown(machine, results, verdicts))
    if drawing := chart.chart(results):
        (directory / "chart.svg").write_text(drawing)
    else:
        (directory / "chart.svg").unlink(missing_ok=True)
    print(f"\nThe results are in {directory}.")


def publish(directory: Path, page: Path) -> None:
    """The generated part of the page runs from its first heading to the end."""
    figures = (directory / "results.md").read_text()
    method = page.read_text().partition(f"\n{tables.FIRST_HEADING}\n")[0]
    page.write_text(f"{method.rstrip()}\n\n{figures}")
    if (directory / "chart.svg").exists():
        shutil.copyfile(directory / "chart.svg", page.with_suffix(".svg"))


def main() -> int:
    """Fails when one of our own contenders did, but not for a peer or for a missed target."""
    options = parse(sys.argv[1:])
    os.umask(0o022)
    scratch = Path(tempfile.mkdtemp(prefix="unionjail-bench.", dir=options.scratch)).resolve()
    try:
        os.chmod(scratch, 0o755)
        programs.gather(options.build, scratch / "bin")
        machine = programs.machine(scratch / "bin")
        results = run_sections(options, scratch)
    finally:
        run(["rm", "-rf", "--one-file-system", scratch])
    if not results:
        raise SystemExit("bench: no workload and contender have those names")
    machine["Inputs"] = f"seed {options.seed}, size {options.size:g}"
    output = options.output or options.build / "bench"
    report(output, machine, results)
    if options.publish:
        publish(output, options.publish)
    return any(result.problem and result.contender not in targets.RIVALS for result in results)


if __name__ == "__main__":
    sys.exit(main())
