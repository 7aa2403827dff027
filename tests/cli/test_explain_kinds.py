"""Every kind of failure is recognised, and no harmless line is blamed."""

import json
import re

import pytest

from support.explaining import explain
from support.failure_lines import FAILED_ACTION, HARMLESS, KINDS, OUT_OF_MEMORY, TRAILERS
from support.tools import ROOT

RULES = [
    rule
    for path in sorted((ROOT / "src/explain/rules").glob("*.json"))
    for rule in json.loads(path.read_text())
    if "kind" in rule
]


OTHER_PROGRAMS = (
    "sudo|--|docker|podman|bazel|bazel-build|clang|xcode-select|xcrun|codesign|pip|git|apt-get|mix|patchelf|ptxas"
    "|nvidia-smi|amdgpu-install"
)
ONLY_FROM_EXLA_OR_XLABUILD = [
    "archive-header",
    "wrong-answer",
    "half-checkout",
    "no-archive",
    "no-cuda-archive",
    "no-rocm-archive",
    "exla-fine",
    "exla-cuda-callback",
    "nif-functions",
    "nerves-host-binary",
    "archive-download",
    "asset-upload",
    "stale-archive",
    "app-file-missing",
    "target-unknown",
    "target-platform-form",
    "xla-platform",
    "archive-damaged",
    "exla-client",
    "exla-not-started",
    "exla-absent",
    "nx-versions",
    "nif-other",
    "nif-on-load",
    "nif-in-escript",
    "erlang-openssl",
    "nif-not-loaded",
    "exla-make-target",
    "exla-objects",
    "exla-no-cuda",
    "make-path-space",
    "nif-refused",
    "nif-reloaded",
    "exla-cuda-symbol",
    "nif-missing",
    "nif-stale",
    "library-missing",
    "load-failed",
    *(rule["kind"] for rule in json.loads((ROOT / "src/explain/rules/mix.json").read_text())),
]
PATTERN_KEYS = ("match", "doubtful", "vague", "warning", "general", "noise")
BAZEL_ERRORS = ("ERROR: /", "ERROR: An error occurred", "ERROR: no such ", "ERROR: error loading ", "ERROR: @")
# Their lines only say that something else failed, so an action's own failure comes first.
SUMMING_UP = ("plugin-not-loaded", "wheel-build", "worker-died", "child-failed")
NOISE = [rule["kind"] for rule in RULES if "noise" in rule]
# The first sample of each is its warning, which is never blamed for a failure.
ROUTINE = [rule["kind"] for rule in RULES if rule.get("routine")]
FAILURES = [kind for kind in KINDS if kind not in NOISE]


def fixes_of(rule):
    return (rule["fix"], *rule.get("fix_when", {}).values(), *rule.get("add_when", {}).values())


def test_each_rule_has_a_sample_and_a_row_in_the_manual():
    names = [rule["kind"] for rule in RULES]
    assert sorted(names) == sorted(KINDS)
    manual = (ROOT / "docs/failure-kinds.md").read_text()
    assert [name for name in names if f"| `{name}` |" not in manual] == []


@pytest.mark.parametrize(
    "part", [slice(1), pytest.param(slice(1, None), marks=pytest.mark.slow)], ids=["first", "rest"]
)
@pytest.mark.parametrize("kind", FAILURES)
def test_a_kind_is_found_between_harmless_lines_and_trailers(xlabuild, kind, part):
    samples = KINDS[kind][1:] if kind in ROUTINE else KINDS[kind]
    for sign in samples[part]:
        found = explain(xlabuild, *HARMLESS, sign, *HARMLESS[:8], *TRAILERS)
        assert (found["outcome"], found["kind"], found["line_number"]) == ("failed", kind, len(HARMLESS) + 1), sign
        assert found["line"] == sign.split("\n")[0]
        assert found["out_of_memory"] == (kind in OUT_OF_MEMORY)
        assert found["fix"] and "{}" not in found["summary"] + found["fix"]


@pytest.mark.parametrize("kind", [kind for kind in FAILURES if kind not in SUMMING_UP])
@pytest.mark.slow
def test_a_kind_is_found_in_the_output_of_a_failed_action(xlabuild, kind):
    sign = KINDS[kind][0]
    lines = [sign] if sign.startswith(BAZEL_ERRORS) else [FAILED_ACTION, HARMLESS[4], sign]
    found = explain(xlabuild, *lines, *TRAILERS)
    assert (found["kind"], found["line_number"]) == (kind, len(lines))


@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_explained_alone_and_is_never_a_cause(xlabuild, kind):
    (line,) = KINDS[kind]
    found = explain(xlabuild, line)
    assert (found["outcome"], found["kind"], found["line"]) == ("no-failure", kind, line)
    assert explain(xlabuild, line, *TRAILERS)["outcome"] == "no-cause"
    assert explain(xlabuild, line, "RuntimeError: DNN library initialization failed")["kind"] == "cudnn-start"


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


@pytest.mark.parametrize(
    "words",
    [
        "device kernel image is invalid",
        "no kernel image is available for execution on the device",
        "named symbol not found",
        "an illegal memory access was encountered",
        "unspecified launch failure",
        "invalid device ordinal",
        "driver version is insufficient for runtime version",
        "device-side assert triggered",
        "uncorrectable ECC error encountered",
    ],
)
def test_hips_copy_of_a_message_of_cudas_gets_no_advice_for_nvidia(xlabuild, words):
    found = explain(xlabuild, f"RuntimeError: HIP error: {words}")
    assert not re.search("nvidia|cuda|ptxas", found["summary"] + found["fix"], re.I)


def test_an_installed_rocm_does_not_make_a_failure_of_cuda_amds(xlabuild):
    failure = "RuntimeError: cuSolver internal error"
    assert explain(xlabuild, "PATH=/opt/rocm/bin:/usr/bin", failure)["fix"] == explain(xlabuild, failure)["fix"]


def test_a_message_of_both_vendors_backends_gets_advice_for_both(xlabuild):
    fix = explain(xlabuild, "FAILED_PRECONDITION: No visible GPU devices.")["fix"]
    assert "nvidia-smi" in fix and "/dev/kfd" in fix


def test_amds_repository_is_blamed_only_for_a_404(xlabuild):
    request = KINDS["rocm-repository"][0].split("\n")[0]
    assert explain(xlabuild, request, "  Temporary failure resolving 'repo.radeon.com'")["kind"] == "no-network"
    assert explain(xlabuild, request, *["Get:1 x"] * 9, "  404  Not Found")["kind"] is None


def test_fixes_name_only_commands_and_options_that_exist(xlabuild):
    fixes = " ".join(fix for rule in RULES for fix in fixes_of(rule))
    commands = set(re.findall(r"'xlabuild ((?:cache|release) [a-z]+|[a-z]+)", fixes))
    helps = "".join(xlabuild(*command.split(), "--help").stdout for command in commands)

    not_ours = re.sub(rf"'({OTHER_PROGRAMS}) [^']*'|XLA_(DOCKER_)?FLAGS=\S+", "", fixes)
    options = set(re.findall(r"--[a-z][a-z-]+", not_ours))
    assert len(options) > 15
    assert {option for option in options if not re.search(rf"{option}\b(?!-)", helps)} == set()


def test_no_fix_throws_away_finished_actions():
    assert [rule["kind"] for rule in RULES if "cache clean'" in " ".join(fixes_of(rule))] == []


def test_a_rule_is_caused_only_by_kinds_that_exist():
    causes = {cause for rule in RULES for cause in rule.get("caused_by", [])}
    narrow = {rule["kind"]: rule["counts_as"] for rule in RULES if "counts_as" in rule}
    assert set(narrow.values()) <= causes < set(KINDS) - set(narrow)


def test_a_rule_asks_only_for_signs_that_exist():
    signs = {rule.get("sign") for rule in json.loads((ROOT / "src/explain/rules/lines.json").read_text())}
    asked = [key for rule in RULES for field in ("when", "fix_when", "add_when") for key in rule.get(field, [])]
    assert set(", ".join(asked).split(", ")) < signs


def test_a_fix_speaks_of_xlabuild_or_mix_only_where_the_log_shows_them(xlabuild):
    """Whatever else the log holds, the fix for a Python user is one of these."""
    theirs = ("bazel", "macos", "jax", "tensorflow", "torch", "python")
    ours = set(re.findall(r"--[a-z][a-z-]+", xlabuild("docker", "--help").stdout)) - {"--jobs"}
    for rule in RULES:
        if {"exla", "beam"} & set(rule.get("when", [])) or rule["kind"] in ONLY_FROM_EXLA_OR_XLABUILD:
            continue
        others = {**rule.get("fix_when", {}), **rule.get("add_when", {})}
        for fix in (rule["fix"], *(text for key, text in others.items() if set(key.split(", ")) & set(theirs))):
            unquoted = re.sub(rf"'({OTHER_PROGRAMS}) [^']*'", "", fix)
            assert not re.search(r"xlabuild|\b[Mm]ix\b|XLA_TARGET|recipe", fix), rule["kind"]
            assert not ours & set(re.findall(r"--[a-z][a-z-]+", unquoted)), rule["kind"]


def test_a_capture_at_the_end_of_a_pattern_runs_to_the_end_of_the_line(xlabuild):
    found = explain(xlabuild, "Error: file '@rules_cc//cc:defs.bzl' does not contain symbol 'cc_test'")
    assert found["summary"] == "the source has no 'cc_test'"
    patterns = [pattern for rule in RULES for key in PATTERN_KEYS for pattern in rule.get(key, [])]
    assert [pattern for pattern in patterns if pattern.endswith("{}")] == []
