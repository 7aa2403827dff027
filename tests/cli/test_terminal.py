"""What a build looks like on a terminal."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import termios

import pytest

SLOW_BUILD = """
for done in 1 1,200 2,400 3,600; do echo "[$done / 4,800] Compiling a.cc; 0s local"; sleep 0.6; done
echo "INFO: 4800 processes: 700 disk cache hit, 100 internal, 4000 local."
"""


def on_terminal(tiny, columns, *args, env=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    process = tiny.start(*args, stderr=theirs, env={"TERM": "xterm", **(env or {})})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    tiny.xlabuild.finish(process)
    return shown.decode()


@pytest.mark.parametrize("columns", [100, 30])
def test_the_progress_line_fits_and_is_redrawn(on_host, bazel, columns):
    bazel.act(SLOW_BUILD)
    shown = on_terminal(on_host, columns)
    redrawn = re.findall(r"\r([^\r\n\033]+)\033\[K", shown)
    assert max(map(len, redrawn)) < columns and any("2400/4800" in line for line in redrawn)
    assert any(re.search(r"\[#+\.+\].* about .* left", line) for line in redrawn) == (columns == 100)
    assert "Compiling a.cc" not in shown and "4000 compiled, 700 from a cache" in shown
    assert all(len(line) <= columns for line in shown.splitlines() if line.startswith("  bazel"))


def test_colour_honours_no_color_and_verbose_shows_bazel(on_host, bazel):
    bazel.act(r"printf 'from \033]0;title\007Bazel\n'")
    assert re.search(r"\033\[[0-9;]+m", on_terminal(on_host, 80))
    plain = on_terminal(on_host, 80, "--force", "--verbose", env={"NO_COLOR": "1"})
    assert "from Bazel" in plain and not re.search(r"\033\[[0-9;]+m", plain)
    assert "\033" not in on_terminal(on_host, 80, "--force", env={"TERM": "dumb"})
