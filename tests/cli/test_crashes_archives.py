"""Killed at any moment, or out of disk, `pack` and `extract` finish on a plain rerun and leave no litter."""

import contextlib
import fcntl
import os
import pty
import random
import resource
import signal
import subprocess
import time

import pytest

from support.archives import mixed_bytes, sha256, snapshot, write_tree
from support.disks import small_disk
from support.program import wait_until

KILLS = 45
PACK = ("pack", "top", "-o", "out/a.tar.gz")
OLD = {"top/include/old.h": "old", "top/lib/libx.so": "old", "neighbour": "mine"}


@pytest.fixture
def tree(tmp_path):
    rng = random.Random(1)
    headers = {f"include/{n % 7}/{n}.h": mixed_bytes(rng, 300) for n in range(60)}
    return write_tree(tmp_path / "top", {**headers, "lib/libx.so": mixed_bytes(rng, 5 << 20) + rng.randbytes(1 << 20)})


@pytest.fixture
def archive(xlabuild, tree):
    return xlabuild("pack", "top", "-o", "whole.tar.gz").path


def kill_at_random(xlabuild, command, first_trace, reset):
    """Yield after each of KILLS runs that a signal cut short, at some moment after `first_trace` appeared."""
    rng = random.Random(2)
    span, cut_short = 0.2, 0
    for _ in range(KILLS * 10):
        reset()
        process = xlabuild.start(*command)
        while not first_trace.exists() and process.poll() is None:
            time.sleep(0.0002)
        delay = rng.uniform(0, span)
        time.sleep(delay)
        number = rng.choice([signal.SIGKILL] * 4 + [signal.SIGTERM, signal.SIGINT])
        process.send_signal(number)
        status = xlabuild.finish(process, status=None).returncode
        assert status in (0, -signal.SIGKILL, 128 + number)
        # The span follows the length of a run, on a machine of any speed.
        span = max(delay, span / 2) if status == 0 else span * 1.05
        if status != 0:
            yield number
            cut_short += 1
            if cut_short == KILLS:
                return
    pytest.fail(f"only {cut_short} runs were cut short")


@pytest.mark.mishap(18)
def test_pack_killed_at_random(xlabuild, archive, tmp_path):
    out = tmp_path / "out"
    earlier = xlabuild("pack", "top/include", "-o", "out/a.tar.gz").path.read_bytes()
    target, whole = out / "a.tar.gz", archive.read_bytes()
    for number in kill_at_random(xlabuild, PACK, out / ".a.tar.gz.tmp", lambda: target.write_bytes(earlier)):
        assert target.read_bytes() in (earlier, whole)
        assert number == signal.SIGKILL or os.listdir(out) == ["a.tar.gz"]
        xlabuild(*PACK)
        assert (target.read_bytes() == whole, os.listdir(out)) == (True, ["a.tar.gz"])


def test_extract_killed_at_random(xlabuild, tree, archive, tmp_path):
    out = tmp_path / "out"
    command = ("extract", archive, "-C", out, "--sha256", sha256(archive))
    old, new = snapshot(write_tree(out, OLD) / "top"), snapshot(tree)
    earlier = xlabuild("pack", out / "top", "-o", "earlier.tar.gz").path

    def reset():
        subprocess.run(["rm", "-r", out / "top"], check=True)
        xlabuild("extract", earlier, "-C", out)

    for number in kill_at_random(xlabuild, command, out / ".top.lock", reset):
        assert snapshot(out / "top") in (old, new)
        assert number == signal.SIGKILL or set(os.listdir(out)) <= {".top.extracted", "neighbour", "top"}
        xlabuild(*command)
        assert snapshot(out / "top") == new
        assert sorted(os.listdir(out)) == [".top.extracted", "neighbour", "top"]


def test_extract_killed_between_two_renames(xlabuild, archive, tmp_path):
    """Where a filesystem cannot swap two folders, the earlier one is set aside for a moment."""
    out = write_tree(tmp_path / "out", {".top.replaced/file": "earlier", ".top.tmp/file": "new"})
    xlabuild("extract", archive, "-C", out, "--sha256", "0" * 64, status=5)
    assert (os.listdir(out), (out / "top/file").read_text()) == (["top"], "earlier")


@pytest.mark.mishap(35)
def test_pack_stops_on_sigterm(xlabuild, tree, tmp_path):
    with open(tree / "endless", "wb") as file:
        file.truncate(30 << 30)
    process = xlabuild.start(*PACK)
    sibling = tmp_path / "out/.a.tar.gz.tmp"
    wait_until(lambda: sibling.exists() and sibling.stat().st_size > 0)
    process.terminate()
    assert "stopped by SIGTERM" in xlabuild.finish(process, status=143).stderr
    assert os.listdir(tmp_path / "out") == []
    (tree / "endless").unlink()
    assert snapshot(xlabuild("extract", xlabuild(*PACK).path, "-C", "back").path) == snapshot(tree)


def test_extract_stops_while_its_input_stalls(xlabuild, archive, tmp_path):
    process = xlabuild.start("extract", "/dev/stdin", "-C", "out", stdin=subprocess.PIPE)
    process.stdin.buffer.write(archive.read_bytes()[:-100])
    process.stdin.flush()
    wait_until((tmp_path / "out/.top.tmp").exists)
    process.terminate()
    assert process.wait(30) == -signal.SIGTERM
    xlabuild.finish(process, status=143)
    assert os.listdir(tmp_path / "out") == []


@pytest.mark.parametrize("change", [-1, 1])
def test_pack_notices_a_file_that_changes_size(xlabuild, tree, tmp_path, change):
    """Holding the output's lock keeps pack between listing the files and reading them."""
    sibling = write_tree(tmp_path / "out", {".a.tar.gz.tmp": ""}) / ".a.tar.gz.tmp"
    with open(sibling) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = xlabuild.start(*PACK)
        assert "waiting for another xlabuild" in process.stderr.readline()
        os.truncate(tree / "lib/libx.so", (6 << 20) + change)
    assert "libx.so' changed size" in xlabuild.finish(process, status=1).stderr
    assert os.listdir(tmp_path / "out") == []


@pytest.fixture(params=["size limit", pytest.param("full disk", marks=pytest.mark.slow)])
def cramped(request, xlabuild, tmp_path):
    """Runs a command with too little room in `out`, and returns its message. There is room again afterwards."""
    out = tmp_path / "out"
    out.mkdir()

    def under_limit(*command):
        limit = (1 << 19, 1 << 19)
        done = xlabuild(*command, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
        assert "File too large" in done.stderr
        return done.stderr

    def on_full_disk(*command):
        (out / "filler").write_bytes(bytes(15 << 20))
        done = xlabuild(*command, status=1)
        (out / "filler").unlink()
        assert "No space left on device" in done.stderr and "free some disk space" in done.stderr
        return done.stderr

    with small_disk(out, "16m") if request.param == "full disk" else contextlib.nullcontext():
        yield on_full_disk if request.param == "full disk" else under_limit


@pytest.mark.mishap(36)
def test_pack_without_room(xlabuild, archive, tmp_path, cramped):
    out = write_tree(tmp_path / "out", {"a.tar.gz": "earlier"})
    assert f"cannot write '{out}/a.tar.gz'" in cramped(*PACK)
    assert (os.listdir(out), (out / "a.tar.gz").read_text()) == (["a.tar.gz"], "earlier")
    assert sha256(xlabuild(*PACK).path) == sha256(archive)


def test_extract_without_room(xlabuild, tree, archive, tmp_path, cramped):
    out = write_tree(tmp_path / "out", OLD)
    before = snapshot(out)
    assert f"cannot write '{out}/top/lib/libx.so'" in cramped("extract", archive, "-C", out)
    assert snapshot(out) == before
    assert snapshot(xlabuild("extract", archive, "-C", out).path) == snapshot(tree)


@pytest.mark.parametrize(
    ("command", "label"),
    [(PACK, "packing"), (("extract", "/dev/stdin", "-C", "out"), "extracting"), (("audit", "/dev/stdin"), "auditing")],
)
def test_a_terminal_gets_a_progress_line(xlabuild, tree, archive, command, label):
    """Each run is made to last: pack by an endless file, and the others by a slow pipe."""
    with open(tree / "endless", "wb") as file:
        file.truncate(30 << 30)
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    process = xlabuild.start(*command, stdin=subprocess.PIPE, stderr=terminal, env={"TERM": "xterm"})
    seen = bytearray()

    def shown(source):
        if command != PACK:
            process.stdin.buffer.write(source.read(1 << 16))
            process.stdin.flush()
        with contextlib.suppress(BlockingIOError):
            seen.extend(os.read(screen, 4096))
        return label.encode() in seen and b"iB" in seen

    with open(archive, "rb") as source:
        wait_until(lambda: shown(source))
    process.terminate()
    xlabuild.finish(process, status=None)
    os.close(screen)
    os.close(terminal)
