"""Real container engines, with base images made from Debian's packages."""

import contextlib
import functools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from support.program import wait_until
from support.tools import ROOT, need, unavailable

# What a rootless engine needs to find its storage, although each test has a HOME of its own.
USER_VARIABLES = {
    "XDG_DATA_HOME": os.environ.get("XDG_DATA_HOME") or str(Path.home() / ".local/share"),
    **{name: os.environ[name] for name in ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS") if name in os.environ},
}


@functools.cache
def rig(*args):
    done = subprocess.run([ROOT / "dev", "rig", *args], capture_output=True, text=True)
    if done.returncode != 0:
        unavailable(f"./dev rig {' '.join(args)} failed: {done.stderr[-500:]}")
    return done.stdout.strip()


class Engine:
    """`env` makes xlabuild use this engine, with Debian bookworm as the base and the host's network."""

    def __init__(self, name, variables, base_tar=None, **run_options):
        self.base_tar = base_tar
        self.name = name
        self.variables = variables
        self.run_options = run_options
        self.env = {
            **variables,
            "XLABUILD_ENGINE": name,
            "XLABUILD_BASE_IMAGE": self.base(),
            "XLABUILD_NETWORK": "host",
        }

    def __call__(self, *args, check=True):
        done = subprocess.run(
            [need(self.name), *map(str, args)],
            env={**os.environ, **self.variables},
            capture_output=True,
            text=True,
            **self.run_options,
        )
        assert done.returncode == 0 or not check, f"{done.args}: {done.stderr}"
        return done

    def base(self, suite="bookworm", arch=None):
        """The name of a minimal Debian image, which is made on first use."""
        image = f"localhost/xlabuild-base:{suite}" + (f"-{arch}" if arch else "")
        if self("image", "inspect", image, check=False).returncode != 0:
            tar = self.base_tar or rig("base", suite, *([arch] if arch else []))
            self("import", *(["--arch", arch] if arch else []), tar, image)
        return image

    def derive(self, tag, dockerfile):
        """Build an image for a test's own use."""
        with tempfile.TemporaryDirectory() as context:
            Path(context, "Dockerfile").write_text(dockerfile)
            self("build", "--network=host", "--tag", tag, context)
        return tag

    @contextlib.contextmanager
    def serve(self, port, *args):
        """Run a server in a container on this machine's network, until the block ends."""
        container = self("run", "--detach", "--network=host", *args).stdout.strip()

        def listening():
            assert self("inspect", "--format={{.State.Running}}", container).stdout == "true\n", self("logs", container)
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(listening)
            yield
        finally:
            self("kill", container, check=False)
            self("rm", "--force", container)

    def containers(self, slot):
        """The names of xlabuild's containers for this slot, running or not."""
        names = self("ps", "--all", "--format", "{{.Names}}").stdout.split()
        return [name for name in names if name.startswith(f"xlabuild-{slot}-")]


def podman():
    need("podman")
    return Engine("podman", {**USER_VARIABLES, "CONTAINERS_CONF": rig("podman-settings")})


@contextlib.contextmanager
def docker():
    """A daemon of our own, which touches neither the machine's Docker nor its network settings."""
    daemon = need("dockerd")
    if os.geteuid() != 0:
        unavailable("a private Docker daemon needs root")
    # A socket's path is limited to about a hundred bytes.
    run = Path(tempfile.mkdtemp(prefix="xlabuild-dockerd-", dir="/tmp"))
    (run / "daemon.json").write_text("{}")
    address = f"unix://{run}/socket"
    command = [
        daemon,
        f"--host={address}",
        f"--config-file={run}/daemon.json",
        f"--data-root={ROOT}/build/dockerd",
        f"--exec-root={run}/exec",
        f"--pidfile={run}/pid",
        *["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"],
    ]
    with open(run / "log", "w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)

    def answers():
        assert process.poll() is None, (run / "log").read_text()
        return subprocess.run([need("docker"), "--host", address, "ps"], capture_output=True).returncode == 0

    try:
        wait_until(answers)
        yield Engine("docker", {"DOCKER_HOST": address})
    finally:
        process.terminate()
        process.wait(60)
        subprocess.run(["umount", run / "exec/netns/default"], capture_output=True)
        shutil.rmtree(run, ignore_errors=True)
