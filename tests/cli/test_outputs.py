"""No output replaces an input or a file of the user's, and each command can be run again."""

import json
import os
import subprocess

import pytest

from support.archives import entry, snapshot, write_archive, write_tree
from support.releasing import checksum_lines

FILES = {"a.tgz": b"first", "b.tgz": b"second"}
LIST = checksum_lines(FILES)


@pytest.mark.parametrize("output", ["a.tgz", "./a.tgz", "here/a.tgz"])
def test_a_list_never_replaces_a_file_that_it_lists(xlabuild, tmp_path, output):
    write_tree(tmp_path, FILES)
    (tmp_path / "here").symlink_to(".")
    before = snapshot(tmp_path)
    assert "one of the files to checksum" in xlabuild("checksum", *FILES, "-o", output, status=2).stderr
    with open(tmp_path / "a.tgz") as source:
        assert "standard input" in xlabuild("checksum", "-o", output, stdin=source, status=2).stderr
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("mine", [b"an archive that `-o *.tgz` put first", b"# checked against the vendor's\n" + LIST])
def test_a_list_keeps_a_file_of_the_users(xlabuild, tmp_path, mine):
    write_tree(tmp_path, {**FILES, "out": mine})
    assert "kept as 'out.kept'" in xlabuild("checksum", "-o", "out", *FILES).stderr
    assert [(tmp_path / name).read_bytes() for name in ("out", "out.kept")] == [LIST, mine]


@pytest.mark.parametrize("how", ["-o", ">"])
def test_a_list_leaves_itself_out_on_every_run(xlabuild, tmp_path, how):
    write_tree(tmp_path, FILES)
    for _ in range(3):
        script = f'"$0" checksum * {how} checksum.txt'
        subprocess.run(["sh", "-c", script, xlabuild.binary], cwd=tmp_path, env=xlabuild.env, check=True)
        assert (tmp_path / "checksum.txt").read_bytes() == LIST
    assert sorted(os.listdir(tmp_path)) == [*FILES, "checksum.txt"]
    assert "but the list itself" in xlabuild("checksum", "checksum.txt", "-o", "checksum.txt", status=2).stderr


def test_a_link_to_standard_output_is_not_replaced(xlabuild, tmp_path):
    write_tree(tmp_path, FILES)
    (tmp_path / "stdout").symlink_to("/dev/fd/1")
    with open(tmp_path / "result", "w") as result:
        assert "standard output" in xlabuild("checksum", *FILES, "-o", "stdout", stdout=result, status=2).stderr
    assert (tmp_path / "stdout").is_symlink()


@pytest.mark.parametrize("kind", ["text", "another program's archive"])
def test_pack_keeps_a_file_of_the_users(xlabuild, tmp_path, kind):
    write_tree(tmp_path, {"top/a": "a", "out.tgz": "notes"})
    if kind != "text":
        write_archive(tmp_path / "out.tgz", [entry("top/only-copy")])
    mine = (tmp_path / "out.tgz").read_bytes()
    assert f"kept as '{tmp_path}/out.tgz.kept'" in xlabuild("pack", "top", "-o", "out.tgz").stderr
    assert (tmp_path / "out.tgz.kept").read_bytes() == mine
    assert (xlabuild("extract", "out.tgz", "-C", "back").path / "a").read_text() == "a"


@pytest.mark.parametrize("top", ["top", "long" * 30])
def test_pack_replaces_its_own_archive_or_an_empty_file(xlabuild, tmp_path, top):
    (tmp_path / "out.tgz").touch()
    for number in range(3):
        write_tree(tmp_path / top, {"a": str(number)})
        xlabuild("pack", top, "-o", "out.tgz", env={"SOURCE_DATE_EPOCH": number})
    assert sorted(os.listdir(tmp_path)) == sorted([top, "out.tgz"])
    assert (xlabuild("extract", "out.tgz", "-C", "back").path / "a").read_text() == "2"


def test_render_keeps_the_users_files_and_replaces_its_own(xlabuild, tmp_path, certificate):
    context = write_tree(tmp_path / "context", {"Dockerfile": "FROM mine\n", "xlabuild-ca.crt": "mine"})
    flags = ["-o", context, "--ca-cert", certificate.path]
    assert xlabuild("render", "cpu", *flags).stderr.count("kept as") == 2
    for target in ("cuda12", "cpu", "cpu"):
        assert "kept" not in xlabuild("render", target, *flags).stderr
        assert (context / "Dockerfile").read_text() == xlabuild("render", target, *flags[2:]).stdout
    edited = (context / "Dockerfile").read_text() + "RUN true\n"
    (context / "Dockerfile").write_text(edited)
    xlabuild("render", "cpu", *flags)
    kept = {path.name: path.read_text() for path in context.glob("*.kept*")}
    assert kept == {"Dockerfile.kept": "FROM mine\n", "Dockerfile.kept-2": edited, "xlabuild-ca.crt.kept": "mine"}


def test_render_never_replaces_what_it_reads(xlabuild, tmp_path, certificate):
    recipe = {"format": 1, "extends": "demo", "image": {"fragments": {"mine": "Dockerfile"}}}
    authority = "# ours\n" + certificate.path.read_text()
    write_tree(tmp_path, {"xlabuild.json": json.dumps(recipe), "Dockerfile": "RUN true\n"})
    write_tree(tmp_path, {"ca/xlabuild-ca.crt": authority})
    before = snapshot(tmp_path)
    for flags in (["-o", "."], ["-o", "ca", "--ca-cert", "ca/xlabuild-ca.crt"]):
        assert "is made from it" in xlabuild("render", "cpu", *flags, status=2).stderr
    assert snapshot(tmp_path) == before
