"""xlabuild's own release, and the two ways to install from it: install.sh and action.yml."""

import json
import os
import platform

import pytest

from support import workflows
from support.github import GitHub
from support.program import Program
from support.releasing import sha256
from support.tiny import commit_all
from support.tools import ROOT, need
from support.workflows import VERSION, Job, run_script

NAME = f"xlabuild-{VERSION}-{platform.machine().replace('arm64', 'aarch64')}-{platform.system().lower()}"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    need("curl")
    folder = tmp_path_factory.mktemp("released")
    with GitHub(folder / "assets", repo="acme/xlabuild") as home:
        home.source = workflows.copy_source(folder / "source")
        home.commit = workflows.release_xlabuild(home, home.source, Program(folder).env)
        home.files = home.release.contents()
        yield home


@pytest.fixture
def home(released, xlabuild):
    xlabuild.env["GITHUB_SERVER_URL"] = released.web_url
    yield released
    for name in (NAME, "checksum.txt"):
        released.put_asset(released.release, name, released.files[name])


def install(xlabuild, home, *options, status=0):
    """The release's own copy, as `curl | sh` runs it."""
    command = ["sh", "-c", home.files["install.sh"], "sh", *options]
    return run_script(command, xlabuild.env, xlabuild.folder, status)


def test_the_release_has_a_program_for_each_platform_and_lists_every_file(home):
    names = {f"xlabuild-{VERSION}-{name}" for name in workflows.PLATFORMS} | {"install.sh", "commit.txt"}
    listed = dict(reversed(line.split("  ")) for line in home.files["checksum.txt"].decode().splitlines())
    assert listed == {name: sha256(home.files[name]) for name in names}
    release = home.release
    assert (release.tag, release.draft, release.fields["make_latest"]) == (f"xlabuild-v{VERSION}", False, "false")


def test_another_tag_or_a_missing_platform_is_refused(xlabuild):
    source = workflows.copy_source(xlabuild.folder)
    script, env = source / ".github/scripts/xlabuild.sh", xlabuild.env | {"GITHUB_REF": "refs/tags/xlabuild-v9"}
    assert f"released as xlabuild-v{VERSION}" in run_script([script, "check"], env, source, 1).stdout
    assert "no program for x86_64-linux" in run_script([script, "upload"], env, source, 1).stdout


def test_the_script_installs_this_platforms_program(xlabuild, home):
    done = install(xlabuild, home)
    program = xlabuild.home / ".local/bin/xlabuild"
    assert done.stdout == f"{program}\n" and "to your PATH" in done.stderr
    assert program.read_bytes() == home.files[NAME] and os.access(program, os.X_OK)
    assert list(program.parent.iterdir()) == [program]


@pytest.mark.parametrize(
    ("asset", "options", "status", "said"),
    [
        (NAME, [], 5, "has the checksum"),
        ("checksum.txt", [], 5, "does not list"),
        (None, ["--sha256", "0" * 64], 5, "has the checksum"),
        (None, ["--version", "9.9"], 6, "cannot download"),
        (None, ["--version", "../x"], 2, "is not a version"),
        (None, ["--repo", "a/b/../c"], 2, "is not a repository"),
        (None, ["--dir"], 2, "needs a value"),
    ],
)
def test_what_cannot_be_verified_leaves_the_old_program(xlabuild, home, tmp_path, asset, options, status, said):
    (tmp_path / "xlabuild").write_text("old")
    if asset:
        home.put_asset(home.release, asset, b"#!/bin/sh\ntouch ran\n")
    assert said in install(xlabuild, home, "--dir", ".", *options, status=status).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"xlabuild": "old"}


def action_step(xlabuild, source, step, status=0, **env):
    inputs = dict.fromkeys(["VERSION", "SHA256", "REF"], "") | {"REPOSITORY": "acme/xlabuild"}
    job = Job(xlabuild, f"job{len(list(xlabuild.home.iterdir()))}", **inputs | env)
    return job(step, status, script=source / ".github/scripts/action.sh")


def test_the_action_installs_the_release_of_its_own_ref_and_builds_any_other(xlabuild, home, tmp_path):
    source = workflows.copy_source(tmp_path / "source")
    (source / "dev").write_text('#!/bin/sh\ncd "${0%/*}" && mkdir -p build && echo compiled >build/xlabuild\n')
    (source / "dev").chmod(0o755)

    def installed(folder=source, **inputs):
        with open(action_step(xlabuild, folder, "install", **inputs).outputs["path"], "rb") as program:
            return program.read()

    assert installed(REF=f"xlabuild-v{VERSION}") == installed(REF=home.commit) == home.files[NAME]
    assert installed(home.source) == installed(REF="main", VERSION=VERSION) == home.files[NAME]
    assert installed(REF="main") == installed(REF=home.commit, VERSION="source") == b"compiled\n"
    assert installed(REF=home.commit, REPOSITORY="acme/unreleased") == b"compiled\n"
    action_step(xlabuild, source, "install", status=5, VERSION=VERSION, SHA256="0" * 64)
    action_step(xlabuild, source, "install", status=2, REF="main", SHA256="0" * 64)
    commit_all(source)
    assert installed() == b"compiled\n"


def test_the_action_runs_a_command_whose_words_stay_text(xlabuild, tmp_path):
    def run(args, status=0):
        return action_step(xlabuild, ROOT, "run", status, ARGS=args, PROGRAM=xlabuild.binary)

    folder = f"{tmp_path}/a b $(touch ran); *"
    stdout = run(f"init --ci\n  --json '{folder}'").outputs["stdout"]
    assert json.loads(stdout)["workflow"] == f"{folder}/.github/workflows/xla.yml"
    assert not list(xlabuild.home.rglob("ran"))
    assert "has no target" in run("render cuda21", status=2).log
    assert "not closed" in run("info 'version", status=2).log
