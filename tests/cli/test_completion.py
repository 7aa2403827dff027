"""What the program tells a shell can come next. tests/e2e/test_shells.py presses Tab in the shells themselves."""

import json
import re

import pytest

from support.command_lines import command_names


def complete(xlabuild, line, **options):
    paths, *lines = xlabuild("__complete", *line.split(" "), **options).stdout.splitlines()
    return paths, [line.split("\t")[0] for line in lines]


@pytest.mark.parametrize(
    "line, paths, candidates",
    [
        ("doc", "none", ["docker", "doctor"]),
        ("--v", "none", ["--version"]),
        ("cac", "none", ["cache"]),
        ("cache ", "none", ["export", "import", "status", "prune", "clean"]),
        ("help cache p", "none", ["prune"]),
        ("cache prune --m", "none", ["--max-size"]),
        ("docker --mode ", "none", ["opt", "dbg"]),
        ("docker --mode=d", "none", ["dbg"]),
        ("docker --arch a", "none", ["aarch64"]),
        ("docker --jobs ", "none", []),
        ("docker -j ", "none", []),
        ("docker -j 4 --force cuda1", "none", ["cuda12", "cuda13"]),
        ("docker cpu t", "none", ["tpu"]),
        ("docker aarch64-linux-gnu-cp", "none", ["aarch64-linux-gnu-cpu"]),
        ("docker --recipe xla-0.9.1 cuda1", "none", ["cuda12"]),
        ("docker --recipe=xla-0.9.1 cuda1", "none", ["cuda12"]),
        ("docker --recipe no-such c", "none", []),
        ("docker --recipe d", "files", ["demo"]),
        ("docker --patch ", "files", []),
        ("docker --source=", "folders", []),
        ("docker cpu -- ", "none", []),
        ("docker cpu -- --m", "none", []),
        ("render cpu t", "none", []),
        ("pack ", "folders", []),
        ("pack out -o ", "files", []),
        ("audit one two ", "files", []),
        ("audit -- -", "files", []),
        ("info rel", "none", ["release_tag"]),
        ("info target ro", "none", ["rocm"]),
        ("completion ", "none", ["bash", "zsh", "fish"]),
        ("no such ", "none", []),
    ],
)
def test_what_comes_next(xlabuild, line, paths, candidates):
    assert complete(xlabuild, line) == (paths, candidates)


def test_every_command_and_option_of_the_help_is_offered(xlabuild):
    for name in command_names(xlabuild):
        assert name.split()[-1] in complete(xlabuild, name)[1]
        options = re.findall(r"^  (?:-\w,|   ) (--[a-z0-9-]+)", xlabuild(*name.split(), "--help").stdout, re.M)
        assert complete(xlabuild, f"{name} -")[1] == options


def test_targets_come_from_the_recipe_in_use(xlabuild, tmp_path):
    recipe = {"format": 1, "extends": "demo", "targets": {"mine": {"description": "Mine \x1b[31malone\nfiles"}}}
    (tmp_path / "xlabuild.json").write_text(json.dumps(recipe))
    assert xlabuild("__complete", "docker", "m").stdout == "none\nmine\tMine alone\n"
    assert complete(xlabuild, "docker m", env={"XLABUILD_RECIPE": "demo"}) == ("none", [])


def test_no_words_at_all_lists_the_commands(xlabuild):
    assert "docker\t" in xlabuild("__complete").stdout
