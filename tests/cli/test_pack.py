"""pack: one reproducible gzip member that every unpacker reads."""

import gzip
import os
import random
import subprocess
import tarfile
import zlib
from pathlib import Path

import pytest

from support.archives import PIECE, UNPACKERS, mixed_bytes, random_tree, sha256, snapshot, write_tree

FILES = {"lib/libx.so": "code", "include/a/b.h": "header", "include/a.h": "", "empty": None}


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "top", FILES)


def members(archive):
    with tarfile.open(archive) as tar:
        return tar.getmembers()


def test_reports_the_archive(xlabuild, tree, tmp_path):
    archive = tmp_path / "new/folder/a.tar.gz"
    assert xlabuild("pack", "top", "-o", "new/folder/a.tar.gz").path == archive
    assert xlabuild("pack", "top", "-o", archive, "--json").json == {
        "path": str(archive),
        "sha256": sha256(archive),
        "size": archive.stat().st_size,
        "files": 3,
        "unpacked_size": 10,
    }


def test_fixes_order_owners_modes_and_times(xlabuild, tree):
    (tree / "lib/libx.so").chmod(0o4700)
    (tree / "include/a.h").chmod(0o400)
    found = members(xlabuild("pack", "top", "-o", "a.tar.gz").path)
    assert [(member.name, member.mode) for member in found] == [
        ("top", 0o755),
        ("top/empty", 0o755),
        ("top/include", 0o755),
        ("top/include/a", 0o755),
        ("top/include/a/b.h", 0o644),
        ("top/include/a.h", 0o644),
        ("top/lib", 0o755),
        ("top/lib/libx.so", 0o755),
    ]
    assert {(m.uid, m.gid, m.uname, m.gname, m.mtime) for m in found} == {(0, 0, "", "", 946684800)}


@pytest.mark.mishap(23)
def test_the_same_input_gives_the_same_bytes(xlabuild, tmp_path):
    files = {**FILES, "naïve-" + "n" * 120: "long"}
    first = write_tree(tmp_path / "one/top", files)
    second = write_tree(tmp_path / "two/top", dict(reversed(files.items())))
    for path in second.rglob("*"):
        os.utime(path, (12345, 12345))
        path.chmod(0o700 if path.is_dir() else 0o600)
    ours = xlabuild("pack", first, "-o", "one.tar.gz").path.read_bytes()
    elsewhere = {"TZ": "Asia/Tokyo", "LC_ALL": "C.UTF-8"}
    assert xlabuild("pack", second, "-o", "two.tar.gz", env=elsewhere, umask=0o077).path.read_bytes() == ours
    assert ours[:10] == b"\x1f\x8b\x08\0\0\0\0\0\0\x03"


def test_the_bytes_do_not_depend_on_the_threads(xlabuild, tmp_path):
    write_tree(tmp_path / "top", {"big": mixed_bytes(random.Random(1), 7 * PIECE)})
    assert len({sha256(xlabuild("pack", "top", "-o", "a.tar.gz", "--jobs", jobs).path) for jobs in (1, 2, 5, 99)}) == 1


@pytest.mark.parametrize("seconds", [0, 1700000000, 8589934591])
def test_honours_source_date_epoch(xlabuild, tree, seconds):
    archive = xlabuild("pack", "top", "-o", "a.tar.gz", env={"SOURCE_DATE_EPOCH": seconds}).path
    assert {member.mtime for member in members(archive)} == {seconds}


@pytest.mark.parametrize("value", ["yesterday", "-1", "1.5", "8589934592"])
def test_refuses_a_bad_source_date_epoch(xlabuild, tree, value):
    done = xlabuild("pack", "top", "-o", "a.tar.gz", env={"SOURCE_DATE_EPOCH": value}, status=2)
    assert f"SOURCE_DATE_EPOCH: '{value}'" in done.stderr


@pytest.mark.parametrize("unpacker", UNPACKERS)
def test_other_programs_unpack_the_same_tree(xlabuild, tmp_path, unpacker):
    tree = random_tree(tmp_path / "top", seed=0)
    deep = "/".join(["d" * 50] * 6)
    write_tree(tree, {f"{deep}/é.h": "pax", "p" * 140 + "/" + "n" * 100: "prefix", "f" * 96: "full", "e" * 200: None})
    archive = xlabuild("pack", tree, "-o", "a.tar.gz").path
    (tmp_path / "out").mkdir()
    UNPACKERS[unpacker](archive, tmp_path / "out")
    assert snapshot(tmp_path / "out/top") == snapshot(tree)


@pytest.mark.parametrize("seed", range(1, 13))
def test_random_trees_come_back(xlabuild, tmp_path, seed):
    tree = random_tree(tmp_path / "top", seed)
    archive = xlabuild("pack", tree, "-o", "a.tar.gz", "--jobs", 1 + seed % 3).path
    (tmp_path / "theirs").mkdir()
    UNPACKERS["tar"](archive, tmp_path / "theirs")
    assert snapshot(tmp_path / "theirs/top") == snapshot(tree)
    assert snapshot(xlabuild("extract", archive, "-C", "ours").path) == snapshot(tree)


@pytest.mark.parametrize("past", [-512, 0, 512, PIECE])
def test_is_one_member_whatever_the_last_piece(xlabuild, tmp_path, past):
    headers_and_end = 4 * 512
    content = mixed_bytes(random.Random(past), PIECE + past - headers_and_end)
    write_tree(tmp_path / "top", {"file": content})
    inflater = zlib.decompressobj(wbits=31)
    tar = inflater.decompress(xlabuild("pack", "top", "-o", "a.tar.gz").path.read_bytes())
    assert (inflater.eof, inflater.unused_data, len(tar)) == (True, b"", PIECE + past)
    assert tar[1024:-1024] == content


def test_is_about_as_small_as_gzip(xlabuild, tmp_path):
    write_tree(tmp_path / "top", {"program": Path("/bin/bash").read_bytes()})
    ours = xlabuild("pack", "top", "-o", "a.tar.gz").path.read_bytes()
    assert len(ours) < 1.02 * len(gzip.compress(gzip.decompress(ours), 6))


def test_stores_links_as_copies(xlabuild, tree, tmp_path):
    (tree / "lib/soft.so").symlink_to("libx.so")
    (tree / "alias").symlink_to(tree / "include/a")
    os.link(tree / "lib/libx.so", tree / "lib/hard.so")
    archive = xlabuild("pack", "top", "-o", "a.tar.gz").path
    assert all(member.isfile() or member.isdir() for member in members(archive))
    expected = write_tree(tmp_path / "expected", {**FILES, "lib/soft.so": "code", "lib/hard.so": "code"})
    write_tree(expected, {"alias/b.h": "header"})
    assert snapshot(xlabuild("extract", archive, "-C", "out").path) == snapshot(expected)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("../../secret", "leaves the folder"),
        ("nowhere", "cannot follow"),
        ("..", "leads back"),
        ("link", "cannot follow"),
    ],
)
def test_refuses_a_link_that_cannot_be_copied(xlabuild, tree, tmp_path, target, message):
    (tmp_path / "secret").write_text("private")
    (tree / "lib/link").symlink_to(target)
    done = xlabuild("pack", "top", "-o", "a.tar.gz", status=2)
    assert message in done.stderr and "lib/link" in done.stderr
    assert not (tmp_path / "a.tar.gz").exists()


@pytest.mark.parametrize(("folder", "cwd"), [("top/", "."), ("./top/.", "."), (".", "top"), ("..", "top/lib")])
def test_the_root_is_the_folders_name(xlabuild, tree, tmp_path, folder, cwd):
    assert members(xlabuild("pack", folder, "-o", tmp_path / "a.tar.gz", cwd=tmp_path / cwd).path)[0].name == "top"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["top"], "-o FILE"),
        (["absent", "-o", "a.tar.gz"], "No such file"),
        (["top/lib/libx.so", "-o", "a.tar.gz"], "Not a directory"),
        (["top", "-o", "top/new/a.tar.gz"], "inside the folder being packed"),
        (["top", "-o", "."], "not an ordinary file"),
        (["top", "-o", ""], "output"),
        (["top", "-o", "a.tar.gz", "--jobs", "0"], "--jobs"),
    ],
)
def test_refuses_bad_usage(xlabuild, tree, tmp_path, arguments, message):
    assert message in xlabuild("pack", *arguments, status=2).stderr
    assert os.listdir(tmp_path) == ["top"]


def test_refuses_a_pipe(xlabuild, tree):
    os.mkfifo(tree / "pipe")
    assert "neither a file nor a folder" in xlabuild("pack", "top", "-o", "a.tar.gz", status=2).stderr


def test_refuses_what_extract_would(xlabuild, tree):
    with open(tree / "huge", "wb") as file:
        file.truncate(33 << 30)
    assert "over the limit of 32 GiB" in xlabuild("pack", "top", "-o", "a.tar.gz", status=5).stderr


def doubling_links(top, levels):
    write_tree(top, {f"{levels}/leaf": "leaf", **{str(level): None for level in range(levels)}})
    for level in range(levels):
        for name in ("a", "bb"):
            (top / str(level) / name).symlink_to(f"../{level + 1}")


def test_a_folder_that_several_links_lead_to_is_copied_for_each(xlabuild, tmp_path):
    doubling_links(tmp_path / "top", 4)
    subprocess.run(["cp", "-RL", "top", "copy"], cwd=tmp_path, check=True)
    archive = xlabuild("pack", "top", "-o", "a.tar.gz").path
    assert snapshot(xlabuild("extract", archive, "-C", "out").path) == snapshot(tmp_path / "copy")


def test_links_that_double_at_each_level_meet_the_limit(xlabuild, tmp_path):
    doubling_links(tmp_path / "top", 30)
    stderr = xlabuild("pack", "top", "-o", "a.tar.gz", status=5).stderr
    assert "limit of 500000 entries" in stderr and "each link is packed as a whole copy" in stderr
