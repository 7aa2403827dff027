"""Killed at any moment, or out of disk, `fetch` and `release upload` finish on a plain rerun."""

import random
import resource
import signal
import time

import pytest

from support import disks, faults
from support.faults import ALWAYS
from support.releasing import (
    ASIDE,
    NAME,
    NAMES,
    SPARE,
    TAG,
    archive_bytes,
    checksum_lines,
    files_under,
    with_sidecars,
    write_files,
)

KILLS = 40
PACE = 0.02  # about how long the server takes over one request
DATA = archive_bytes(size=2 << 20)
SITE = {NAME: DATA, "checksum.txt": checksum_lines({NAME: DATA})}


def kill_at_random(xlabuild, server, command, chance, requests):
    """Send a signal soon after a random one of the first `requests`. Returns it, or 0 if it came too late.

    Counting requests, not seconds, spreads the kills over the run on a machine of any speed.
    """
    before = len(server.requests)
    chosen = before + chance.randrange(requests)
    process = xlabuild.start(*command)
    while len(server.requests) <= chosen and process.poll() is None:
        time.sleep(0.0005)
    time.sleep(chance.uniform(0, PACE * 1.5))
    number = chance.choice([signal.SIGKILL] * 4 + [signal.SIGTERM, signal.SIGINT])
    process.send_signal(number)
    status = xlabuild.finish(process, status=None).returncode
    assert status in (0, -signal.SIGKILL, 128 + number)
    server.heal()
    server.wait_until_idle()
    return number if status else 0


def rounds(body):
    """Repeat `body` until KILLS of its runs were cut short."""
    chance = random.Random(1)
    cut_short = 0
    for _ in range(KILLS * 5):
        cut_short += bool(body(chance))
        if cut_short == KILLS:
            return
    pytest.fail(f"only {cut_short} runs were cut short")


def test_fetch_survives_being_killed(xlabuild, site, tmp_path):
    site.files = SITE
    cache = tmp_path / "cache"

    def one_round(chance):
        by_url = chance.random() < 0.5
        xlabuild.env["XLA_ARCHIVE_URL"] = f"{site.url}/{NAME}" if by_url else ""
        site.inject(faults.slow(PACE), "GET", NAME)
        cut_short = kill_at_random(xlabuild, site, ["fetch"], chance, requests=1 if by_url else 2)
        assert all(path.read_bytes() == DATA for path in files_under(cache) if not path.name.startswith("."))
        path = xlabuild("fetch").path
        assert files_under(cache) == [path]
        assert path.read_bytes() == DATA
        path.unlink()
        return cut_short

    rounds(one_round)
    assert any(request.headers["Range"] for request in site.requests)


def test_upload_survives_being_killed(xlabuild, github, tmp_path):
    files = {NAME: DATA, NAMES[1]: archive_bytes("second")}
    old = archive_bytes("old")
    command = ["release", "upload", "--no-audit", "--clobber", *write_files(tmp_path / "files", files)]
    github.page_size = 100

    def one_round(chance):
        github.reset()
        replacing = chance.random() < 0.5
        if replacing:
            github.add_release(TAG, with_sidecars({NAME: old}))
        # A late reply lets a kill fall between two writes; a late start lets it fall within an upload.
        pause = faults.delay(PACE / 2)
        github.inject(faults.act_then(pause) if replacing else pause, times=ALWAYS)
        cut_short = kill_at_random(xlabuild, github, command, chance, requests=14)
        if replacing and NAME not in (left := github.release.contents()):
            # Only SIGKILL gets between the two renames, and publishing then undoes the first.
            assert (cut_short, left.get(ASIDE), left.get(SPARE)) == (signal.SIGKILL, old, DATA)
            xlabuild("release", "publish", "--allow-partial")
            assert github.release.contents()[NAME] == old
            github.release.draft = True
            github.release.assets.remove(github.release.asset("checksum.txt"))
        elif replacing:
            assert left[NAME] in (old, DATA)
        xlabuild(*command)
        assert github.release.contents() == with_sidecars(files)
        return cut_short

    rounds(one_round)
    assert [path.name for path in files_under(tmp_path)] == sorted(files)


def assert_recovers(xlabuild, site, cache, failure):
    assert failure.stdout == ""
    assert [path.suffix for path in files_under(cache)] == [".part"]
    path = xlabuild("fetch").path
    assert files_under(cache) == [path]
    assert path.read_bytes() == DATA
    assert site.requests[-1].reply.status == 206


def test_fetch_survives_a_write_error(xlabuild, site, tmp_path):
    site.files = SITE
    limit = (len(DATA) // 2 + 1,) * 2
    failure = xlabuild("fetch", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "File too large" in failure.stderr
    assert_recovers(xlabuild, site, tmp_path / "cache", failure)


@pytest.fixture
def small_disk(tmp_path):
    with disks.small_disk(tmp_path / "cache", 3 << 20) as folder:
        yield folder


@pytest.mark.slow
def test_fetch_survives_a_full_disk(xlabuild, site, small_disk):
    site.files = SITE
    (small_disk / "filler").write_bytes(bytes(2 << 20))
    failure = xlabuild("fetch", status=1)
    assert "No space left" in failure.stderr and "free some disk space" in failure.stderr
    (small_disk / "filler").unlink()
    assert_recovers(xlabuild, site, small_disk, failure)
