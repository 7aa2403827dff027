"""Every kind of failure is recognised, and no harmless line is blamed."""

import json
import re

import pytest

from support.failure_lines import FAILED_ACTION, HARMLESS, KINDS, OUT_OF_MEMORY, TRAILERS
from support.tools import ROOT

RULES = [
    rule
    for path in sorted((ROOT / "src/explain/rules").glob("*.json"))
    for rule in json.loads(path.read_text())
    if "kind" in rule
]


def explain(xlabuild, *lines):
    return xlabuild("explain", "--json", input="\n".join(lines) + "\n").json


def test_each_rule_has_a_sample_and_a_row_in_the_manual():
    names = [rule["kind"] for rule in RULES]
    assert sorted(names) == sorted(KINDS)
    manual = (ROOT / "docs/troubleshooting.md").read_text()
    assert [name for name in names if f"| `{name}` |" not in manual] == []


@pytest.mark.parametrize(
    "part", [slice(1), pytest.param(slice(1, None), marks=pytest.mark.slow)], ids=["first", "rest"]
)
@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_found_between_harmless_lines_and_trailers(xlabuild, kind, part):
    for sign in KINDS[kind][part]:
        found = explain(xlabuild, *HARMLESS, sign, *HARMLESS[:8], *TRAILERS)
        assert (found["outcome"], found["kind"], found["line_number"]) == ("failed", kind, len(HARMLESS) + 1), sign
        assert found["line"] == sign.split("\n")[0]
        assert found["out_of_memory"] == (kind in OUT_OF_MEMORY)
        assert found["fix"] and "{}" not in found["summary"] + found["fix"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_kind_is_found_in_the_output_of_a_failed_action(xlabuild, kind):
    sign = KINDS[kind][0]
    lines = [sign] if sign.startswith("ERROR: /") else [FAILED_ACTION, HARMLESS[4], sign]
    found = explain(xlabuild, *lines, *TRAILERS)
    assert (found["kind"], found["line_number"]) == (kind, len(lines))


@pytest.mark.parametrize("line", HARMLESS)
def test_a_harmless_line_is_no_failure(xlabuild, line):
    assert xlabuild("explain", input=line).stdout == "stdin: no failure found\n"


@pytest.mark.parametrize("line", TRAILERS)
def test_a_trailer_is_a_failure_and_not_its_cause(xlabuild, line):
    found = explain(xlabuild, "building", line)
    assert (found["outcome"], found["line_number"], found["line"]) == ("no-cause", 2, None)


@pytest.mark.parametrize(
    ("kind", "index", "name"),
    [
        ("offline-missing", 0, "'llvm-raw'"),
        ("header-missing", 0, "'xla/gpu/thunk.h'"),
        ("header-missing", 1, "'xla/gpu/thunk.h'"),
        ("label-missing", 0, "'//xla:gone'"),
        ("label-missing", 1, "'@tsl//tsl/gone'"),
        ("mount-missing", 0, "'/home/dev/builds/output'"),
        ("gfx-unknown", 0, "'gfx1100'"),
        ("bazel-flag", 0, "'--job=2'"),
        ("cuda-version", 0, " CUDNN"),
    ],
)
def test_the_summary_names_what_is_wrong(xlabuild, kind, index, name):
    assert name in explain(xlabuild, KINDS[kind][index])["summary"]


def test_amds_repository_is_blamed_only_for_a_404(xlabuild):
    request = KINDS["rocm-repository"][0].split("\n")[0]
    assert explain(xlabuild, request, "  Temporary failure resolving 'repo.radeon.com'")["kind"] == "no-network"
    assert explain(xlabuild, request, *["Get:1 x"] * 9, "  404  Not Found")["kind"] is None


def test_fixes_name_only_commands_and_options_that_exist(xlabuild):
    fixes = " ".join(fix for rule in RULES for fix in (rule["fix"], *rule.get("fix_when", {}).values()))
    commands = set(re.findall(r"'xlabuild ((?:cache|release) [a-z]+|[a-z]+)", fixes))
    helps = "".join(xlabuild(*command.split(), "--help").stdout for command in commands)

    not_ours = re.sub(r"'(sudo|--|docker|bazel|xcode-select|xcrun|codesign) [^']*'|XLA_(DOCKER_)?FLAGS=\S+", "", fixes)
    options = set(re.findall(r"--[a-z][a-z-]+", not_ours))
    assert len(options) > 15
    assert {option for option in options if not re.search(rf"{option}\b(?!-)", helps)} == set()


def test_a_rule_asks_only_for_signs_that_exist():
    signs = {rule.get("sign") for rule in json.loads((ROOT / "src/explain/rules/lines.json").read_text())}
    assert {sign for rule in RULES for sign in (*rule.get("when", []), *rule.get("fix_when", {}))} < signs


def test_a_capture_at_the_end_of_a_pattern_runs_to_the_end_of_the_line(xlabuild):
    found = explain(xlabuild, "Error: file '@rules_cc//cc:defs.bzl' does not contain symbol 'cc_test'")
    assert found["summary"] == "the source has no 'cc_test'"
    patterns = [pattern for rule in RULES for key in ("match", "doubtful", "vague") for pattern in rule.get(key, [])]
    assert [pattern for pattern in patterns if pattern.endswith("{}")] == []
