"""Running xlabuild as a user would, apart from the user's own settings."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from support.tools import BINARY

SANITIZER_STATUS = 99
# Nothing listens here, so a request that a test forgot to point at loopback goes nowhere.
DEAD_PROXY = "http://127.0.0.1:9"


def shell_status(returncode):
    """What a shell's $? shows once the program has cleaned up after a signal, and died by it."""
    return 128 - returncode if -returncode in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) else returncode


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def path(self):
        """The one path that the command printed."""
        (line,) = self.stdout.splitlines()
        return Path(line)


class Program:
    """Call it with arguments. `status` is the exit status to insist on, as a shell sees it; None takes any."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.home = self.folder.with_name(self.folder.name + "-home")
        self.home.mkdir(exist_ok=True)
        self.started = []
        self.binary = BINARY
        self.env = {
            "PATH": "/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin",
            "HOME": str(self.home),
            "https_proxy": DEAD_PROXY,
            "no_proxy": "127.0.0.1,localhost,::1",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }

    def start(self, *args, env=None, cwd=None, **options):
        """Start it in a process group of its own. In `env`, None removes a variable."""
        merged = {name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [self.binary, *map(os.fspath, (str(arg) if isinstance(arg, int) else arg for arg in args))],
            env=merged,
            cwd=cwd or self.folder,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            **{**streams, **options},
        )
        self.started.append(process)
        return process

    def finish(self, process, status=0, timeout=120, input=None):
        stdout, stderr = process.communicate(input, timeout=timeout)
        report = f"{process.args} exited {process.returncode}\n--- stdout\n{stdout}\n--- stderr\n{stderr}"
        assert process.returncode != SANITIZER_STATUS, report
        assert status is None or status in (process.returncode, shell_status(process.returncode)), report
        return Result(process.args, shell_status(process.returncode), stdout, stderr)

    def __call__(self, *args, status=0, timeout=120, input=None, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
        return self.finish(self.start(*args, **options), status, timeout, input)

    def stop_started(self):
        for process in self.started:
            if process.poll() is None:
                process.terminate()
                try:
                    process.communicate(timeout=10)
                except subprocess.TimeoutExpired:
                    process.kill()
                    process.wait()


def wait_until(condition, timeout=60):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value
