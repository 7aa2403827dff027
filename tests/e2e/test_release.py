"""From a real build to a program that runs, by way of a release."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.releasing import files_under
from support.tiny import Tiny
from support.tools import ROOT, need
from support.workflows import Job


@pytest.fixture(autouse=True)
def this_platform(xlabuild, github):
    del xlabuild.env["XLA_TARGET_PLATFORM"]


def test_build_upload_publish_fetch_unpack_link_run(xlabuild, github, demo, tmp_path):
    xlabuild.env["XLABUILD_RECIPE"] = "demo"
    xlabuild("release", "upload", "--output-dir", demo.folder / "builds/output")
    whole = "x86_64-linux-gnu" in demo.archive.name
    xlabuild("release", "publish", *([] if whole else ["--allow-partial"]))

    fetched = xlabuild("fetch", "--repo", github.repo, env={"GITHUB_TOKEN": None}).path
    assert fetched.is_relative_to(xlabuild.home)
    assert fetched.read_bytes() == demo.archive.read_bytes()
    xlabuild("checksum", "--repo", github.repo, "--allow-partial", "-o", "checksum.txt")
    xlabuild("extract", fetched, "--checksums", "checksum.txt", "-C", "unpacked")

    root = tmp_path / "unpacked/xlabuild_demo"
    link = [f"-I{root}/include", f"-L{root}/lib", f"-Wl,-rpath,{root}/lib", "-ldemo"]
    subprocess.run(
        [need("g++"), "-std=c++14", ROOT / "builds/demo/consumer.cc", "-o", tmp_path / "ask", *link], check=True
    )
    assert subprocess.check_output([tmp_path / "ask"], text=True).endswith("'to' occurs 2 times\n")


def test_a_whole_archive_under_another_platforms_name_is_not_uploaded(xlabuild, github, demo, tmp_path):
    version = demo.archive.name.split("-")[1]
    misnamed = shutil.copy(demo.archive, tmp_path / f"xlabuild_demo-{version}-aarch64-darwin-cpu.tar.gz")
    assert "refusing to upload" in xlabuild("release", "upload", "--recipe", "demo", misnamed, status=5).stderr
    assert github.requests == []


def test_fetch_builds_under_xla_build(xlabuild, github, tmp_path):
    tiny = Tiny(xlabuild, bazel=7)
    del tiny.env["XLABUILD_OUTPUT_DIR"]
    env = {"XLA_BUILD": "true", "XLA_ARCHIVE_PATH": "never-read", "XLA_CACHE_DIR": tmp_path / "xla"}
    path = tiny.run(command="fetch", env=env).path
    assert path.parent.name == "build" and path.is_relative_to(tmp_path / "xla")
    assert tiny.answer({"archive": path}) == 42
    assert github.requests == []


def test_the_workflow_carries_a_build_that_ran_out_of_time_to_the_next_job(xlabuild, github, tiny, tmp_path):
    """The first job's time runs out in an action that waits for as long as a file exists."""
    hold = tmp_path / "hold"
    hold.mkdir()
    (hold / "on").touch()
    tiny.add_actions(["date +%N >> /hold/first", "touch /hold/waiting; while [ -e /hold/on ]; do sleep 0.1; done"])
    tiny.recipe["image"] = {"base": tiny.env.pop("XLABUILD_BASE_IMAGE")}
    (tmp_path / "xlabuild.json").write_text(json.dumps(tiny.recipe))
    secret = "remote-cache-secret"
    env = tiny.env | {"TARGET": "cpu", "COMMAND": "docker", "JOB": "{}", "XLABUILD_REMOTE_TOKEN": secret}
    env |= {"XLA_DOCKER_FLAGS": f"-v {hold}:/hold", "RELEASE_ID": xlabuild("release", "draft").stdout.strip()}

    first = Job(xlabuild, "first", PART="archive", **env)
    first("recipe")
    for limit in ("10s", "30s", "120s"):
        assert first("build", XLABUILD_TIME_LIMIT=limit).outputs["result"] == "unfinished"
        if (hold / "waiting").exists():
            break
    first("export")
    for path in [*files_under(first.temp / "cache"), *files_under(first.temp / "output")]:
        assert (
            secret.encode() not in path.read_bytes() and xlabuild.env["GITHUB_TOKEN"].encode() not in path.read_bytes()
        )

    second = Job(xlabuild, "second", PART="resume", **env)
    (first.temp / "export").rename(second.temp / "packs")
    (hold / "on").unlink()
    second("recipe")
    second("import")
    archive = Path(second("build").outputs["archive"])
    assert len((hold / "first").read_text().split()) == 1
    second("upload", ARCHIVE=archive)
    assets = github.release.contents()
    assert assets[archive.name] == archive.read_bytes() and archive.name.replace(".tar.gz", ".xlapack") in assets
