"""extract: the whole new tree or the earlier one, and nothing else touched."""

import gzip
import os
import random
import shutil
import subprocess
import tarfile

import pytest

from support.archives import entry, hardlink, sha256, snapshot, symlink, tar_bytes, write_archive, write_tree
from support.tools import need

NOISE = random.Random(0).randbytes(700_000)
GOOD = [entry("top/lib/libx.so", NOISE), entry("top/include/a.h", b"new")]
WHOLE = gzip.compress(tar_bytes(GOOD), 1)


@pytest.fixture
def out(tmp_path):
    """A destination with an earlier tree, and a neighbour."""
    return write_tree(tmp_path / "out", {"top/include/a.h": "old", "top/stale": "old", "neighbour/file": "mine"})


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "a.tar.gz", GOOD)


def refuse(xlabuild, out, *arguments, status=5):
    """The message of a run that must change nothing, here or around."""
    before = snapshot(out.parent)
    done = xlabuild("extract", *arguments, "-C", out, status=status)
    assert (snapshot(out.parent), done.stdout) == (before, "")
    return done.stderr


def test_replaces_only_its_top_folder(xlabuild, archive, out, tmp_path):
    assert xlabuild("extract", archive, "-C", "out").path == out / "top"
    expected = write_tree(tmp_path / "expected", {"lib/libx.so": NOISE, "include/a.h": "new"})
    assert snapshot(out / "top") == snapshot(expected)
    assert (out / "neighbour/file").read_text() == "mine"
    assert sorted(os.listdir(out)) == [".top.extracted", "neighbour", "top", "top.kept"]


def test_skips_unchanged_content_under_any_name(xlabuild, archive, out):
    first = xlabuild("extract", archive, "-C", out, "--json").json["archives"][0]
    assert (first["unchanged"], first["verified"], first["sha256"]) == (False, False, sha256(archive))
    inode = (out / "top/include/a.h").stat().st_ino
    renamed = archive.rename(archive.with_name("b.tar.gz"))
    assert xlabuild("extract", renamed, "-C", out, "--json").json["archives"][0]["unchanged"]
    assert (out / "top/include/a.h").stat().st_ino == inode
    assert "has the checksum" in refuse(xlabuild, out, renamed, "--sha256", "0" * 64)


def test_does_not_skip_new_content_at_the_same_path(xlabuild, archive, out):
    xlabuild("extract", archive, "-C", out)
    before = archive.stat()
    write_archive(archive, [GOOD[0], entry("top/include/a.h", b"NEW")])
    os.utime(archive, ns=(before.st_atime_ns, before.st_mtime_ns))
    xlabuild("extract", archive, "-C", out)
    assert (out / "top/include/a.h").read_text() == "NEW"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda top: (top / "include/a.h").write_text("bad"),
        lambda top: (top / "include/a.h").unlink(),
        lambda top: (top / "include/a.h").chmod(0o755),
        lambda top: (top / "extra").touch(),
        shutil.rmtree,
    ],
    ids=["edited", "deleted", "mode", "added", "gone"],
)
def test_repairs_a_tree_that_was_touched(xlabuild, archive, out, spoil):
    top = xlabuild("extract", archive, "-C", out).path
    whole = snapshot(top)
    spoil(top)
    xlabuild("extract", archive, "-C", out)
    assert snapshot(top) == whole


def test_checks_the_checksum(xlabuild, archive, out):
    assert f"has the checksum {sha256(archive)}, not {'0' * 64}" in refuse(xlabuild, out, archive, "--sha256", "0" * 64)
    done = xlabuild("extract", archive, "-C", out, "--sha256", sha256(archive).upper(), "--json")
    assert done.json["archives"][0]["verified"]


def test_takes_the_checksum_from_a_list(xlabuild, archive, out, tmp_path):
    listing = tmp_path / "checksum.txt"
    listing.write_text(f"{sha256(archive)}  other.tar.gz\n")
    assert "has no checksum for 'a.tar.gz'" in refuse(xlabuild, out, archive, "--checksums", listing)
    listing.write_text(f"{'0' * 64}  a.tar.gz\n")
    assert "has the checksum" in refuse(xlabuild, out, archive, "--checksums", listing)
    listing.write_text(f"{'0' * 64}  other.tar.gz\r\n{sha256(archive)} *a.tar.gz\r\n")
    assert "checksum is right" in xlabuild("extract", archive, "-C", out, "--checksums", listing).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--sha256", ""],
        ["--sha256", "abc"],
        ["--checksums", ""],
        ["--sha256", "0" * 64, "--checksums", "list"],
        ["b.tar.gz", "--sha256", "0" * 64],
        ["elsewhere/a.tar.gz"],
    ],
)
def test_refuses_bad_usage(xlabuild, archive, out, arguments):
    assert "hint: " in refuse(xlabuild, out, archive, *arguments, status=2)


@pytest.mark.parametrize("destination", [[], ["-C", ""]])
def test_never_guesses_the_destination(xlabuild, archive, tmp_path, destination):
    xlabuild("extract", archive, *destination, status=2)
    assert os.listdir(tmp_path) == ["a.tar.gz"]


def flip(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


DAMAGED = {
    "empty": (b"", "it is empty"),
    "web page": (b"<!DOCTYPE html>", "it is a web page"),
    "zip": (b"PK\3\4....", "it is a zip file"),
    "plain tar": (tar_bytes(GOOD), "it is an uncompressed tar"),
    "cut in the header": (WHOLE[:5], "cut off after 5 bytes"),
    "cut in the middle": (WHOLE[:300_000], "cut off after 300000 bytes"),
    "no trailer": (WHOLE[:-8], "cut off"),
    "half a trailer": (WHOLE[:-1], "cut off"),
    "flipped bit": (flip(WHOLE, 400_000), "do not match its gzip trailer"),
    "wrong crc": (flip(WHOLE, len(WHOLE) - 6), "do not match its gzip trailer"),
    "wrong length": (flip(WHOLE, len(WHOLE) - 2), "do not match its gzip trailer"),
    "invalid deflate": (WHOLE[:10] + b"\7" + WHOLE[11:], "compressed data is invalid"),
    "junk after": (WHOLE + b"\0\0junk", "other bytes follow"),
    "not a tar": (gzip.compress(b"words " * 500), "does not hold a whole tar"),
    "no entries": (gzip.compress(bytes(10240)), "holds nothing"),
    "tar cut in a file": (gzip.compress(tar_bytes(GOOD)[:5000]), "does not hold a whole tar"),
    "tar cut between files": (gzip.compress(tar_bytes(GOOD[1:])[:1024]), "without an end marker"),
    "bad tar header": (gzip.compress(flip(tar_bytes([GOOD[1], GOOD[1]]), 1030)), "does not hold a whole tar"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_refuses_a_damaged_archive(xlabuild, archive, out, damage):
    content, message = DAMAGED[damage]
    archive.write_bytes(content)
    assert message in refuse(xlabuild, out, archive)


UNSAFE = {
    "parent": ([entry("top/../../escape")], "leaves the folder"),
    "neighbour": ([entry("neighbour/file", b"theirs")], "beside its top folder"),
    "link out": ([symlink("top/link", "../neighbour")], "can leave its folder"),
    "link far out": ([symlink("top/a/link", "../../../escape")], "can leave its folder"),
    "link out by a link": ([symlink("top/here", "."), symlink("top/up", "here/..")], "can leave its folder"),
    "through a link": ([symlink("top/link", "lib"), entry("top/link/file")], "behind a link"),
    "top as a link": ([symlink("top", "neighbour")], "outside any folder"),
    "hard link out": ([hardlink("top/link", "neighbour/file")], "leaves its folder"),
    "hard link up": ([hardlink("top/link", "top/../../a.tar.gz")], "leaves its folder"),
    "hard link to nothing": ([hardlink("top/link", "top/absent")], "no earlier file"),
    "hard link to a folder": ([hardlink("top/link", "top/lib")], "no earlier file"),
    "link moved up": ([symlink("top/a/up", "../neighbour"), hardlink("top/up", "top/a/up")], "hard link 'top/up'"),
    "file over a folder": ([entry("top/lib")], "clashes with an earlier entry"),
    "folder over a file": ([entry("top/include/a.h/b")], "clashes with an earlier entry"),
    "device": ([entry("top/null", type=tarfile.CHRTYPE, devmajor=1, devminor=3)], "is a device"),
    "pipe": ([entry("top/pipe", type=tarfile.FIFOTYPE)], "is a device, pipe"),
    "long name": ([entry("top/" + "n" * 256)], "limit of 255 bytes"),
    "long path": ([entry("top" + "/nnnnnnnnnnnnnnnnnnn" * 50)], "limit of 900 bytes"),
    "deep path": ([entry("top" + "/n" * 64)], "limit of 64 levels"),
}


@pytest.mark.parametrize("kind", UNSAFE)
def test_refuses_an_unsafe_archive(xlabuild, archive, out, kind):
    entries, message = UNSAFE[kind]
    assert message in refuse(xlabuild, out, write_archive(archive, [*GOOD, *entries]))


def test_refuses_absolute_paths_and_links(xlabuild, archive, out):
    mine = str(out / "neighbour/file")
    for bad in (entry(mine, b"theirs"), symlink("top/link", mine), hardlink("top/link", mine)):
        assert "leave" in refuse(xlabuild, out, write_archive(archive, [*GOOD, bad]))


def test_refuses_too_many_bytes_before_writing_them(xlabuild, archive, out):
    archive.write_bytes(gzip.compress(entry("top/huge", size=33 << 30)[0].tobuf() + bytes(4096)))
    assert "limit of 32 GiB" in refuse(xlabuild, out, archive)


def test_refuses_too_many_entries(xlabuild, archive, out):
    thousand = gzip.compress(entry("top", type=tarfile.DIRTYPE)[0].tobuf() * 1000)
    archive.write_bytes(thousand * 501 + gzip.compress(bytes(1024)))
    assert "limit of 500000 entries" in refuse(xlabuild, out, archive)


def test_does_not_delete_what_is_not_its_own(xlabuild, archive, out):
    inside = shutil.copy(archive, out / "top")
    assert "the archive itself is in it" in refuse(xlabuild, out, inside, status=2)
    shutil.rmtree(out / "top")
    (out / "top").symlink_to("neighbour")
    assert "it is a link" in refuse(xlabuild, out, archive, status=2)


@pytest.mark.parametrize(
    "command",
    [
        ["tar", "--format=gnu", "--sparse", "top"],
        ["tar", "--format=pax", "--sparse", "."],
        ["tar", "--format=pax", "--pax-option=comment=global", "./top/", "top/lib/libx.so.1"],
        ["bsdtar", "top"],
        ["bsdtar", "--format=pax", "."],
    ],
    ids=" ".join,
)
def test_reads_what_other_programs_write(xlabuild, tmp_path, command):
    tree = write_tree(
        tmp_path / "in/top", {"lib/libx.so.1": "code", "long/" * 30 + "naïve 日本.h": "text", "none": None}
    )
    (tree / "lib/libx.so").symlink_to("libx.so.1")
    (tree / "long/up").symlink_to("../lib")
    (tree / "lib/libx.so.1").chmod(0o755)
    os.link(tree / "lib/libx.so.1", tree / "hard")
    with open(tree / "sparse", "wb") as file:
        file.seek(1 << 20)
        file.write(b"island")
        file.truncate(3 << 20)
    archive = tmp_path / "a.tar.gz"
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    subprocess.run([need(command[0]), "-czf", archive, *command[1:]], cwd=tree.parent, env=environment, check=True)
    assert snapshot(xlabuild("extract", archive, "-C", "out").path) == snapshot(tree)


def test_reads_several_members_with_long_headers_and_padding(xlabuild, archive):
    tar = tar_bytes(GOOD)
    extra_and_name = b"\xff\xff" + b"x" * 0xFFFF + b"n" * 300_000 + b"\0"
    second = b"\x1f\x8b\x08\x0c" + bytes(6) + extra_and_name + gzip.compress(tar[700:])[10:]
    archive.write_bytes(gzip.compress(tar[:700]) + gzip.compress(b"") + second + bytes(5000))
    top = xlabuild("extract", archive, "-C", "out", "--sha256", sha256(archive)).path
    assert (top / "lib/libx.so").read_bytes() == NOISE


def test_a_later_entry_replaces_an_earlier_one(xlabuild, archive):
    entries = [entry("._top", b"mac"), entry("top/real", b"kept"), symlink("top/a", "real"), entry("top/a", b"later")]
    top = xlabuild("extract", write_archive(archive, entries), "-C", "out").path
    assert [(top / name).read_text() for name in ("real", "a")] == ["kept", "later"]


def test_drops_dangerous_modes(xlabuild, archive):
    entries = [entry("top/closed", type=tarfile.DIRTYPE, mode=0), entry("top/closed/tool", b"x", mode=0o6777)]
    top = xlabuild("extract", write_archive(archive, entries), "-C", "out", umask=0).path
    assert [(top / name).stat().st_mode & 0o7777 for name in ("closed", "closed/tool")] == [0o755, 0o775]


def test_reads_a_pipe(xlabuild, archive, out):
    xlabuild("extract", archive, "-C", out)
    with subprocess.Popen(["cat", archive], stdout=subprocess.PIPE) as cat:
        done = xlabuild("extract", "/dev/stdin", "-C", out, "--sha256", sha256(archive), stdin=cat.stdout)
    assert (done.path / "lib/libx.so").read_bytes() == NOISE


def test_several_archives_get_a_folder_each(xlabuild, tmp_path):
    for name in ("one.tar.gz", "two.tgz"):
        write_archive(tmp_path / name, [entry("top/name", name.encode())])
    done = xlabuild("extract", "one.tar.gz", "two.tgz", "-C", "out")
    assert done.stdout.splitlines() == [str(tmp_path / "out" / name / "top") for name in ("one", "two")]
    assert (tmp_path / "out/two/top/name").read_text() == "two.tgz"


def test_without_operands_it_takes_all_that_was_built(xlabuild, tmp_path):
    assert "no built archives" in xlabuild("extract", "-C", "out", status=2).stderr
    built = {
        "cpu/cache/1/build/x-1-cpu.tar.gz": "cpu/x-1-cpu",
        "cpu/cache/2/build/x-2-cpu.tar.gz": "cpu/x-2-cpu",
        "rocm-6.4/cache/2/build/x-2-rocm.tar.gz": "rocm-6.4",
        "rocm-7.0/cache/2/build/x-2-rocm.tar.gz": "rocm-7.0",
    }
    for path in built:
        write_archive(tmp_path / "builds/output" / path, [entry("top/from", path.encode())])
    assert len(xlabuild("extract", "-C", "out").stdout.splitlines()) == 4
    assert {(tmp_path / "out" / folder / "top/from").read_text(): folder for folder in built.values()} == built


def test_runs_at_the_same_time_take_turns(xlabuild, archive, out):
    runs = [xlabuild.start("extract", archive, "-C", out, "--json") for _ in range(4)]
    skipped = [xlabuild.finish(run).json["archives"][0]["unchanged"] for run in runs]
    assert sorted(skipped) == [False, True, True, True]
    assert (out / "top/lib/libx.so").read_bytes() == NOISE
