"""A filesystem that a test can really fill."""

import contextlib
import subprocess

from support.tools import unavailable


@contextlib.contextmanager
def small_disk(folder, size):
    """Mount a tmpfs on an empty folder. This needs root, so mark the test as slow."""
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True).returncode:
        unavailable("cannot mount a tmpfs")
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)
