"""What a build looks like on a terminal."""

import contextlib
import fcntl
import json
import os
import pty
import re
import struct
import termios

import pytest

PLACES = """
for word; do
  case $word in
    --output_base=*) base=${word#*=} ;;
    --build_event_json_file=*) events=${word#*=} ;;
    --disk_cache=*) disk=${word#*=} ;;
  esac
done
"""
SLOW_BUILD = """
echo "Analyzing: 2 targets (248 packages loaded, 10 targets configured)"; sleep 0.4
for done in 1,200 2,400; do
  echo "[$done / 4,800] Compiling xla/a.cc; 45s local ... (5 actions, 4 running)"; sleep 0.4
done
echo "[4,799 / 4,800] Linking liba.so; 1s local"; sleep 0.4
echo "INFO: 4800 processes: 700 disk cache hit, 100 internal, 4000 local."
"""


def on_terminal(tiny, columns, *args, env=None, when=(b"", lambda: None)):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    process = tiny.start(*args, stderr=theirs, env={"TERM": "xterm", **(env or {})})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
            if when[0] in shown:
                when[1]()
    tiny.xlabuild.finish(process)
    return shown.decode()


@pytest.mark.parametrize("columns", [100, 30])
def test_the_progress_line_fits_and_is_redrawn(on_host, bazel, columns):
    bazel.act(SLOW_BUILD)
    shown = on_terminal(on_host, columns)
    redrawn = re.findall(r"\r([^\r\n\033]+)\033\[K", shown)
    assert max(map(len, redrawn)) < columns and any("2400/4800" in line for line in redrawn)
    assert any(re.search(r"compiling \[#+\.+\]", line) for line in redrawn) == (columns == 100)
    assert all(text in shown for text in ("analysing", "248 packages loaded", "a.cc for 45s, and 3 more", "linking"))
    assert " left" not in shown, "a count alone is no basis for an estimate"
    assert "Compiling xla/a.cc" not in shown and "4000 compiled, 700 from a cache" in shown
    assert all(len(line) <= columns for line in shown.splitlines() if line.startswith("  bazel"))


def test_colour_honours_no_color_and_verbose_shows_bazel(on_host, bazel):
    bazel.act(r"printf 'from \033]0;title\007Bazel\n'")
    assert re.search(r"\033\[[0-9;]+m", on_terminal(on_host, 80))
    plain = on_terminal(on_host, 80, "--force", "--verbose", env={"NO_COLOR": "1"})
    assert "from Bazel" in plain and not re.search(r"\033\[[0-9;]+m", plain)
    assert "\033" not in on_terminal(on_host, 80, "--force", env={"TERM": "dumb"})


def test_the_display_names_the_repository_that_is_fetched_and_the_share_from_the_cache(on_host, bazel):
    bazel.act(
        PLACES
        + """
mkdir -p "$base/external/done" "$base/external/llvm" "$disk/ac/aa"
touch "$base/external/@done.marker" "$disk/ac/aa/ran"
for action in 1 2 3 4; do echo '{"action":{"commandLine":["cc"]}}'; done >>"$events"
until [ -e "$control/seen" ]; do sleep 0.05; done
echo "[4 / 9] Compiling a.cc; 1s local"; sleep 0.4
"""
    )
    shown = on_terminal(on_host, 80, when=(b"fetching llvm", (bazel.control / "seen").touch))
    assert "75% from the cache" in shown and "fetching done" not in shown


def test_counts_come_from_the_events_where_bazel_has_them(on_host, bazel):
    runners = [{"name": name, "count": count} for name, count in [("total", 9), ("remote cache hit", 5), ("remote", 3)]]
    events = json.dumps({"buildMetrics": {"actionSummary": {"runnerCount": runners}}})
    bazel.act(PLACES + f"""echo '{events}' >>"$events"; exit 0""")
    assert on_host.build("--shard", "1/1")["actions"] == {"compiled": 3, "cached": 5, "remote": 3}


def test_a_compile_failure_counts_the_errors_after_the_first(on_host, bazel):
    errors = [
        "a.cc:1:2: error: first",
        "a.cc:3:4: error: second",
        "b.h:5:1: fatal error: third",
        "clang: error: failed",
    ]
    bazel.act("".join(f"echo '{line}'\n" for line in errors) + "exit 1")
    said = on_host.run(status=4).stderr
    assert "error: first" in said and "2 more errors follow in the log" in said
