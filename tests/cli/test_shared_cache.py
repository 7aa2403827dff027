"""Shards, and packs in a build. The stand-in for Bazel compiles nothing; tests/e2e/test_shards.py has the real one."""

import json

import pytest

from support import faults
from support.packs import actions_folder, entries, fill, members, repack
from support.releasing import checksum_lines

PACK = "tiny-0.9-x86_64-linux-gnu-cpu.xlapack"


def key_of(bazel):
    (flag,) = [word for word in bazel.calls[-1] if "cache-silo-key=" in word]
    return flag[-16:]


@pytest.fixture
def pack(on_host, bazel, xlabuild):
    """Five actions for this host's toolchain, from another cache."""
    on_host.build("--cache-dir", "theirs", "--shard", "1/1")
    fill(xlabuild.folder / "theirs", 5, key=key_of(bazel))
    return xlabuild("cache", "export", "--cache-dir", "theirs", "-o", PACK).path


def publish(github, pack, tag="v0.9", listed=None, **fields):
    files = {pack.name: pack.read_bytes()}
    assets = {**files, "checksum.txt": checksum_lines(listed or files)}
    github.add_release(tag, assets, **{"draft": False, **fields})


def test_a_shard_makes_no_archive_and_moves_none(on_host, bazel):
    archive = on_host.run().path
    on_host.recipe["bazel"] = {"flags": {"other": ["--copt=-O1"]}}
    assert on_host.run("--shard", "2/3").stdout == "" and archive.exists()
    assert bazel.calls[-1][-2:] == ["--", "//xlabuild_work:share"]
    report = on_host.build("--shard", "generators")
    assert report["outcome"] == "shard" and "archive" not in report


@pytest.mark.parametrize("part", ["0/4", "5/4", "1/0", "1", "1/", "a/b", "1/2/3", "1/1001"])
def test_a_shard_that_is_none_is_refused(on_host, part):
    assert "write K/N" in on_host.run("--shard", part, status=2).stderr


def test_a_shard_needs_a_cache(on_host):
    assert "leaves it none" in on_host.run("--shard", "1/2", "--no-disk-cache", status=2).stderr


def test_a_bad_pack_only_makes_the_build_slower(on_host, pack, tmp_path):
    (tmp_path / "cut.xlapack").write_bytes(pack.read_bytes()[:-50])
    result = on_host.run("--json", *(f"--cache-from={name}" for name in ("absent", "cut.xlapack", pack)))
    assert result.json[0]["imported"] == 5 and result.stderr.count("going on without it") == 2
    assert "to which packs had added 5" in result.stderr


def test_used_leaves_out_what_the_last_build_did_not_touch(on_host, bazel, pack, xlabuild):
    on_host.build("--cache-from", pack)
    wanted = min((actions_folder(on_host.cache, key_of(bazel)) / "ac").glob("*/*"))
    bazel.act(f"touch '{wanted}'")
    on_host.build("--force")
    used = xlabuild("cache", "export", "--cache-dir", on_host.cache, "--used", "-o", "used.xlapack").path
    assert [entry.name[-64:] for entry, _ in members(used)[1:-1]] == [wanted.name]


@pytest.mark.parametrize("how", ["--cache-from", "import before", "import after"])
def test_a_pack_for_another_toolchain_says_what_differs(on_host, pack, xlabuild, how):
    (xlabuild.home / "sdk.txt").write_text("SDK 2")
    on_host.recipe["needs"] = {"toolchain": [str(xlabuild.home / "sdk.txt")]}
    take = ["cache", "import", "--cache-dir", on_host.cache, pack]
    if how == "import before":
        xlabuild(*take)
    said = on_host.run(*([how, pack] if how == "--cache-from" else [])).stderr
    if how == "import after":
        said = xlabuild(*take).stderr
    assert "made with another toolchain" in said and "here:  SDK 2" in said


def test_a_recipes_packs_are_imported_once(on_host, pack, github):
    publish(github, pack)
    on_host.recipe["release"] = {"packs": "acme/xla"}
    assert on_host.build("--no-shared-cache")["imported"] == 0 and not github.requests
    assert on_host.build("--force", "--offline")["imported"] == 0 and not github.requests
    assert on_host.build("--force")["imported"] == 5
    assert entries(on_host.cache) == entries(on_host.folder / "theirs")
    pack_id = github.release.asset(PACK).id
    before = sum(request.path.endswith(f"/assets/{pack_id}") for request in github.requests)
    on_host.build("--force")
    assert sum(request.path.endswith(f"/assets/{pack_id}") for request in github.requests) == before > 0


def test_the_option_beats_the_recipe_and_drafts_do_not_count(on_host, pack, github):
    on_host.recipe["release"] = {"packs": "someone/else"}
    publish(github, pack, draft=True)
    assert "no release of 'acme/xla' has packs" in on_host.run("--shared-cache", "acme/xla").stderr
    assert not any("someone" in request.path for request in github.requests)


@pytest.mark.parametrize("fault", ["unlisted", "other bytes", "altered", "no answer"])
def test_a_shared_cache_that_fails_only_makes_the_build_slower(on_host, pack, github, fault):
    if fault == "altered":
        repack(pack, members(pack)[:-1])
    publish(github, pack, listed={"unlisted": {"other": b"x"}, "other bytes": {PACK: b"x"}}.get(fault))
    if fault == "no answer":
        github.inject(faults.answer(403))
    result = on_host.run("--json", "--shared-cache", "acme/xla")
    assert result.json[0]["imported"] == 0 and "going on without it" in result.stderr and not entries(on_host.cache)


def own_compiler(project):
    (project.folder / "base.json").write_text(json.dumps({**project.recipe, "needs": {"own_compiler": True}}))
    project.recipe = {"format": 1, "extends": "./base.json", "name": "tiny"}


def test_a_source_with_its_own_compiler_has_one_key_in_any_image(in_engine, bazel):
    own_compiler(in_engine)

    def key(*args):
        in_engine.build("--force", *args)
        return key_of(bazel)

    first = key()
    in_engine.recipe["needs"] = {"toolchain": ["sed"]}
    assert key("--base-image", "localhost/other") == first
    assert key("--", "--config=local") != first
    in_engine.recipe["bazel"] = {"flags": {"mine": ["--config=local"]}}
    assert key() != first


def test_such_a_source_keeps_the_actions_of_an_older_xlabuild(in_engine, bazel):
    own_compiler(in_engine)
    fill(in_engine.cache, 1, key="a" * 16)
    (in_engine.cache / "toolchains" / ("a" * 16) / "output/tiny-cpu").mkdir(parents=True)
    for _ in range(2):
        in_engine.build("--force")
        assert key_of(bazel) == "a" * 16


@pytest.mark.parametrize(("compiler", "warned"), [("/usr/bin/clang", True), ("external/llvm/bin/clang", False)])
def test_a_false_claim_of_an_own_compiler_is_noticed(in_engine, bazel, compiler, warned):
    own_compiler(in_engine)
    action = {"type": "CppCompile", "commandLine": [compiler]}
    bazel.report(json.dumps({"id": {"actionCompleted": {"primaryOutput": "a.o"}}, "action": action}) + "\n")
    assert ("remove needs.own_compiler" in in_engine.run("--shard", "1/1").stderr) == warned
