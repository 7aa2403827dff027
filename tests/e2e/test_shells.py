"""The completion scripts, in the real shells."""

import contextlib
import json
import os
import pty
import select
import shlex
import subprocess

import pytest

from support.program import wait_until
from support.tools import BINARY, need

# What is typed before Tab, and the last word afterwards.
CASES = {
    "xlabuild expl": "explain",
    "xlabuild bui": "build",  # although a folder has that name
    "xlabuild cache pr": "prune",
    "xlabuild cache prune --max": "--max-size",
    "xlabuild docker --mode d": "dbg",
    "xlabuild docker --mode=d": "--mode=dbg",
    "xlabuild docker ro": "rocm",
    "xlabuild docker --remote-cache grpc://127.0.0.1:9 --mode=opt tp": "tpu",
    "xlabuild docker aarch64-darwin-": "aarch64-darwin-cpu",
    "xlabuild docker --recipe de": "demo",
    "xlabuild docker --recipe own": "own recipe.json",
    "xlabuild docker --recipe 'own recipe.json' m": "mine",
    "xlabuild docker --recipe own\\ recipe.json m": "mine",
    "xlabuild docker --recipe ~/home.json m": "mine",
    "xlabuild docker --source=tre": "--source=tree",
    "xlabuild docker --patch=tree.": "--patch=tree.txt",
    "xlabuild docker --jobs own": "own",
    "xlabuild pack tre": "tree",  # and not tree.txt
    "xlabuild audit tree/a": "tree/an archive.tar.gz",
    "xlabuild info rel": "release_tag",
}

# Each shell with the ways in which it may load the script.
SET_UP = {
    "bash": 'eval "$(xlabuild completion bash)"',
    "zsh": 'bindkey -e; autoload compinit; compinit -D -u; eval "$(xlabuild completion zsh)"',
    "zsh from fpath": "bindkey -e; xlabuild completion zsh >~/_xlabuild; fpath+=~; autoload compinit; compinit -D -u",
}


@pytest.fixture
def environment(xlabuild, tmp_path):
    for folder in ("build", "tree"):
        (tmp_path / folder).mkdir()
    for file in ("tree.txt", "tree/an archive.tar.gz"):
        (tmp_path / file).touch()
    for file in (tmp_path / "own recipe.json", xlabuild.home / "home.json"):
        file.write_text(json.dumps({"format": 1, "extends": "demo", "targets": {"mine": {}}}))
    return {**xlabuild.env, "PATH": f"{BINARY.parent}:{xlabuild.env['PATH']}", "TERM": "vt100"}


@contextlib.contextmanager
def interactive(arguments, **options):
    """Yields a function that types keys at a shell's prompt, and waits for the next prompt."""
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    shell = subprocess.Popen(arguments, start_new_session=True, **streams, **options)

    def enter(keys):
        screen = bytearray()

        def prompted():
            while select.select([keyboard], [], [], 0)[0]:
                screen.extend(os.read(keyboard, 4096))
            return b"ready>" in screen.partition(b"entered")[2]

        os.write(keyboard, f"{keys}; echo ent''ered\r".encode())
        wait_until(prompted)

    try:
        enter("PS1='ready''> '")
        yield enter
    finally:
        shell.kill()
        shell.wait()
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.parametrize("way", SET_UP)
def test_tab_in(way, environment, tmp_path):
    arguments = [need("bash"), "--norc", "-i"] if way == "bash" else [need("zsh"), "-f", "-i"]
    completed = {}
    with interactive(arguments, env=environment, cwd=tmp_path) as enter:
        enter(SET_UP[way])
        for line in CASES:
            # Ctrl-A and Ctrl-E turn the completed line into a command that records its words.
            enter(f"{line}\t\x01printf '%s\\n' >words \x05")
            completed[line] = (tmp_path / "words").read_text().splitlines()[-1].rstrip("/")
    assert completed == CASES


def test_tab_in_fish(environment, tmp_path):
    asks = "".join(f"complete -C {shlex.quote(line)}; echo ====; " for line in CASES)
    fish = [need("fish"), "-c", f"xlabuild completion fish | source; {asks}"]
    done = subprocess.run(fish, env=environment, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    completed = {}
    for line, answer in zip(CASES, done.stdout.split("====\n")):
        (completed[line],) = [row.split("\t")[0].rstrip("/") for row in answer.splitlines()] or line.split()[-1:]
    assert completed == CASES
