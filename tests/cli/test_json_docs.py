"""docs/json.md lists the keys that builds and releases print, with their types, and no others."""

import re
from collections import defaultdict

from support.releasing import NAME, archive_bytes, write_files
from support.tools import ROOT

TYPES = {str: "string", int: "number", bool: "boolean", list: "array", dict: "object", type(None): "null"}


def section(heading):
    return (ROOT / "docs/json.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def documented(*headings):
    """The types of each key in those sections."""
    row = rf"^\| `(\S+)` \| ((?:{'|'.join(TYPES.values())})[a-z ]*) \|"
    return {key: set(types.split(" or ")) for key, types in re.findall(row, "".join(map(section, headings)), re.M)}


def leaves(value, known, path=""):
    """Each key's path and type. It looks into every object and array that the page does not describe as a whole."""
    if path in known or not isinstance(value, (dict, list)):
        yield path, TYPES[type(value)]
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from leaves(member, known, f"{path}.{key}" if path else key)
    else:
        for item in value:
            yield from leaves(item, known, f"{path}[]")
    if path not in known and value in ({}, []):
        yield path, "empty"


def check(outputs, *headings):
    """Between them, the outputs have each key of those sections in each of its types, and nothing else."""
    known = documented(*headings)
    seen = defaultdict(set)
    for output in outputs:
        for path, kind in leaves(output, known):
            seen[path].add(kind)
    assert seen == known


def test_a_build_in_each_outcome(in_engine, bazel):
    reports = [in_engine.build("--analyze-only"), in_engine.build(), in_engine.build()]
    reports.append(in_engine.build("--shard", "1/2"))
    bazel.hang()
    reports += in_engine.run("--json", "--force", "--time-limit", "0.5s", status=75).json
    check(reports, "A build")

    text = section("A build")
    has_archive = dict(re.findall(r"^\| `(\w+)` \| (Yes|No) \|", text, re.M))
    assert {report["outcome"] for report in reports} == set(has_archive)
    optional = set(re.findall(r"`(\w+)`", re.search(r"The keys (.*) are present only", text)[1]))
    every = {key for report in reports for key in report}
    for report in reports:
        assert every - set(report) == (set() if has_archive[report["outcome"]] == "Yes" else optional)
    stages = re.findall(r"`(\w+)`", re.search(r"^\| `seconds` \|(.*)", text, re.M)[1])
    assert set() < set(reports[1]["seconds"]) <= set(stages)


def test_a_dry_run(xlabuild):
    in_container = xlabuild("docker", "cuda12", "--dry-run", "--json").json
    on_host = xlabuild("build", "cpu", "--recipe", "demo", "--dry-run", "--json").json
    check(in_container + on_host, "A dry run")


def test_the_release_commands(xlabuild, github, tmp_path):
    def release(*args, status=0):
        return xlabuild("release", *args, "--json", status=status).json

    files = write_files(tmp_path, {NAME: archive_bytes(), "notes.txt": b"text"})
    upload = ["upload", "--no-audit", *files]
    every = "Every release command"
    # Only a dry run that finds no release prints the nulls.
    no_release = release("draft", "--dry-run")
    check([no_release, release("draft")], every)
    check([no_release, release(*upload)], every, "release upload")
    check([no_release, release("status", status=1)], every, "release status")
    check([no_release, release("publish", "--allow-partial")], every, "release publish")
