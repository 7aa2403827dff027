"""The workflows use only real options, keep to least permissions, and their scripts work."""

import json
import re

import pytest

from support import workflows
from support.command_lines import calls_in, check_against_tables
from support.releasing import RELEASED, TAG, all_archives, checksum_lines, with_sidecars, write_files
from support.workflows import run_step, script_of

SCRIPTS = [step["run"] for step in workflows.all_steps() if "run" in step]


def test_every_command_fits_the_option_tables(xlabuild):
    calls = [arguments for script in SCRIPTS for line in script.splitlines() for _, arguments in calls_in(line)]
    assert len(calls) == "".join(SCRIPTS).count("build/xlabuild ") > 8
    commands = {job["command"] for job in xlabuild("targets", "--github-matrix").json["include"]}
    for arguments in calls:
        for command in commands if arguments[0] == "$COMMAND" else arguments[:1]:
            check_against_tables(xlabuild, [command, *arguments[1:]])


def test_every_variable_is_one_that_xlabuild_reads(xlabuild):
    given = {name for step in workflows.all_steps() for name in step.get("env", {}) if name.startswith("XLA")}
    assert given and given <= set(re.findall(r"\w+", xlabuild("manual", "--format", "markdown").stdout))


def test_every_matrix_field_is_one_that_xlabuild_prints(xlabuild):
    used = set(re.findall(r"fromJSON\(inputs\.job\)\.(\w+)", (workflows.FOLDER / "release-slice.yml").read_text()))
    assert all(used == set(job) for job in xlabuild("targets", "--github-matrix").json["include"])


def test_no_expression_is_pasted_into_a_script():
    assert [script for script in SCRIPTS if "${{" in script] == []


def test_only_steps_that_talk_to_github_hold_the_token():
    for step in workflows.all_steps():
        talks = bool(re.search("xlabuild (release|checksum)", step.get("run", "")))
        assert ("GITHUB_TOKEN" in step.get("env", {})) == talks, step
        if step.get("uses", "").startswith("actions/checkout"):
            assert step["with"]["persist-credentials"] is False


def test_every_upload_is_strict():
    uploads = [line for script in SCRIPTS for line in script.splitlines() if "release upload" in line]
    assert uploads and all("--strict" in line for line in uploads)


def test_permissions_are_the_least():
    assert workflows.load("ci.yml")["permissions"] == {"contents": "read"}
    release = workflows.load("release.yml")
    assert release["permissions"] == {}
    beyond = {name: set(job["permissions"]) - {"contents"} for name, job in release["jobs"].items()}
    assert {name: more for name, more in beyond.items() if more} == {"finish": {"id-token", "attestations"}}


@pytest.mark.parametrize(("tag", "status"), [(TAG, 0), ("v0.9.1", 1), ("v*", 1)])
def test_the_tag_must_be_the_recipes(xlabuild, tag, status):
    script = script_of("release.yml", "draft", "Check the tag against the recipe")
    run_step(xlabuild, script, {"GITHUB_REF_NAME": tag}, status)


def test_the_scripts_lead_from_a_tag_to_a_published_release(xlabuild, github, tmp_path):
    def step(job, name, status=0):
        return run_step(xlabuild, script_of("release.yml", job, name), status=status)

    matrix = json.loads(step("draft", "List the archives to build")["matrix"])
    assert [job["target"] for job in matrix["include"]] == RELEASED
    xlabuild.env["RELEASE_ID"] = step("draft", "Make the draft")["release-id"]
    packages = {"xlabuild_0.1.0_amd64.deb": b"package"}
    write_files(tmp_path / "build/packages", packages | {"other": b"x"})
    step("binaries", "Attach xlabuild's own packages")
    step("finish", "Check the draft and write its checksums", status=1)

    xlabuild("release", "upload", "--no-audit", *write_files(tmp_path, all_archives()))
    github.put_asset(github.release, "checksum.txt", checksum_lines(dict.fromkeys(packages, b"of an earlier run")))
    step("finish", "Check the draft and write its checksums")
    step("finish", "Publish")
    files = all_archives() | packages
    assert (tmp_path / "checksum.txt").read_bytes() == checksum_lines(files)
    assert github.release.contents() == with_sidecars(files) | {"checksum.txt": checksum_lines(files)}
    assert not github.release.draft
