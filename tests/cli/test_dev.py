"""./dev on a machine without micromamba."""

import os
import subprocess
from pathlib import Path

import pytest

from support.tools import ROOT


@pytest.mark.parametrize(("ci", "status", "said"), [("", 0, "skipped: ruff"), ("true", 1, "cannot skip in CI: ruff")])
def test_a_tool_that_cannot_be_had_is_named_and_only_ci_fails(tmp_path, ci, status, said):
    programs = tmp_path / "bin"
    programs.mkdir()
    for folder in ("/usr/bin", "/bin"):
        for program in Path(folder).iterdir():
            if program.name != "micromamba" and not os.path.lexists(programs / program.name):
                (programs / program.name).symlink_to(program)
    env = {"PATH": programs, "CI": ci, "XLABUILD_RIG": tmp_path / "rig"}
    done = subprocess.run([ROOT / "dev", "format", "tests/conftest.py"], env=env, capture_output=True, text=True)
    assert done.returncode == status and done.stderr.count(said) == 1 and "put micromamba" in done.stderr
