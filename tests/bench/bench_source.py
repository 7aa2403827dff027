"""A source folder of 100,000 files, beside `git status`. A stand-in for Bazel leaves only xlabuild's own work."""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from support.program import Program, wait_until
from support.stand_ins import BazelStandIn
from support.tiny import Tiny, commit_all, git, write_files

FILES = 100_000
ROUNDS = 9
SETTLED_SECONDS = 4


def timed(action):
    """Seconds on the clock, processor seconds of the programs that it ran, and the result."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    result = action()
    return time.perf_counter() - start, sum(os.times()[2:4]) - used, result


def show(name, clock, processor, unit=" s", note=""):
    print(f"{name:32}{clock:8.2f}{unit}{processor:10.2f}{unit}  {note}".rstrip(), flush=True)


def settle():
    """Both programs read a file again as long as it is fresh."""
    now = time.time()
    wait_until(lambda: time.time() > now + SETTLED_SECONDS)


def identities(workspace):
    return {(path, path.stat().st_ctime_ns) for path in workspace.glob("part*/*/*")}


def measure(top):
    program = Program(top / "project")
    tiny = Tiny(program, bazel=BazelStandIn(top / "bazel").path)
    names = [f"part{n // 1000}/folder{n // 20 % 50}/source_file_{n}.cc" for n in range(FILES)]
    write_files(tiny.source, {name: f"// {name}\n" * 30 for name in names})
    settle()
    commit_all(tiny.source)
    show("first build", *timed(tiny.build)[:2])

    ours, theirs = [], []
    for _ in range(ROUNDS):
        theirs.append(timed(lambda: git(tiny.source, "status", "--porcelain")))
        ours.append(timed(tiny.build))
    assert {report["outcome"] for *_, report in ours} == {"unchanged"}
    ours, theirs = ([statistics.median(run[i] for run in runs) for i in (0, 1)] for runs in (ours, theirs))
    show(f"git status, median of {ROUNDS}", *theirs)
    show(f"unchanged build, median of {ROUNDS}", *ours)
    show("ratio", ours[0] / theirs[0], ours[1] / theirs[1], "  ", "the aim is 3 or less")

    workspace = tiny.cache / "work/tiny-cpu.host/workspace"
    for which, name in [("first", names[0]), ("second", names[-1])]:
        before = identities(workspace)
        settle()
        (tiny.source / name).write_text("// edited\n")
        *seconds, report = timed(tiny.build)
        assert report["outcome"] == "built"
        show(f"build after a {which} edit", *seconds, note=f"{len(identities(workspace) - before)} copied")


def main():
    top = Path(tempfile.mkdtemp(prefix="xlabuild-bench-"))
    (top / "project").mkdir()
    print(f"{f'a source of {FILES:,} files':32}{'clock':>10}{'processor':>12}")
    try:
        measure(top)
    finally:
        shutil.rmtree(top)


if __name__ == "__main__":
    main()
