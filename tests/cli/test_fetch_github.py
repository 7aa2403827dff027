"""`fetch` from GitHub's releases: where the checksum comes from, and where the archive goes."""

import json
import sys

import pytest

from support import faults
from support.github import BLOBS, READ_TOKEN, GitHub
from support.loopback import refusing_url
from support.releasing import NAME, NAMES, TAG, archive_bytes, checksum_lines, files_under, sha256, write_files

UPSTREAM = "elixir-nx/xla"
DATA = archive_bytes()
RELEASE = {NAME: DATA, "checksum.txt": checksum_lines({NAME: DATA})}


@pytest.fixture
def cache(xlabuild, tmp_path):
    xlabuild.env["XLA_CACHE_DIR"] = tmp_path / "cache"
    return tmp_path / "cache/0.10.0"


def write_recipe(folder, **release):
    (folder / "xlabuild.json").write_text(json.dumps({"format": 1, "extends": "xla-0.10.0", "release": release}))


def api_requests(github):
    return github.seen("GET", "^/api/")


def test_by_default_it_reads_upstream_and_trusts_only_the_pins(xlabuild, github, cache):
    github.repo = UPSTREAM
    github.add_release(TAG, RELEASE, draft=False)
    assert "checksum mismatch" in xlabuild("fetch", status=5).stderr
    assert github.requests[0].path == f"/{UPSTREAM}/releases/download/{TAG}/{NAME}"
    assert files_under(cache) == []


def test_a_public_release_needs_neither_the_api_nor_the_token(xlabuild, github, cache):
    github.add_release(TAG, RELEASE, draft=False)
    result = xlabuild("fetch", "--repo", github.repo, "--json").json
    assert (result["sha256"], result["verified_by"]) == (sha256(DATA), "checksum.txt")
    assert api_requests(github) == []
    assert not any("Authorization" in request.headers for request in github.requests)


def test_the_order_of_checksums(xlabuild, github, cache, tmp_path):
    def verified_by(*options):
        return xlabuild("fetch", "--json", *options).json["verified_by"]

    wrong = checksum_lines({NAME: b"other"})
    release = github.add_release(TAG, {NAME: DATA}, draft=False)
    write_recipe(tmp_path, repository=github.repo)
    assert verified_by() == "digest"
    github.put_asset(release, "checksum.txt", wrong)
    xlabuild("fetch", status=5)
    write_recipe(tmp_path, repository=github.repo, checksums={github.repo: {NAME: sha256(DATA)}})
    assert verified_by() == "recipe"
    write_files(tmp_path, {"wrong": wrong, "right": RELEASE["checksum.txt"]})
    xlabuild("fetch", "--checksums", "wrong", status=5)
    assert verified_by("--checksums", "right") == "checksums"


@pytest.mark.mishap(29)
def test_without_any_checksum_it_refuses(xlabuild, github, cache):
    github.digests = "null"
    github.add_release(TAG, {NAME: DATA}, draft=False)
    for _ in range(2):
        assert "there is no checksum" in xlabuild("fetch", "--repo", github.repo, status=5).stderr
    assert github.seen("GET", BLOBS) == []


def test_a_pinned_archive_in_the_cache_needs_no_network(xlabuild, github, cache, tmp_path):
    write_recipe(tmp_path, checksums={UPSTREAM: {NAME: sha256(DATA)}})
    (path,) = write_files(cache / "download", {NAME: DATA})
    assert xlabuild("fetch").path == path
    assert github.requests == []


def test_upstreams_archive_is_kept_where_the_elixir_package_looks(xlabuild):
    """It is there already, so no request is made; the proxy would refuse one."""
    write_files(xlabuild.folder, {"list": checksum_lines({NAMES[-1]: DATA})})
    caches = xlabuild.home / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    (path,) = write_files(caches / "xla/0.10.0/download", {NAMES[-1]: DATA})
    with refusing_url() as proxy:
        for api in (None, "https://api.github.com/"):
            env = {"https_proxy": proxy, "GITHUB_API_URL": api}
            assert xlabuild("fetch", "aarch64-darwin-cpu", "--checksums", "list", env=env).path == path


@pytest.mark.parametrize("options", [[], ["--checksums", "list"]])
def test_upstreams_name_on_another_host_is_not_upstream(xlabuild, github, cache, options):
    files = {NAMES[-1]: DATA}
    github.repo = UPSTREAM
    github.add_release(TAG, files | {"checksum.txt": checksum_lines(files)}, draft=False)
    write_files(xlabuild.folder, {"list": checksum_lines(files)})
    (genuine,) = write_files(cache / "download", {NAMES[-1]: archive_bytes("upstream's")})
    path = xlabuild("fetch", "aarch64-darwin-cpu", *options).path
    assert (path.read_bytes(), path.parents[1]) == (DATA, cache / "external")
    assert genuine.read_bytes() == archive_bytes("upstream's")


def test_an_archive_of_another_name_keeps_its_place_on_any_host(xlabuild, github, cache, tmp_path):
    recipe = {"format": 1, "extends": "xla-0.10.0", "archive": "mine", "release": {"repository": github.repo}}
    (tmp_path / "xlabuild.json").write_text(json.dumps(recipe))
    name = NAME.replace("xla_extension", "mine")
    github.add_release(TAG, {name: DATA}, draft=False)
    assert xlabuild("fetch").path == cache / "download" / name


@pytest.mark.parametrize("way", ["--repo", "recipe", "--tag", "--base-url"])
def test_another_archive_never_passes_for_upstreams(xlabuild, github, cache, tmp_path, way):
    github.repo = UPSTREAM if way == "--tag" else "acme/xla"
    github.add_release("nightly" if way == "--tag" else TAG, RELEASE, draft=False)
    if way == "recipe":
        write_recipe(tmp_path, repository=github.repo)
    value = {
        "--repo": github.repo,
        "--tag": "nightly",
        "--base-url": f"{github.web_url}/acme/xla/releases/download/{TAG}/",
    }
    path = xlabuild("fetch", *([way, value[way]] if way in value else [])).path
    assert (path.read_bytes(), path.name, path.parents[1]) == (DATA, NAME, cache / "external")
    assert files_under(cache) == [path]


def test_a_mirror_of_upstreams_very_bytes_does(xlabuild, github, cache, tmp_path):
    github.add_release(TAG, RELEASE, draft=False)
    write_recipe(tmp_path, checksums={UPSTREAM: {NAME: sha256(DATA)}})
    assert xlabuild("fetch", "--repo", github.repo).path == cache / "download" / NAME


@pytest.mark.parametrize("options", [[], ["--checksums", "list"]])
def test_a_private_release_is_read_and_resumed_through_the_api(xlabuild, github, cache, tmp_path, options):
    github.private = True
    github.add_release(TAG, RELEASE, draft=False)
    write_files(tmp_path, {"list": RELEASE["checksum.txt"]})
    command = ["fetch", "--repo", github.repo, *options]
    assert "GITHUB_TOKEN" in xlabuild(*command, env={"GITHUB_TOKEN": None}, status=6).stderr
    github.inject(faults.cut(), "GET", BLOBS + ".*tar.gz")
    assert xlabuild(*command, env={"GITHUB_TOKEN": READ_TOKEN}).path.read_bytes() == DATA
    assert github.seen("GET", BLOBS)[-1].reply.status == 206


def test_a_draft_is_read_only_by_its_id(xlabuild, github, cache):
    github.repo = UPSTREAM
    draft = github.add_release(TAG, RELEASE)
    assert "--release-id" in xlabuild("fetch", status=6).stderr
    path = xlabuild("fetch", "--release-id", draft.id).path
    assert (path.read_bytes(), path.parents[1]) == (DATA, cache / "external")


def test_an_api_whose_site_is_unknown_serves_the_files_itself(xlabuild, github, cache, tmp_path):
    with GitHub(tmp_path / "assets") as plain:
        plain.add_release(TAG, RELEASE, draft=False)
        assert xlabuild("fetch", "--repo", plain.repo, "--api-url", plain.url + "/").path.read_bytes() == DATA


def test_an_anonymous_fetch_does_not_wait_an_hour(xlabuild, github, cache):
    github.add_release(TAG, {NAME: DATA}, draft=False)
    github.inject(github.rate_limit("primary", seconds=3000), "GET", "^/api/")
    failure = xlabuild("fetch", "--repo", github.repo, env={"GITHUB_TOKEN": None}, status=6)
    assert "set GITHUB_TOKEN" in failure.stderr


def test_a_platform_without_an_archive_gets_the_list_and_the_command(xlabuild, github, cache):
    refusal = xlabuild("fetch", "rocm", status=2).stderr
    assert refusal.count("\n  ") == 9 and "\n  aarch64-darwin-cpu\n" in refusal
    assert "'xlabuild docker x86_64-linux-gnu-rocm'" in refusal
    assert "-rocm --recipe xla-0.9.1'" in xlabuild("fetch", "rocm", "--recipe", "xla-0.9.1", status=2).stderr
    assert github.requests == []


def test_another_repository_is_asked_what_it_has(xlabuild, github, cache):
    rocm = "xla_extension-0.10.0-x86_64-linux-gnu-rocm.tar.gz"
    github.add_release(TAG, {rocm: DATA, NAMES[1]: None}, draft=False)
    assert xlabuild("fetch", "rocm", "--repo", github.repo).path.name == rocm
    refusal = xlabuild("fetch", "aarch64-darwin-cpu", "--repo", github.repo, status=6).stderr
    assert "only for:\n  x86_64-linux-gnu-rocm\nhint: build it with 'xlabuild build aarch64-darwin-cpu'" in refusal


def test_the_recipes_own_repository_is_asked_too_if_it_is_named(xlabuild, github, cache, tmp_path):
    rocm = "xla_extension-0.10.0-x86_64-linux-gnu-rocm.tar.gz"
    recipe = f'{{"format": 1, "extends": "xla-0.10.0", "release": {{"repository": "{github.repo}"}}}}'
    (tmp_path / "xlabuild.json").write_text(recipe)
    assert "has no archive for" in xlabuild("fetch", "rocm", "--repo", github.repo, status=2).stderr
    github.add_release(TAG, {rocm: DATA}, draft=False)
    assert xlabuild("fetch", "rocm", "--repo", github.repo).path.read_bytes() == DATA


def test_a_recipe_without_a_repository_says_so(xlabuild, github, cache):
    assert "names no repository" in xlabuild("fetch", "--recipe", "demo", status=2).stderr
