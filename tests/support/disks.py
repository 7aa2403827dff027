"""A filesystem that can really be filled."""

import contextlib
import subprocess

from support.tools import unavailable


@contextlib.contextmanager
def small_disk(folder, size):
    """Mount `size` bytes at `folder` until the block ends."""
    folder.mkdir(parents=True, exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True).returncode:
        unavailable("mounting a small filesystem needs root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
