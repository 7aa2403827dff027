"""A source folder: its digests are remembered, and the workspace is brought up to date instead of being made anew."""

import hashlib
import json
import os
import stat
import subprocess
import time

import pytest

from support.program import wait_until
from support.tiny import write_files

SETTLED_SECONDS = 4


def workspace(tiny):
    return tiny.cache / "work/tiny-cpu.host/workspace"


def settle(*folders):
    """Wait until every file is old enough to be remembered."""
    newest = max(path.lstat().st_ctime for folder in folders for path in folder.rglob("*"))
    wait_until(lambda: time.time() > newest + SETTLED_SECONDS)


def tree(folder):
    def describe(path):
        status = path.lstat()
        if path.is_symlink():
            return os.readlink(path)
        return (status.st_mode, status.st_nlink, path.read_bytes() if stat.S_ISREG(status.st_mode) else None)

    return {str(path.relative_to(folder)): describe(path) for path in folder.rglob("*")}


def rewrite_in_disguise(path, old, new):
    """Keeps the inode, the size and the modification time."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_the_digest_of_a_folder_is_the_one_that_stored_records_hold(on_host):
    write_files(on_host.source, {"a/b": "1", "a.c": "2", "a name of some length": "3", "é": ""})
    (on_host.source / "a.c").chmod(0o755)
    (on_host.source / "link").symlink_to("a")
    lines = [b"4 link link a"]
    for path in filter(lambda path: path.is_file(), on_host.source.rglob("*")):
        name = str(path.relative_to(on_host.source))
        kind = "program" if name == "a.c" else "file"
        lines.append(f"{len(name.encode())} {name} {kind} {hashlib.sha256(path.read_bytes()).hexdigest()}".encode())
    expected = hashlib.sha256(b"".join(line + b"\0" for line in sorted(set(lines)))).hexdigest()
    assert json.loads(on_host.files(on_host.build())["build-info.json"])["source"] == {"folder": expected}


def test_one_edit_copies_one_file(on_host):
    def identities():
        files = [path for path in workspace(on_host).glob("t*/**/*") if path.is_file()]
        return {(path.name, path.stat().st_ino, path.stat().st_ctime_ns) for path in files}

    on_host.recipe["patches"] = []
    on_host.build()
    before = identities()
    (on_host.source / "tiny/tiny.h").write_text("int edited(void);\n")
    assert on_host.files(on_host.build())["include/tiny/tiny.h"] == b"int edited(void);\n"
    assert [name for name, *_ in identities() - before] == ["tiny.h"]


def test_a_remembered_digest_hides_no_edit(on_host):
    write_files(on_host.source, {"tiny/kept.h": "kept", "tiny/one.h": "one", "tiny/two.h": "two"})
    on_host.build()
    settle(on_host.source, workspace(on_host))
    first = on_host.build("--force")
    memos = sorted(on_host.cache.glob("work/*-digests"))
    assert len(memos) == 2 and on_host.build()["outcome"] == "unchanged"

    # Wherever it is damaged, it is dropped.
    for at in (0, 8, 70, -1):
        damaged = bytearray(memos[0].read_bytes())
        damaged[at] ^= 1
        memos[0].write_bytes(damaged)
        assert on_host.build() == {**first, "outcome": "unchanged", "seconds": {}}

    rewrite_in_disguise(workspace(on_host) / "tiny/kept.h", "kept", "lost")
    rewrite_in_disguise(on_host.source / "tiny/tiny.h", "answer", "ANSWER")
    files = on_host.files(on_host.build())
    assert b"ANSWER" in files["include/tiny/tiny.h"] and files["include/tiny/kept.h"] == b"kept"

    for old, new in [("one", "spare"), ("two", "one"), ("spare", "two")]:
        (on_host.source / f"tiny/{old}.h").rename(on_host.source / f"tiny/{new}.h")
    assert on_host.files(on_host.build())["include/tiny/one.h"] == b"two"


MEDDLING = {
    "files": "echo >>tiny/tiny.h; echo >tiny/new.h; rm WORKSPACE; mkdir -p a/b empty; echo >a/b/c; mkfifo fifo",
    "modes": "chmod +x tiny/tiny.h; chmod 0 tiny/BUILD; chmod 500 third_party/other",
    "kinds": "rm -r link tiny/BUILD third_party; mkdir tiny/BUILD; echo >third_party; ln -s elsewhere link",
    "links": 'mv third_party "$control/moved"; ln -s "$control/moved" third_party; ln -f tiny/tiny.h "$control/twin"',
    "the workspace": 'cd ..; mv workspace "$control/moved"; ln -s "$control/moved" workspace',
    "its mode": "chmod 500 .",
}


@pytest.mark.parametrize("meddling", MEDDLING)
def test_the_workspace_is_the_source_with_patches_and_files_whatever_a_build_did(on_host, bazel, meddling):
    (on_host.source / "link").symlink_to("tiny/tiny.h")
    on_host.build("--analyze-only")
    fresh = tree(workspace(on_host))
    bazel.act(MEDDLING[meddling])
    on_host.build("--analyze-only")
    moved = tree(bazel.control / "moved")
    bazel.act()
    on_host.build("--analyze-only")
    assert tree(workspace(on_host)) == fresh and not workspace(on_host).is_symlink()
    assert tree(bazel.control / "moved") == moved


def test_what_left_the_source_or_the_recipe_leaves_the_workspace(on_host):
    write_files(on_host.source, {"gone/deep/file": "", "swapped": "", "other/file": ""})
    on_host.recipe["files"]["more/file"] = "answer.patch"
    on_host.build("--analyze-only")
    subprocess.run("rm -r gone swapped other; mkdir swapped; touch other swapped/a", shell=True, cwd=on_host.source)
    del on_host.recipe["files"]["more/file"]
    on_host.recipe["patches"] = []
    on_host.build("--analyze-only")
    updated = tree(workspace(on_host))
    on_host.cache = on_host.folder / "another"
    on_host.build("--analyze-only")
    assert updated == tree(workspace(on_host)) and "swapped/a" in updated


def test_our_own_output_may_go_to_a_file_in_the_source(on_host):
    for expected in ["built 'tiny-cpu'", "is up to date"]:
        with open(on_host.source / "build.log", "a") as log:
            on_host.run("--source", ".", "--recipe", "../xlabuild.json", cwd=on_host.source, stdout=log, stderr=log)
        assert expected in (on_host.source / "build.log").read_text()


def meddle_after_the_fingerprint(engine, command):
    """The engine is first asked between reading the inputs and copying them."""
    real = (engine.control / "docker").rename(engine.control / "real")
    (engine.control / "real.json").symlink_to("docker.json")
    (engine.control / "docker").write_text(f'#!/bin/sh\n[ "$1" != info ] || {command}\nexec "{real}" "$@"\n')
    (engine.control / "docker").chmod(0o755)


def test_a_log_that_grows_in_the_source_is_copied_as_it_was(in_engine, engine):
    write_files(in_engine.source, {"tiny/log.h": "first\n"})
    meddle_after_the_fingerprint(engine, "echo second >>source/tiny/log.h")
    assert in_engine.files(in_engine.build())["include/tiny/log.h"] == b"first\n"
    assert in_engine.files(in_engine.build())["include/tiny/log.h"] == b"first\nsecond\n"


@pytest.mark.parametrize(
    ("command", "name"),
    [("echo >", "source/tiny/tiny.h"), ("rm", "source/tiny/tiny.h"), ("echo >>", "extension.BUILD")],
)
def test_a_file_that_changes_before_it_is_copied_is_named(in_engine, engine, bazel, command, name):
    meddle_after_the_fingerprint(engine, f"{command} {name}")
    assert f"{name}' changed while the build was starting" in in_engine.run(status=1).stderr
    assert bazel.calls == []
