"""The stand-in for GitHub, and our requests to it, against `gh` and GitHub's OpenAPI description."""

import json
import subprocess

import jsonschema
import pytest

from support.gh import gh_environment, gh_program
from support.github import GitHub
from support.openapi import Description
from support.releasing import (
    NAME,
    TAG,
    all_archives,
    archive_bytes,
    checksum_lines,
    github_settings,
    with_sidecars,
    write_files,
)

FILES = {NAME: archive_bytes(size=1 << 20)}


@pytest.fixture
def github(xlabuild, tmp_path):
    """With the paths of github.com."""
    with GitHub(tmp_path / "assets") as server:
        xlabuild.env |= github_settings(server)
        yield server


@pytest.fixture
def gh(github, tmp_path):
    env = gh_environment(github, tmp_path / "gh")

    def run(*arguments):
        done = subprocess.run([gh_program(), "release", *arguments], env=env, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def description():
    return Description()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_gh_downloads_what_xlabuild_uploaded(xlabuild, gh, tmp_path):
    xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, FILES))
    gh("download", TAG, "--dir", "draft")
    assert contents(tmp_path / "draft") == with_sidecars(FILES)

    xlabuild("release", "publish", "--allow-partial")
    gh("download", TAG, "--dir", "published")
    assert contents(tmp_path / "published") == with_sidecars(FILES) | {"checksum.txt": checksum_lines(FILES)}
    assert json.loads(gh("view", TAG, "--json", "isDraft,tagName")) == {"isDraft": False, "tagName": TAG}


def test_xlabuild_fetches_what_gh_uploaded(xlabuild, github, gh, tmp_path):
    gh("create", TAG, "--draft", "--title", TAG, "--notes", "")
    gh("upload", TAG, *write_files(tmp_path, FILES))
    assert xlabuild("release", "upload", "--no-audit", "--json", NAME).json["files"][0]["result"] == "unchanged"
    gh("edit", TAG, "--draft=false")
    assert xlabuild("fetch", "--repo", github.repo).path.read_bytes() == FILES[NAME]


def api_exchanges(github):
    for request in github.requests:
        if request.origin != github.download_url:
            yield request, request.path.replace("/repositories/7/", f"/repos/{github.repo}/")


def test_requests_and_replies_fit_the_description(xlabuild, github, description, tmp_path):
    (tmp_path / "notes.md").write_text("Notes")
    xlabuild("release", "draft", "--notes-file", "notes.md", "--commit", "main")
    github.add_release(TAG)
    upload = ["release", "upload", "--no-audit", "--clobber"]
    xlabuild(*upload, *write_files(tmp_path, all_archives()))
    github.digests = "null"
    xlabuild(*upload, *write_files(tmp_path, FILES))
    xlabuild("release", "publish")
    xlabuild("fetch", "--repo", github.repo)

    operations = set()
    for request, path in api_exchanges(github):
        operations.add(description.check_request(request, path).removeprefix("repos/"))
        description.check_reply(request, path)
    releases = {f"{verb}-release" for verb in ("create", "get", "update", "delete")}
    assets = {f"{verb}-release-asset" for verb in ("upload", "get", "update", "delete")}
    assert operations == releases | assets | {"list-releases", "list-release-assets", "get-release-by-tag"}


def test_the_description_catches_a_wrong_exchange(xlabuild, github, description):
    xlabuild("release", "draft")
    (request,) = github.seen("POST")
    request.json["make_latest"] = True
    with pytest.raises(jsonschema.ValidationError):
        description.check_request(request, request.path)
    request.reply.body = request.reply.body.replace(b'"prerelease"', b'"preview"')
    with pytest.raises(jsonschema.ValidationError):
        description.check_reply(request, request.path)
