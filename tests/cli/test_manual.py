"""The help, the man page and docs/commands.md, which all come from the option tables."""

import re
import subprocess

import pytest

from support.command_lines import calls_in, check_against_tables, command_names, examples_of
from support.tools import BINARY, ROOT, need


def test_every_command_in_the_source_is_listed(xlabuild):
    sources = "".join(path.read_text() for path in ROOT.glob("src/cli/commands/*.c"))
    defined = re.findall(r'^const struct command \w+ = \{\s*\.name = "([^"]+)"', sources, re.M)
    assert sorted(command_names(xlabuild)) == sorted(defined)


def test_every_command_has_a_summary_and_examples_that_parse(xlabuild):
    for name in command_names(xlabuild):
        summary = xlabuild(*name.split(), "--help").stdout.split("\n\n")[1]
        assert re.fullmatch(r"[A-Z].{10,78}[^.]\.", summary), name
        calls = [arguments for example in examples_of(xlabuild, name) for _, arguments in calls_in(example)]
        assert any(" ".join(arguments).startswith(name) for arguments in calls), f"no example of '{name}'"
        for arguments in calls:
            check_against_tables(xlabuild, arguments)


@pytest.mark.parametrize("line", ["docker cpu --no-such -- -s", "docker --mode fast", "cache tidy", "pack --jobs"])
def test_a_wrong_example_would_be_noticed(xlabuild, line):
    ((_, arguments),) = calls_in(f"A=b xlabuild {line}  # comment")
    with pytest.raises(AssertionError, match="exited 2"):
        check_against_tables(xlabuild, arguments)


def test_the_page_of_commands_is_current(xlabuild):
    made = xlabuild("manual", "--format", "markdown").stdout
    assert (ROOT / "docs/commands.md").read_text() == made, "docs/commands.md is stale: run ./dev format"


def test_the_man_page_is_sound_and_holds_all_of_the_help(xlabuild):
    page = xlabuild("manual").stdout
    lint = subprocess.run([need("mandoc"), "-Tlint", "-Wwarning"], input=page, capture_output=True, text=True)
    assert [line for line in lint.stdout.splitlines() if "missing date" not in line] == []

    typeset = subprocess.run([need("mandoc"), "-Tutf8", "-Owidth=1000"], input=page, capture_output=True, text=True)
    text = re.sub(".\b", "", typeset.stdout)
    for name in command_names(xlabuild):
        terms = re.findall(
            r"^ +(?:-\w, )?(--[a-z0-9-]+(?: [A-Z|./]+\b)?)", xlabuild(*name.split(), "--help").stdout, re.M
        )
        for wanted in [f"xlabuild {name} [OPTIONS]", *terms, *examples_of(xlabuild, name)]:
            assert wanted.strip() in text


def test_the_manual_names_every_variable_and_exit_status(xlabuild):
    manual = xlabuild("manual", "--format", "markdown").stdout
    sources = "".join(path.read_text() for path in ROOT.glob("src/**/*.c"))
    variables = set(re.findall(r'(?:env_text|config_variable|getenv)\("(\w+)"\)', sources)) - {
        "HOME",
        "PATH",
        "TERM",
        "TMPDIR",
    }
    assert "XLA_TARGET" in variables
    assert variables - set(re.findall(r"\w+", manual)) == set(), "add these to src/cli/manual_topics.c"
    statuses = re.findall(r"STATUS_\w+ = (\d+)", (ROOT / "src/base/error.h").read_text())
    assert re.findall(r"^\| `(\d+)(?:\+n)?` \|", manual, re.M) == statuses


def test_version_names_each_library_that_is_linked(xlabuild):
    lines = xlabuild("--version").stdout.splitlines()
    assert all(re.match(r"\S+ \d+\.\d+", line) for line in lines)
    named = {line.split()[0] for line in lines}
    assert named >= {"xlabuild", "libcurl", "jansson", "libarchive", "OpenSSL", "libdeflate", "zlib"}
    assert ("ISA-L" in named) == (b"libisal" in BINARY.read_bytes())
