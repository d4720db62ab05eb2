"""rounds.py whole|parts|killed FIRST_SEED COUNT

Runs random scripts natively and in a jail, and holds the jail's commands to the native result.
"""
import collections
import os
import random
import re
import subprocess
import sys

import trees

WORK = os.getcwdb()
HOST, NATIVE, IMAGE = (os.path.join(WORK, name) for name in (b"host", b"native", b"image"))
CHANGING_CALLS = "renameat,renameat2,linkat,unlinkat,mkdirat,openat,write,pwrite64,chmod,syncfs"

history = collections.deque(maxlen=12)


def unionjail(*arguments, allowed=(0,)):
    result = subprocess.run(["unionjail", *arguments], cwd=HOST, capture_output=True, timeout=120)
    history.append((arguments, result.stdout + result.stderr))
    assert result.returncode in allowed, (arguments, result.returncode, result.stderr)
    return result


def expect(actual, wanted, what):
    differences = [f"{path}:\n  got  {actual.get(path)}\n  want {wanted.get(path)}"
                   for path in sorted({*actual, *wanted}) if actual.get(path) != wanted.get(path)]
    assert not differences, what + "\n" + "\n".join(differences[:6]).replace("L" * 255, "L*")


def prepare(seed):
    """Returns the tree before the script and after it. The jail `j` has run it too."""
    for root in HOST, NATIVE, IMAGE:
        trees.remove(root)
        trees.grow(root, seed)
    before = trees.describe(HOST)
    trees.Script(NATIVE, seed).change()
    unionjail("run", "--name", "j", sys.executable, "-B", trees.__file__, str(seed))
    expect(trees.describe(HOST), before, "the run changed the host")
    return before, trees.describe(NATIVE)


def commit(after):
    unionjail("commit", "j")
    expect(trees.describe(HOST), after, "commit")
    assert unionjail("status", "j").stdout == b"", "changes are left after a commit"


def whole(seed):
    before, after = prepare(seed)
    if not trees.has_marker_names(seed):
        unionjail("export", "j", "-o", "../layer.tar")
        trees.apply_layer("layer.tar", HOST[1:], IMAGE)
        expect(trees.describe(IMAGE, False), trees.describe(NATIVE, False), "export")
    if unionjail("status", "j").stdout:
        commit(after)
        unionjail("undo", "j")
        expect(trees.describe(HOST), before, "undo")
    commit(after)


def parts(seed):
    """Hard links are left out of the comparison: committing one name of a file parts it."""
    def contents(tree):
        return {path: facts[:1] + facts[3:] for path, facts in tree.items()}

    _, after = prepare(seed)
    dice = random.Random(seed)
    for _ in range(4):
        paths = re.findall(rb"[AMDR] (/[^\0]*)\0", unionjail("status", "j", "-z").stdout)
        if not paths:
            break
        before = trees.describe(HOST)
        result = unionjail("commit", "j", dice.choice(paths), allowed=(0, 125))
        if result.returncode != 0:
            assert b"the rename of" in result.stderr, result.stderr
            expect(trees.describe(HOST), before, "a refused commit")
        elif dice.random() < 0.3:
            answer = unionjail("undo", "j").stderr
            expect(trees.describe(HOST), before, "undo of a part")
            if b"j.undone" in answer:
                unionjail("rm", "j.undone")
                return
    unionjail("commit", "j")
    expect(contents(trees.describe(HOST)), contents(after), "commit in parts")


def traced(command, *options):
    """The leak checker cannot work under strace."""
    environment = dict(os.environ, ASAN_OPTIONS=os.environ["ASAN_OPTIONS"] + ":detect_leaks=0")
    return subprocess.run(["strace", "-o", "calls", "-e", "trace=" + CHANGING_CALLS, *options,
                           "unionjail", command, "j"], env=environment, capture_output=True,
                          timeout=120).returncode


def count_calls(command):
    assert traced(command) == 0
    with open("calls", errors="replace") as log:
        return collections.Counter(re.findall(r"^(\w+)\(", log.read(), re.MULTILINE))


def kill(dice, command, calls):
    call = dice.choice(sorted(calls))
    moment = dice.randint(1, calls[call])
    return traced(command, "-e", f"inject={call}:signal=KILL:when={moment}") != 0


def killed(seed, tally):
    before, after = prepare(seed)
    if before == after:
        return
    dice = random.Random(seed)
    commit_calls, undo_calls = count_calls("commit"), count_calls("undo")
    for _ in range(5):
        tally["commit"] += kill(dice, "commit", commit_calls)
        if dice.random() < 0.3:
            kill(dice, "status", commit_calls)
        if unionjail("status", "j").stdout:
            expect(trees.describe(HOST), before, "a commit that was rolled back")
        else:
            expect(trees.describe(HOST), after, "a commit that was finished")
            unionjail("undo", "j")
            expect(trees.describe(HOST), before, "undo after a crash")
    commit(after)

    tally["undo"] += kill(dice, "undo", undo_calls)
    jails = unionjail("list", "-q").stdout.split()
    if trees.describe(HOST) == after:
        unionjail("undo", "j")
    expect(trees.describe(HOST), before, "an undo that was killed")
    if len(jails) > 1:
        unionjail("commit", jails[-1])
        unionjail("rm", *jails[1:])
    else:
        unionjail("commit", "j")
    expect(trees.describe(HOST), after, "a commit after a killed undo")


def main():
    kind, seed, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    tally = collections.Counter()
    while tally["commit"] < count:
        try:
            if kind == "killed":
                killed(seed, tally)
            else:
                {"whole": whole, "parts": parts}[kind](seed)
                tally["commit"] += 1
        except AssertionError as error:
            for arguments, output in history:
                print(*arguments, "->", output.replace(HOST, b"").replace(b"L" * 255, b"L*"))
            sys.exit(f"SEED={seed}: {error}")
        unionjail("rm", "j")
        history.clear()
        seed += 1
    print(kind, dict(tally))


main()
