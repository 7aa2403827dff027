"""The commands that xlabuild has, and the command lines that its help and its docs show."""

import re
import shlex

from support.tools import ROOT

PAGES = sorted(path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if path.exists())
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
# At the start of a line or of a command within it, after any prompt and variables.
CALL = re.compile(
    r"(?:^\s*(?:\$ |(?:- )?run: )?|\$\(|\| |&& )"
    r"((?:[A-Za-z_]+=(?:\"[^\"]*\"|'[^']*'|\S*) +)*)"
    r"(?:(?:\./)?build/)?xlabuild (?=\S)"
)


def command_names(xlabuild):
    return re.findall(r"^  (\w+(?: \w+)?)  +[A-Z]", xlabuild("--help").stdout, re.M)


def examples_of(xlabuild, name):
    return xlabuild(*name.split(), "--help").stdout.split("\nExamples:\n")[1].splitlines()


def calls_in(line):
    """Each call of xlabuild in a line of shell, as its variables and its arguments."""
    for match in CALL.finditer(line):
        rest = line[match.end() :]
        if match.group().startswith("$("):
            rest = rest[: rest.rindex(")")]
        lexer = shlex.shlex(re.sub(r"\$\{\{.*?\}\}", "$VALUE", rest), posix=True, punctuation_chars="|&;<>")
        lexer.whitespace_split = True
        arguments = []
        for word in lexer:
            if word and set(word) <= set("|&;<>"):
                break
            arguments.append(word)
        yield dict(word.split("=", 1) for word in shlex.split(match.group(1))), arguments


def fenced_calls(page):
    for _, block in FENCE.findall(page.read_text()):
        for line in block.replace("\\\n", " ").splitlines():
            yield from calls_in(line)


def with_option(arguments, option):
    """The arguments with one more option, which must come before any "--"."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [*arguments[:end], option, *arguments[end:]]


def check_against_tables(xlabuild, arguments):
    """With --help, the real parser reads every option and value, and nothing runs."""
    if arguments != ["--version"]:
        # A shell variable has no value here, and "1" suits most kinds of option.
        xlabuild(*with_option(["1" if word.startswith("$") else word for word in arguments], "--help"))
