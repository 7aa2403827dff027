"""How the program starts and ends: closed streams, and signals."""

import os
import signal
import subprocess

import pytest

from support import faults
from support.archives import write_tree
from support.program import wait_until
from support.releasing import NAME, archive_bytes, checksum_lines


def closing(*descriptors):
    return lambda: [os.close(fd) for fd in descriptors]


@pytest.mark.parametrize("closed", [(2,), (0, 2)])
def test_messages_for_a_closed_stderr_reach_no_file(xlabuild, site, closed):
    data = archive_bytes(size=1 << 20)
    site.files = {NAME: data, "checksum.txt": checksum_lines({NAME: data})}
    site.inject(faults.cut(), "GET", r"\.tar\.gz")
    assert xlabuild("fetch", "--verbose", preexec_fn=closing(*closed)).path.read_bytes() == data


def test_a_closed_stdout_or_stdin_is_an_error(xlabuild, tmp_path):
    write_tree(tmp_path, {"a": "a"})
    assert "cannot write the result" in xlabuild("checksum", "a", preexec_fn=closing(1), status=1).stderr
    assert xlabuild("checksum", preexec_fn=closing(0), status=1).stdout == ""


@pytest.fixture
def endless(tmp_path):
    """A command that lasts, and the file that shows that it has begun."""
    with open(write_tree(tmp_path / "top", {"a": ""}) / "a", "wb") as file:
        file.truncate(30 << 30)
    return ["pack", "top", "-j1", "-o", "a.tgz"], tmp_path / ".a.tgz.tmp"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_cleans_up_and_dies_by_the_signal(xlabuild, endless, number):
    command, trace = endless
    process = xlabuild.start(*command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    wait_until(trace.exists)
    process.send_signal(number)
    assert f"stopped by {number.name}" in xlabuild.finish(process, 128 + number).stderr
    assert process.returncode == -number and not trace.exists()


def test_ctrl_c_ends_a_shell_loop(xlabuild, endless, tmp_path):
    command, trace = endless
    script = 'for t in 1 2; do "$@"; : > went-on; set -- true; done'
    with subprocess.Popen(
        ["bash", "-c", script, "bash", xlabuild.binary, *command],
        cwd=tmp_path,
        env=xlabuild.env,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as shell:
        wait_until(trace.exists)
        os.killpg(shell.pid, signal.SIGINT)
    assert not (tmp_path / "went-on").exists()
