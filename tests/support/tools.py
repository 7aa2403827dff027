"""Finding the real programs that tests use."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RIG = Path(os.environ.get("XLABUILD_RIG") or ROOT / "build" / "rig")
BINARY = Path(os.environ.get("XLABUILD_BINARY") or ROOT / "build" / "xlabuild").resolve()


def unavailable(reason):
    """Skip the test, except in CI, where every test must run."""
    import pytest

    if os.environ.get("CI") == "true":
        pytest.fail(f"cannot run in CI: {reason}", pytrace=False)
    pytest.skip(reason)


def need(program):
    """The path of a program that scripts/packages.txt installs."""
    found = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin:/sbin")
    return found or unavailable(f"{program} is not installed; ./dev test installs it")


@functools.cache
def tool(name):
    """The prefix of a tool in scripts/tools.txt, which is installed on first use."""
    done = subprocess.run([ROOT / "dev", "tool", name], capture_output=True, text=True)
    if done.returncode != 0:
        unavailable(f"cannot install {name}: {done.stderr[-500:]}")
    return Path(done.stdout.strip())
