"""A source folder of 100,000 files, beside `git status`. A stand-in for Bazel leaves only xlabuild's own work."""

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
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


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
    print(f"{'first build':34}{timed(tiny.build)[0]:8.3f} s")

    ours, theirs = [], []
    for _ in range(ROUNDS):
        theirs.append(timed(lambda: git(tiny.source, "status", "--porcelain"))[0])
        took, report = timed(tiny.build)
        assert report["outcome"] == "unchanged"
        ours.append(took)
    for name, times in [("git status", theirs), ("unchanged build", ours)]:
        print(f"{name:34}{statistics.median(times):8.3f} s ({min(times):.3f}-{max(times):.3f})")
    print(f"{'ratio (the aim is 3 or less)':34}{statistics.median(ours) / statistics.median(theirs):8.2f}")

    workspace = tiny.cache / "work/tiny-cpu.host/workspace"
    for which, name in [("first", names[0]), ("second", names[-1])]:
        before = identities(workspace)
        settle()
        (tiny.source / name).write_text("// edited\n")
        took, report = timed(tiny.build)
        assert report["outcome"] == "built"
        print(f"{f'build after a {which} edit':34}{took:8.3f} s, {len(identities(workspace) - before)} copied")


def main():
    top = Path(tempfile.mkdtemp(prefix="xlabuild-bench-"))
    (top / "project").mkdir()
    print(f"a source of {FILES:,} files, median of {ROUNDS}")
    try:
        measure(top)
    finally:
        shutil.rmtree(top)


if __name__ == "__main__":
    main()
