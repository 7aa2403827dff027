"""env, on slots that are written here. tests/e2e/test_recipe_images.py runs it after real builds."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from support.sysroot import Sysroot
from support.tools import need


@pytest.fixture(autouse=True)
def machine(xlabuild, tmp_path):
    xlabuild.env.update(XLABUILD_SYSROOT=str(tmp_path / "root"), XLA_TARGET_PLATFORM="x86_64-linux-gnu")
    return Sysroot(tmp_path / "root")


def built(output, slot="cpu", content=b"one", platform="x86_64-linux-gnu", time=None, archives=None, **state):
    name = f"xla_extension-0.10.0-{platform}-{slot.split('-')[0]}.tar.gz"
    archive = (archives or output / slot / "cache/0.10.0/build") / name
    archive.parent.mkdir(parents=True, exist_ok=True)
    archive.unlink(missing_ok=True)
    archive.write_bytes(content)
    record = {"format": 1, "archive": name, "sha256": hashlib.sha256(content).hexdigest(), "run_env": []}
    (output / slot).mkdir(parents=True, exist_ok=True)
    (output / slot / "state.json").write_text(json.dumps({**record, "recipe": "xla-0.10.0", "mode": "opt", **state}))
    if time:
        os.utime(output / slot / "state.json", (time, time))
    return archive


def evaluated(lines):
    script = 'eval "$1" && exec env -0'
    done = subprocess.run(["sh", "-c", script, "sh", lines], env={"XLA_BUILD": "true"}, check=True, capture_output=True)
    return dict(entry.split("=", 1) for entry in done.stdout.decode().split("\0") if entry)


def chosen(xlabuild, *args):
    return Path(xlabuild("env", *args, "--json").json["XLA_ARCHIVE_PATH"])


def test_a_shell_reads_the_lines_back_whatever_the_path(xlabuild, tmp_path):
    output = tmp_path / 'it\'s a "$(touch made)" `folder`\\\n;é'
    built(output)
    variables = evaluated(xlabuild("env", "cpu", "--output-dir", output).stdout)
    assert output in Path(variables["XLA_ARCHIVE_PATH"]).parents
    assert Path(variables["XLA_ARCHIVE_PATH"]).read_bytes() == b"one"
    assert variables["XLA_TARGET"] == "cpu"
    assert "XLA_BUILD" not in variables


def test_fish_reads_its_lines_back(xlabuild, tmp_path):
    output = tmp_path / "a'b\\\\c (d) $e"
    built(output)
    lines = xlabuild("env", "cpu", "--output-dir", output, "--shell", "fish").stdout
    script = lines + 'cat $XLA_ARCHIVE_PATH; set -q XLA_BUILD; or echo " unset"'
    env = {"XLA_BUILD": "true", "HOME": xlabuild.home, "PATH": "/usr/bin:/bin"}
    assert subprocess.run([need("fish"), "-c", script], env=env, capture_output=True).stdout == b"one unset\n"


def test_the_path_changes_with_the_content_and_only_then(xlabuild, tmp_path):
    output = tmp_path / "builds/output"
    built(output, content=b"one")
    first = chosen(xlabuild, "cpu")
    built(output, content=b"two")
    second = chosen(xlabuild, "cpu")
    assert (first.read_bytes(), second.read_bytes()) == (b"one", b"two")
    archive = built(output, content=b"one")
    first.write_bytes(b"spoilt")
    assert chosen(xlabuild, "cpu") == first
    assert first.read_bytes() == b"one"
    assert list(output.glob("*/cache/*/build/*")) == [archive]


def test_a_build_on_the_host_is_found(xlabuild, tmp_path):
    xlabuild.env["XLA_CACHE_DIR"] = str(tmp_path / "xla")
    built(tmp_path / "xla/0.10.0/slots", archives=tmp_path / "xla/0.10.0/build")
    assert chosen(xlabuild, "cpu").read_bytes() == b"one"


def test_rocm_gets_the_build_that_this_machine_can_load_and_its_settings(xlabuild, tmp_path, machine):
    output = tmp_path / "builds/output"
    override = ["HSA_OVERRIDE_GFX_VERSION=10.3.0", "not a name=$(id)"]
    built(output, "rocm-6.4", b"six", time=1000, rocm_version="6.4", run_env=override)
    built(output, "rocm-7.2", b"seven", time=2000, rocm_version="7.2")
    built(output, "rocm-7.2-dbg", b"debug", time=3000, rocm_version="7.2", mode="dbg")
    assert chosen(xlabuild, "rocm").read_bytes() == b"seven"
    assert chosen(xlabuild, "rocm", "--mode", "dbg").read_bytes() == b"debug"
    assert chosen(xlabuild, "rocm", "--rocm-version", "6.4.0").read_bytes() == b"six"

    machine.rocm("6.4.1")
    lines = xlabuild("env", "rocm").stdout
    variables = evaluated(lines)
    assert Path(variables["XLA_ARCHIVE_PATH"]).read_bytes() == b"six"
    assert (variables["HSA_OVERRIDE_GFX_VERSION"], variables["ROCM_PATH"]) == ("10.3.0", "/opt/rocm-6.4.1")
    assert "not a name" not in lines
    assert "will not load" in xlabuild("env", "rocm", "--rocm-version", "7.2").stderr


def test_another_platform_is_refused_unless_it_is_the_wanted_one(xlabuild, tmp_path):
    built(tmp_path / "builds/output", "cpu-aarch64", platform="aarch64-linux-gnu")
    done = xlabuild("env", "aarch64", status=3)
    assert (done.stdout, "will not load on x86_64-linux-gnu" in done.stderr) == ("", True)
    assert "there is no opt build" in xlabuild("env", "cpu", status=1).stderr
    assert "aarch64" in xlabuild("env", "cpu", env={"XLA_TARGET_PLATFORM": "aarch64-linux-gnu"}).stdout


def test_a_changed_or_missing_archive_prints_no_line(xlabuild, tmp_path):
    archive = built(tmp_path / "builds/output")
    archive.write_bytes(b"on")
    assert xlabuild("env", "cpu", status=5).stdout == ""
    archive.unlink()
    done = xlabuild("env", "cpu", status=1)
    assert (done.stdout, "xlabuild docker cpu" in done.stderr) == ("", True)
