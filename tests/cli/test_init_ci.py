"""`init --ci` writes the calling workflow, and `targets` turns that workflow's inputs into a recipe and jobs."""

import json
import re

import pytest
import yaml

from support import workflows
from support.command_lines import FENCE
from support.releasing import RELEASED
from support.sysroot import Sysroot
from support.tiny import write_files
from support.tools import ROOT

WORKFLOW = ".github/workflows/xla.yml"
CALLED = workflows.load("archives.yml")


@pytest.fixture(autouse=True)
def machine(xlabuild):
    (xlabuild.folder / ".git").mkdir()
    xlabuild.env["XLABUILD_SYSROOT"] = xlabuild.home / "root"
    return Sysroot(xlabuild.home / "root")


def job_in(path):
    return yaml.safe_load(path.read_text())["jobs"]["release"]


def jobs(xlabuild, *options):
    return xlabuild("targets", "--github-matrix", *options).json["include"]


def test_the_docs_open_with_its_ten_lines(xlabuild):
    result = xlabuild("init", "--ci", "--uses", f"XLABUILD_OWNER/xlabuild@xlabuild-v{workflows.VERSION}")
    assert result.path == xlabuild.folder / WORKFLOW and result.path.read_text().count("\n") == 10
    assert FENCE.search((ROOT / "docs/releasing.md").read_text())[2] == result.path.read_text()
    assert "git tag v0.10.0" in result.stderr and "replace 'XLABUILD_OWNER'" in result.stderr


def test_it_fits_the_workflow_that_it_calls(xlabuild):
    options = ["--recipe", "xla-0.9.1", "--targets", "cpu,rocm", "--gfx", "gfx1100", "--shards", 3, "--uses", "a/b@c"]
    job = job_in(xlabuild("init", "--ci", *options).path)
    assert job["uses"] == "a/b/.github/workflows/archives.yml@c"
    kinds = {str: "string", int: "number", bool: "boolean"}
    inputs = CALLED[True]["workflow_call"]["inputs"]  # YAML 1.1 reads "on" as true
    assert {name: kinds[type(value)] for name, value in job["with"].items()} == {
        n: i["type"] for n, i in inputs.items()
    }
    assert set(job["permissions"]) == {name for called in CALLED["jobs"].values() for name in called["permissions"]}


def test_it_writes_at_the_top_of_a_repository_and_replaces_nothing(xlabuild, tmp_path):
    files = {".github/workflows/ci.yml": "mine", "a: b #c/xlabuild.json": '{"format": 1, "extends": "demo"}'}
    write_files(tmp_path, files)
    path = xlabuild("init", "--ci", "a: b #c").path
    assert path == tmp_path / WORKFLOW and job_in(path)["with"]["recipe"] == "./a: b #c/xlabuild.json"
    assert xlabuild("init", "--ci", "a: b #c", "--json").json["workflow"] == str(path)
    files[WORKFLOW] = path.read_text()
    assert "exists, and differs" in xlabuild("init", "--ci", status=2).stderr
    assert {
        str(file.relative_to(tmp_path)): file.read_text() for file in tmp_path.rglob("*") if file.is_file()
    } == files


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--ci", "--targets", "cuda21"], "did you mean 'cuda12'"),
        (["--ci", "--targets", "aarch64-linux-gnu-tpu"], "cannot be built for"),
        (["--ci", "--gfx", "1100"], "did you mean gfx1100"),
        (["--ci", "--gfx", "gfx1100", "--targets", "cpu"], "does not apply"),
        (["--ci", "--shards", "29"], "at most 28 shards"),
        (["--ci", "--uses", "a/b@c\n  x: y"], "is not OWNER/NAME@REF"),
        (["--ci", "--uses", "a/b"], "is not OWNER/NAME@REF"),
        (["--ci", "--recipe", "${{ secrets.X }}.json"], "cannot hold the recipe"),
        (["--ci", "--recipe", "~/outside.json"], "move it into the repository"),
        (["--ci", "--recipe", "empty.json"], "lists no archive"),
        (["--gfx", "gfx1100"], "add --ci"),
    ],
)
def test_what_could_not_work_is_refused_now(xlabuild, tmp_path, options, said):
    recipe = {"format": 1, "extends": "demo"}
    write_files(xlabuild.home, {"outside.json": json.dumps(recipe)})
    write_files(tmp_path, {"${{ secrets.X }}.json": json.dumps(recipe)})
    write_files(tmp_path, {"empty.json": json.dumps(recipe | {"release": None})})
    assert said in xlabuild("init", *(word.replace("~", str(xlabuild.home)) for word in options), status=2).stderr
    assert not (tmp_path / ".github").exists()


def test_a_radeon_owner_gets_their_own_rocm_and_what_their_card_needs(xlabuild, machine):
    machine.rocm("7.1.1")
    result = xlabuild("init", "--ci", "--gfx", "gfx1031")
    assert job_in(result.path)["with"] == {"gfx": "gfx1031", "rocm-version": "7.1.1", "publish": True}
    assert "xlabuild fetch x86_64-linux-gnu-rocm --repo" in result.stderr
    assert "export HSA_OVERRIDE_GFX_VERSION=10.3.0" in result.stderr


def test_native_is_written_as_this_machines_cards(xlabuild, machine):
    machine.cards(110000)
    assert job_in(xlabuild("init", "--ci", "--gfx", "native").path)["with"]["gfx"] == "gfx1100"


@pytest.mark.parametrize("options", [["--gfx", "gfx1151,gfx1031"], ["--gfx", "gfx1100", "--rocm-version", "6.3"]])
def test_the_saved_recipe_plans_what_the_options_would(xlabuild, options):
    assert [job["target"] for job in jobs(xlabuild, *options, "--save-recipe", "my.json")] == ["x86_64-linux-gnu-rocm"]
    plan = ["docker", "x86_64-linux-gnu-rocm", "--dry-run", "--json"]
    assert xlabuild(*plan, "--recipe", "my.json").json == xlabuild(*plan, *options).json


def test_the_saved_recipe_releases_only_the_chosen(xlabuild, tmp_path):
    chosen = jobs(
        xlabuild, "--targets", "CUDA12, aarch64-darwin-cpu x86_64-linux-gnu-cuda12", "--save-recipe", "my.json"
    )
    expected = [job for job in jobs(xlabuild) if re.search("cuda12|aarch64-darwin", job["target"])]
    assert chosen == expected == jobs(xlabuild, "--recipe", "my.json")
    assert jobs(xlabuild, "--save-recipe", "my.json") == jobs(xlabuild, "--recipe", "my.json") == jobs(xlabuild)

    (tmp_path / "mine.json").write_text("{}")
    xlabuild("targets", "--save-recipe", "mine.json", status=2)
    assert (tmp_path / "mine.json").read_text() == "{}"


def test_a_platform_that_the_recipe_does_not_release_gets_its_own_runner(xlabuild):
    (job,) = jobs(xlabuild, "--recipe", "demo", "--targets", "aarch64")
    assert (job["target"], job["runner"]) == ("aarch64-linux-gnu-cpu", "ubuntu-24.04-arm")


@pytest.mark.parametrize(("options", "shards"), [([3], 3), ([0], 4), ([0, "--targets", "tpu"], 16)])
def test_each_archive_has_each_shard_once(xlabuild, options, shards):
    targets = ["x86_64-linux-gnu-tpu"] if "tpu" in options else RELEASED
    found = [(job["shard"], job["shards"], job["target"]) for job in jobs(xlabuild, "--shards", *options)]
    assert found == [(shard, shards, target) for shard in range(1, shards + 1) for target in targets]
