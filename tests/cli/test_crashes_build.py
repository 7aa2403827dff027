"""Killed at any moment, or out of disk, `docker` gives the right bytes on a plain rerun and leaves no litter."""

import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from support.disks import small_disk
from support.tiny import commit_all


@pytest.fixture
def project(in_engine):
    """From git, and large enough that packing takes a share of the time."""
    (in_engine.source / "tiny/noise.h").write_bytes(random.Random(1).randbytes(3 << 20))
    in_engine.recipe["source"] = {
        "folder": None,
        "git": str(in_engine.source),
        "revision": commit_all(in_engine.source),
    }
    return in_engine


def own_files(project):
    found = [path for top in (project.cache, project.slot.parent) for path in top.rglob("*") if path.is_file()]
    return {path for path in found if path.name != "build.log.previous"}


def start_afresh(project, engine):
    for folder in (project.cache, project.slot.parent):
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for image in engine.control.glob("image-*"):
        image.unlink()


@pytest.mark.mishap(18)
@pytest.mark.mishap(35)
@pytest.mark.parametrize("wanted_kills", [6, pytest.param(30, marks=pytest.mark.slow)])
def test_docker_survives_being_killed(wanted_kills, project, engine):
    started = time.monotonic()
    whole = Path(project.build()["archive"]).read_bytes()
    duration = time.monotonic() - started
    expected = own_files(project)
    chance = random.Random(1)
    kills = 0
    while kills < wanted_kills:
        start_afresh(project, engine)
        process = project.start()
        time.sleep(chance.uniform(0, duration))
        number = chance.choice([signal.SIGKILL] * 4 + [signal.SIGTERM])
        os.killpg(process.pid, number)
        status = project.xlabuild.finish(process, status=None).returncode
        assert status in (0, -number, 128 + number)
        kills += status != 0
        assert all(archive.read_bytes() == whole for archive in project.archives)
        assert project.run().path.read_bytes() == whole
        assert own_files(project) <= expected


@pytest.mark.slow
@pytest.mark.mishap(36)
@pytest.mark.parametrize("full", ["cache", "builds/output"])
def test_docker_survives_a_full_disk(project, engine, full):
    whole = Path(project.build()["archive"]).read_bytes()
    expected = own_files(project)
    size = 16 << 20
    with small_disk(project.folder / full, size) as disk:
        for room in [0, 8 << 10, 1 << 20, 2 << 20, *([4 << 20, 7 << 20] if full == "cache" else [])]:
            start_afresh(project, engine)
            (disk / "filler").write_bytes(bytes(size - room))
            failure = project.run("--min-free", "0", status=None)
            assert failure.returncode != 0 and project.archives == []
            assert "No space left" in failure.stderr or "free" in failure.stderr, failure.stderr
            (disk / "filler").unlink()
            assert project.run("--min-free", "0").path.read_bytes() == whole
            assert own_files(project) <= expected
