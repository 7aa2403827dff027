"""The released program, built from this repository's history at the commit that docs/contributing.md names."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.tools import RIG, ROOT, need

(COMMIT,) = re.findall(r"The released commit is `([0-9a-f]{7,40})`", (ROOT / "docs/contributing.md").read_text())


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


def _has_history():
    command = ["git", "-C", ROOT, "cat-file", "-e", f"{COMMIT}^{{commit}}"]
    return shutil.which("git") and subprocess.run(command, capture_output=True).returncode == 0


def _build(binary):
    with tempfile.TemporaryDirectory() as folder:
        _run("tar", "-xf", "-", "-C", folder, input=_run("git", "-C", ROOT, "archive", COMMIT))
        _run(need("cmake"), "-S", folder, "-B", f"{folder}/build", "-DCMAKE_BUILD_TYPE=None")
        _run("cmake", "--build", f"{folder}/build", "--parallel", str(os.cpu_count()))
        Path(shutil.copy(f"{folder}/build/xlabuild", f"{binary}.new")).rename(binary)


def released_binary():
    """Its path. It is built on first use, and kept with the other tools."""
    if not _has_history():
        pytest.skip(f"this source tree has no history, so the released commit {COMMIT} cannot be built")
    binary = RIG / "released" / COMMIT / "xlabuild"
    binary.parent.mkdir(parents=True, exist_ok=True)
    with open(binary.with_name("lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # One that no longer starts was linked to libraries that this machine has since replaced.
        if not binary.exists() or subprocess.run([binary, "--version"], capture_output=True).returncode != 0:
            _build(binary)
    return binary
