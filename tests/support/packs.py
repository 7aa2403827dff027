"""Caches of made-up actions, and packs taken apart and put together again."""

import hashlib
import io
import random
import subprocess
import tarfile
from pathlib import Path

from support.tools import need

KEY = "0123456789abcdef"


def actions_folder(cache, key=KEY):
    return Path(cache, "toolchains", key, "disk")


def add_action(cache, contents, key=KEY):
    """One file under its checksum and a result that names it, as Bazel writes them."""
    Path(cache).mkdir(exist_ok=True)
    Path(cache, "xlabuild-cache.lock").touch()
    digest = hashlib.sha256(contents).hexdigest()
    action = hashlib.sha256(digest.encode()).hexdigest()
    for kind, name, data in [("cas", digest, contents), ("ac", action, f"made {digest}".encode())]:
        path = actions_folder(cache, key) / kind / name[:2] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def fill(cache, count, size=2000, seed=0, key=KEY):
    generator = random.Random(seed)
    for _ in range(count):
        add_action(cache, generator.randbytes(size), key)


def entries(cache):
    paths = [path for kind in ("ac", "cas") for path in Path(cache).glob(f"toolchains/[!.]*/disk/{kind}/*/*")]
    return {str(path.relative_to(cache)): path.read_bytes() for path in paths}


def members(pack):
    """As an independent reader sees them: pairs of a tar header and its contents."""
    plain = subprocess.run([need("zstd"), "-dc", pack], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(plain)) as tar:
        return [(entry, tar.extractfile(entry).read()) for entry in tar]


def repack(pack, pairs):
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as tar:
        for entry, data in pairs:
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    subprocess.run([need("zstd"), "-qfo", pack], input=plain.getvalue(), check=True)
