"""From a real build to a program that runs, by way of a release."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from support.releasing import files_under
from support.tiny import Tiny
from support.tools import ROOT, need
from support.workflows import run_step, script_of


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


def test_the_workflows_slices_carry_a_build_from_one_machine_to_the_next(xlabuild, github, tiny, tmp_path):
    """The first job's time runs out in an action that waits for as long as a file exists."""
    hold = tmp_path / "hold"
    hold.mkdir()
    (hold / "on").touch()
    tiny.add_actions(["date +%N >> /hold/first", "touch /hold/waiting; while [ -e /hold/on ]; do sleep 0.1; done"])
    tiny.recipe["image"] = {"base": tiny.env.pop("XLABUILD_BASE_IMAGE")}
    (tmp_path / "xlabuild.json").write_text(json.dumps(tiny.recipe))
    secret = "remote-cache-secret"
    env = tiny.env | {"TARGET": "cpu", "COMMAND": "docker", "LAST": "false", "XLABUILD_REMOTE_TOKEN": secret}
    env |= {"XLA_DOCKER_FLAGS": f"-v {hold}:/hold"}
    env |= {"RELEASE_ID": xlabuild("release", "draft").stdout.strip()}

    def step(machine, name, limit="5h", status=0, **more):
        script = script_of("release-slice.yml", "build", name).replace("--time-limit 5h", f"--time-limit {limit}")
        return run_step(xlabuild, script, env | {"RUNNER_TEMP": tmp_path / machine} | more, status)

    step("first", "Unpack the caches")
    step("first", "Build", limit="0.1s", status=75, LAST="true")
    for limit in ("10s", "30s", "120s"):
        assert step("first", "Build", limit=limit) == {"unfinished": "true"}
        if (hold / "waiting").exists():
            break
    step("first", "Pack the caches")
    state = tmp_path / "first/caches.tar"
    with tarfile.open(state) as tar:
        assert not [name for name in tar.getnames() if {"work", "output"} & set(Path(name).parts)]
    assert not any(secret.encode() in path.read_bytes() for path in [state, *files_under(tmp_path / "builds/output")])

    (tmp_path / "second").mkdir()
    state.rename(tmp_path / "second/caches.tar")
    shutil.rmtree(tmp_path / "builds/output")
    (hold / "on").unlink()
    step("second", "Unpack the caches")
    archive = Path(step("second", "Build")["archive"])
    assert len((hold / "first").read_text().split()) == 1
    step("second", "Upload the archive", ARCHIVE=archive)
    assert github.release.contents()[archive.name] == archive.read_bytes()
