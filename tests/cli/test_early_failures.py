"""A run that ends before it has judged a target leaves no old archive under that target's name."""

import pytest

from support.program import wait_until

REFUSALS = {
    "a missing --patch": lambda tiny: ["--patch", "gone.patch"],
    "a missing --source": lambda tiny: ["--source", "gone"],
    "a missing --bazel": lambda tiny: ["--bazel", "gone"],
    "a file that the recipe names": lambda tiny: tiny.recipe.update(patches=["gone.patch"]) or [],
    "a later target": lambda tiny: ["gone"],
}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_refusal_moves_the_archive_aside_until_it_is_found_current(in_engine, refusal):
    first = in_engine.build()
    args = REFUSALS[refusal](in_engine)
    for harmless in ["--dry-run", "--analyze-only"]:
        in_engine.run(*args, harmless, status=2)
    assert len(in_engine.archives) == 1
    assert "gone" in in_engine.run(*args, status=2).stderr and in_engine.archives == []
    in_engine.recipe["patches"] = ["answer.patch"]
    assert in_engine.build() == {**first, "outcome": "unchanged", "seconds": {}}


def test_a_refusal_reaches_every_named_target_and_no_other(in_engine):
    in_engine.recipe["targets"] = {"second": {}, "other": {}}
    other = in_engine.run("second", "other")
    in_engine.run("second", "--patch", "gone.patch", status=2)
    assert [str(path) for path in in_engine.archives] == other.stdout.splitlines()[2:]


def test_a_refusal_leaves_alone_what_another_run_is_building(on_host, bazel):
    on_host.build()
    bazel.hang()
    forced = on_host.start("--force")
    wait_until((bazel.control / "started").exists)
    on_host.run("--patch", "gone.patch", status=2)
    assert len(on_host.archives) == 1
    (bazel.control / "release").touch()
    on_host.xlabuild.finish(forced)


def test_at_the_time_limit_json_names_the_stopped_target_and_later_ones_keep_no_archive(in_engine, bazel):
    in_engine.recipe["targets"] = {"second": {}}
    in_engine.run("second")
    (in_engine.source / "new").touch()
    bazel.hang()
    (report,) = in_engine.run("second", "--json", "--time-limit", "0.5s", status=75).json
    assert (report["target"], report["outcome"]) == ("cpu", "stopped") and "archive" not in report
    assert in_engine.archives == []
