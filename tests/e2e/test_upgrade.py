"""What the released program stored, today's program opens whole."""

import json
import os
from pathlib import Path

import pytest

from support import faults
from support.archives import entry, sha256, snapshot, write_archive, write_tree
from support.program import Program
from support.released import released_binary
from support.releasing import NAME, archive_bytes, checksum_lines, files_under
from support.tiny import Tiny, archive_files

BUILT_IN = ["xla-0.10.0", "xla-0.9.1", "pjrt", "demo"]
# As a user of the released program wrote it. It must not follow today's recipes or support.tiny.
RECIPE = {
    "format": 1,
    "extends": "demo",
    "name": "tiny",
    "archive": "tiny",
    "source": {"folder": "source"},
    "patches": ["answer.patch"],
    "files": {"extension/BUILD": "extension.BUILD"},
    "contents": {"libraries": {"libdemo.so": None, "libtiny.so": "//extension:libtiny.so"}},
    "audit": {"symbols": ["answer"], "headers": {"demo": ["tiny/tiny.h"]}, "soname": False, "run_path": False},
}


@pytest.fixture
def released(xlabuild):
    """The released program, in the same folder and with the same variables as today's."""
    program = Program(xlabuild.folder)
    program.binary, program.env = released_binary(), xlabuild.env
    yield program
    program.stop_started()


@pytest.mark.parametrize("recipe", BUILT_IN)
def test_a_recipe_from_init_plans_the_same_builds(xlabuild, released, tmp_path, recipe):
    xlabuild.env["XLABUILD_SYSROOT"] = str(tmp_path)
    written = json.loads(released("init", "--recipe", recipe).path.read_text())
    before = snapshot(tmp_path)
    targets = [f"x86_64-linux-gnu-{name}" for name in written["targets"]]
    old_plans, new_plans = (program("docker", *targets, "--dry-run", "--json").json for program in (released, xlabuild))
    assert len(new_plans) == len(targets)
    for target, old, new in zip(targets, old_plans, new_plans):
        for key in ("slot", "archive", "patches"):
            assert new[key] == old[key]
        assert xlabuild("render", target).stdout == released("render", target).stdout
        assert bazel_settings(old) <= bazel_settings(new)
    assert snapshot(tmp_path) == before


def bazel_settings(plan):
    """The words of a plan's commands that say what Bazel compiles, and how."""
    starts = ("//", "--config", "--define", "--copt", "--cxxopt", "--repo_env", "--action_env", "--compilation_mode")
    words = {word for word in plan["commands"]["bazel"] if word.startswith(starts)}
    assert words
    return words


def test_a_build_is_found_checked_published_and_continued(xlabuild, released, github, tmp_path):
    old = Tiny(released, bazel=7)
    today = Tiny(xlabuild, bazel=7)
    old.recipe = today.recipe = RECIPE
    del xlabuild.env["XLA_TARGET_PLATFORM"]
    built = old.build()
    archive = Path(built["archive"])
    stored = archive_files(archive)
    xlabuild.env |= {"XLABUILD_OUTPUT_DIR": tmp_path / "builds/output"}

    assert sha256(xlabuild("env", "cpu", "--json").json["XLA_ARCHIVE_PATH"]) == built["sha256"]
    (report,) = xlabuild("audit", archive, "--json", "--max-glibc", "99.0").json["archives"]
    assert (report["recipe"], report["findings"]) == ("tiny", [])
    unpacked = xlabuild("extract", "-C", xlabuild.home / "out").path
    assert {name: (unpacked / name).read_bytes() for name in stored} == stored
    xlabuild("release", "upload")
    assert github.release.contents()[archive.name] == archive.read_bytes()

    # build-info.json is read, and not merely tolerated.
    renamed = archive.name.replace("1.0.0", "2.0.0")
    write_tree(
        xlabuild.home,
        {
            renamed: archive.read_bytes(),
            "2.json": json.dumps({"format": 1, "extends": str(tmp_path / "xlabuild.json"), "version": "2.0.0"}),
        },
    )
    said = xlabuild("audit", xlabuild.home / renamed, "--recipe", xlabuild.home / "2.json", status=5).stdout
    assert "says that the version is 1.0.0" in said

    # A fingerprint may come to cover more. The archive is then built again, and the old one is not lost.
    again = today.build()
    assert again["archive"] == built["archive"] and today.answer(again) == 42
    assert built["sha256"] in [sha256(path) for path in today.slot.rglob(archive.name)]
    assert today.build()["outcome"] == "unchanged"


def version(folder, text):
    return write_archive(folder / f"{text}.tar.gz", [entry("top/lib/a", text.encode()), entry(f"top/{text}")])


def test_an_unpacked_folder_is_still_known(xlabuild, released, tmp_path):
    released("extract", version(tmp_path, "one"), "-C", "out")
    assert xlabuild("extract", "one.tar.gz", "-C", "out", "--json").json["archives"][0]["unchanged"]
    assert (xlabuild("extract", version(tmp_path, "two"), "-C", "out").path / "lib/a").read_text() == "two"
    assert sorted(os.listdir(tmp_path / "out")) == [".top.extracted", "top"]


def test_what_was_added_to_an_unpacked_folder_is_kept(xlabuild, released, tmp_path):
    write_tree(released("extract", version(tmp_path, "one"), "-C", "out").path, {"lib/mine": "mine"})
    xlabuild("extract", version(tmp_path, "two"), "-C", "out")
    assert (tmp_path / "out/top.kept/lib/mine").read_text() == "mine"


def test_outputs_are_read_and_then_replaced_in_place(xlabuild, released, tmp_path):
    tree = write_tree(tmp_path / "top", {"a": "a", "odd\nname\\": "b", "long/" * 30 + "c": "c"})
    commands = [
        ("pack", "top", "-o", "a.tar.gz"),
        ("checksum", "a.tar.gz", "top/odd\nname\\", "-o", "checksum.txt"),
        ("render", "cpu", "--recipe", "demo", "-o", "context"),
    ]
    for command in commands:
        released(*command)
    assert xlabuild("checksum", "-c", "checksum.txt").stdout.count(": OK\n") == 2
    unpacked = xlabuild("extract", "a.tar.gz", "-C", "out", "--checksums", "checksum.txt").path
    assert snapshot(unpacked) == snapshot(tree)
    write_tree(tree, {"a": "changed"})
    for command in commands[:2]:
        xlabuild(*command)
    assert not list(tmp_path.rglob("*.kept*"))
    rendered = (tmp_path / "context/Dockerfile").read_text()
    xlabuild(*commands[2])
    assert rendered in [path.read_text() for path in tmp_path.glob("context/Dockerfile*")]


@pytest.fixture(params=["release", "url"])
def download(request, xlabuild, site):
    data = archive_bytes(size=1 << 20)
    site.files = {NAME: data, "checksum.txt": checksum_lines({NAME: data})}
    if request.param == "url":
        xlabuild.env["XLA_ARCHIVE_URL"] = f"{site.url}/{NAME}"
    return data


def test_a_fetched_archive_is_not_downloaded_again(xlabuild, released, site, download):
    path = released("fetch").path
    assert xlabuild("fetch").path == path and path.read_bytes() == download
    assert len(site.seen("GET", r"\.tar\.gz")) == 1


def test_half_a_download_is_continued(xlabuild, released, site, download, tmp_path):
    site.inject(faults.cut(), "GET", r"\.tar\.gz")
    released("fetch", "--retries", 0, status=6)
    path = xlabuild("fetch").path
    assert path.read_bytes() == download and files_under(tmp_path / "cache") == [path]
    assert site.seen("GET", r"\.tar\.gz")[-1].headers["Range"] == f"bytes={len(download) // 2}-"
