"""The workflows use only real options, keep to least permissions, and their scripts work."""

import json
import re

import pytest

from support import workflows
from support.command_lines import calls_in, check_against_tables
from support.github import READ_TOKEN
from support.releasing import RELEASED, TAG, all_archives, checksum_lines, with_sidecars, write_files
from support.workflows import Job

ARCHIVES = workflows.load("archives.yml")
SCRIPT = (workflows.SCRIPTS / "archives.sh").read_text()
INLINE = [step["run"] for step in workflows.all_steps() if "run" in step]
REF = f"refs/tags/{TAG}"


def test_every_command_fits_the_option_tables(xlabuild):
    text = "\n".join([*INLINE, SCRIPT]).replace("\\\n", " ").replace('"$COMMAND"', "docker")
    text = re.sub(r'\$\{\w+:\+"(--[\w-]+)=\$\w+"\}', r"\1 1", text).replace("=$SHARDS", "=1")
    text = re.sub(r"export_packs (?=-)", "\nxlabuild cache export ", text).replace("$(xlabuild", "\nxlabuild")
    text = re.sub(r"\$\{\w+:-(\w+)\}", r"\1", text)
    calls = {tuple(arguments) for line in text.splitlines() for _, arguments in calls_in(line.replace(") ||", " ||"))}
    assert len(calls) > 12
    for arguments in calls:
        check_against_tables(xlabuild, [word.rstrip(")") for word in arguments])


def test_every_variable_is_one_that_xlabuild_reads(xlabuild):
    given = {name for step in workflows.all_steps() for name in step.get("env", {}) if name.startswith("XLA")}
    given |= set(re.findall(r"XLA\w+", SCRIPT))
    assert given and given <= set(re.findall(r"\w+", xlabuild("manual", "--format", "markdown").stdout))


def test_every_matrix_field_is_one_that_xlabuild_prints(xlabuild):
    used = set(re.findall(r"matrix\.(\w+)", (workflows.FOLDER / "archives.yml").read_text()))
    assert all(used == set(job) for job in xlabuild("targets", "--github-matrix", "--shards", 2).json["include"])


def test_no_expression_is_pasted_into_a_script():
    assert [script for script in INLINE if "${{" in script] == []


def test_only_steps_that_talk_to_github_hold_the_token():
    for step in workflows.all_steps():
        talks = bool(re.search(r"\.sh (draft|build|upload|checksums|publish)$", step.get("run", "")))
        assert ("GITHUB_TOKEN" in step.get("env", {})) == talks, step
        if step.get("uses", "").startswith("actions/checkout"):
            assert step["with"]["persist-credentials"] is False


def test_every_upload_is_strict():
    scripts = "".join(path.read_text() for path in workflows.SCRIPTS.glob("*.sh"))
    uploads = [line for line in scripts.splitlines() if "release upload" in line]
    assert uploads and all("--strict" in line for line in uploads)


def test_permissions_are_the_least():
    assert workflows.load("ci.yml")["permissions"] == {"contents": "read"}
    for name, expected in {
        "archives.yml": {"plan": 1, "archive": 1, "resume": 1, "finish": 3},
        "xlabuild.yml": {"release": 3},
    }.items():
        workflow = workflows.load(name)
        writes = {key: list(job["permissions"].values()).count("write") for key, job in workflow["jobs"].items()}
        assert workflow["permissions"] == {} and {key: count for key, count in writes.items() if count} == expected


def test_a_skipped_or_failed_job_skips_only_what_it_must():
    """GitHub's default condition is false after any skipped job, however far up the chain."""
    for name, job in ARCHIVES["jobs"].items():
        assert ("!cancelled()" in job.get("if", "")) == (name not in ("plan", "generators")), name
        assert job.get("continue-on-error", False) == (name in ("generators", "shard")), name
        assert "strategy" not in job or (job["strategy"]["max-parallel"], job["strategy"]["fail-fast"]) == (20, False)


def test_no_job_of_a_callers_compiles_xlabuild_itself():
    scripts = [step.get("run", "") for job in ARCHIVES["jobs"].values() for step in job["steps"]]
    assert not re.search(r"\./dev|brew|cmake", "".join([*scripts, SCRIPT]))


def test_ci_has_micromamba_before_it_tests():
    steps = [step.get("uses") or step["run"] for step in workflows.load("ci.yml")["jobs"]["linux"]["steps"]]
    assert "setup-micromamba" in steps[-2] and '"PATH=$PATH" ./dev test' in steps[-1]


@pytest.mark.parametrize("ref", ["refs/tags/v0.9.1", "refs/tags/v*", f"refs/heads/{TAG}"])
def test_the_tag_must_be_the_recipes(xlabuild, ref):
    job = Job(xlabuild, GITHUB_REF=ref)
    job("recipe")
    assert f"::error::The recipe is released as {TAG}" in job("plan", status=1).log


@pytest.mark.parametrize("name", ["RECIPE", "TARGETS", "GFX", "ROCM"])
def test_an_input_stays_text(xlabuild, name):
    hostile = f"--help $(touch {xlabuild.folder}/ran); `touch {xlabuild.folder}/ran` '\"\n::set-output name=x::y"
    log = Job(xlabuild, **{name: hostile})("recipe", status=2).log
    assert not list(xlabuild.folder.iterdir()) and not re.search("^::set-output", log, re.M)


def test_a_token_that_cannot_write_or_an_immutable_release_fails_the_first_job(xlabuild, github):
    job = Job(xlabuild)
    job("recipe")
    assert "needs 'contents: write'" in job("draft", status=6, GITHUB_TOKEN=READ_TOKEN).log
    github.immutable_releases = True
    github.add_release(TAG, draft=False)
    assert "release a new version" in job("draft", status=6).log


def test_the_scripts_lead_from_a_tag_to_a_published_release(xlabuild, github, tmp_path):
    job = Job(xlabuild, GITHUB_REF=REF)
    job("recipe")
    plan = {name: json.loads(matrix)["include"] for name, matrix in job("plan").outputs.items()}
    assert [entry["target"] for entry in plan["archives"]] == RELEASED and len(plan["shards"]) == 4 * len(RELEASED)
    job.env["RELEASE_ID"] = job("draft").outputs["release-id"]
    assert not github.release.assets
    job("checksums", status=1)

    files = all_archives()
    xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, files))
    github.put_asset(github.release, "checksum.txt", checksum_lines(dict.fromkeys(files, b"of an earlier run")))
    job("checksums")
    job("publish")
    assert (job.temp / "checksum.txt").read_bytes() == checksum_lines(files)
    assert github.release.contents() == with_sidecars(files) | {"checksum.txt": checksum_lines(files)}
    assert not github.release.draft


@pytest.mark.parametrize(
    ("part", "ends", "status", "result"),
    [
        ("generators", 4, 0, "failed"),
        ("2", 75, 0, "failed"),
        ("archive", 75, 0, "unfinished"),
        ("archive", 3, 0, "unfinished"),
        ("archive", 4, 4, "failed"),
        ("resume", 75, 75, "failed"),
    ],
)
def test_only_an_archives_last_job_can_fail_the_release(xlabuild, tmp_path, part, ends, status, result):
    program = tmp_path / "stopped"
    program.write_text(f'#!/bin/sh\necho "$@" >&2\nexit {ends}\n')
    program.chmod(0o755)
    entry = {"target": RELEASED[0], "runner": "ubuntu-24.04"}
    settings = {"COMMAND": "docker", "TARGET": RELEASED[0], "GITHUB_REPOSITORY": "acme/xla"}
    job = Job(xlabuild, program=program, PART=part, JOB=json.dumps(entry, indent=2), **settings)
    built = job("build", status)
    assert built.outputs["result"] == result and "--shared-cache acme/xla " in built.log
    again = job("unfinished").outputs.get("archives")
    assert json.loads(again) == {"include": [entry]} if result == "unfinished" else again is None
