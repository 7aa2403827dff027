"""extract deletes only what it unpacked itself. The rest of a folder that it replaces is kept, and named."""

import os
import shlex
import shutil

import pytest

from support.archives import entry, snapshot, symlink, unpack_with_python, write_archive, write_tree
from support.tiny import commit_all


def version(folder, number):
    text = f"v{number}".encode()
    entries = [entry("top/lib/libx.so", text), entry(f"top/include/{number}.h", text), symlink("top/x", "lib")]
    return write_archive(folder / f"{number}.tar.gz", [*entries, entry("top/LICENSE", b"same")])


def extract(xlabuild, number):
    """Unpack a version in `out`, and return the folder that was kept, or None."""
    done = xlabuild("extract", version(xlabuild.folder, number), "-C", "out", "--json")
    (result,) = done.json["archives"]
    top = xlabuild.folder / "out/top"
    assert sorted(snapshot(top)) == ["LICENSE", "include", f"include/{number}.h", "lib", "lib/libx.so", "x"]
    assert (top / "lib/libx.so").read_text() == f"v{number}"
    kept = result.get("kept")
    assert f"kept as '{kept}'" in done.stderr if kept else "warning" not in done.stderr
    return kept


def files_in(folder):
    return {name: (folder / name).read_text() for name, facts in snapshot(folder).items() if facts[0] == "file"}


@pytest.mark.parametrize("stale_stamp", [False, True])
def test_a_folder_of_the_users_is_kept_whole(xlabuild, tmp_path, stale_stamp):
    if stale_stamp:
        extract(xlabuild, 1)
        shutil.rmtree(tmp_path / "out/top")
    mine = write_tree(tmp_path / "out/top", {".git/HEAD": "main", "LICENSE": "same", "main.c": "mine", "empty": None})
    before = snapshot(mine)
    assert extract(xlabuild, 1) == str(tmp_path / "out/top.kept")
    assert snapshot(tmp_path / "out/top.kept") == before


def test_nothing_that_was_kept_before_is_replaced(xlabuild, tmp_path):
    write_tree(tmp_path / "out", {"top/a": "third", "top.kept/a": "first", "top.kept-2": None})
    assert extract(xlabuild, 1) == str(tmp_path / "out/top.kept-3")
    assert files_in(tmp_path / "out/top.kept") == {"a": "first"}
    assert files_in(tmp_path / "out/top.kept-3") == {"a": "third"}


@pytest.mark.parametrize("next_version", [1, 2])
def test_of_our_folder_only_the_users_changes_are_kept(xlabuild, tmp_path, next_version):
    extract(xlabuild, 1)
    changes = {"include/1.h": "edited", "lib/libmine.so": "added", "notes/today": "added"}
    write_tree(tmp_path / "out/top", changes)
    assert extract(xlabuild, next_version)
    assert files_in(tmp_path / "out/top.kept") == changes


def test_an_edit_that_hides_its_size_and_time_is_kept(xlabuild, tmp_path):
    extract(xlabuild, 1)
    header = tmp_path / "out/top/include/1.h"
    before = header.stat()
    while header.stat().st_ctime_ns == before.st_ctime_ns:
        header.write_text("me")
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert extract(xlabuild, 2)
    assert files_in(tmp_path / "out/top.kept") == {"include/1.h": "me"}


def restore_from_a_cache(out):
    shutil.copytree(out, out.with_name("copy"), symlinks=True)
    shutil.rmtree(out)
    out.with_name("copy").rename(out)


@pytest.mark.parametrize(
    "touch",
    [
        lambda out: None,
        lambda out: (out / "top/lib/libx.so").unlink(),
        lambda out: (out / "top/LICENSE").touch(),
        restore_from_a_cache,
    ],
    ids=["untouched", "deleted from", "touched", "copied"],
)
def test_our_own_folder_leaves_nothing_behind(xlabuild, tmp_path, touch):
    extract(xlabuild, 1)
    touch(tmp_path / "out")
    assert extract(xlabuild, 2) is None
    assert sorted(os.listdir(tmp_path / "out")) == [".top.extracted", "top"]


def test_a_folder_with_nothing_but_the_archives_contents_needs_no_copy(xlabuild, tmp_path):
    unpack_with_python(version(tmp_path, 1), tmp_path / "out")
    assert extract(xlabuild, 1) is None
    assert sorted(os.listdir(tmp_path / "out")) == [".top.extracted", "top"]


@pytest.mark.parametrize("stamp", [b"", b"\0\0\0", b"junk\n", b"0" * 64, b"0" * 64 + b" 0\n \nx y\n"])
def test_a_damaged_stamp_vouches_for_nothing(xlabuild, tmp_path, stamp):
    extract(xlabuild, 1)
    before = snapshot(tmp_path / "out/top")
    (tmp_path / "out/.top.extracted").write_bytes(stamp)
    assert extract(xlabuild, 2)
    assert snapshot(tmp_path / "out/top.kept") == before


def test_the_line_that_a_build_prints_leaves_its_source_alone(on_host, xlabuild):
    on_host.recipe["archive"] = on_host.source.name
    commit_all(on_host.source)
    before = snapshot(on_host.source)
    (line,) = [line for line in on_host.run().stderr.splitlines() if line.startswith("  next ")]
    assert (xlabuild(*shlex.split(line)[2:]).path / "lib/libtiny.so").exists()
    assert snapshot(on_host.source) == before
    assert on_host.build()["outcome"] == "unchanged"
