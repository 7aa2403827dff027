"""`cache export` and `cache import` beside tar piped to zstd, on caches cut from a real library of XLA's code."""

import argparse
import os
import random
import shutil
import tempfile

from bench_archives import compare, run_once

from support.archives import payload_library
from support.packs import add_action, entries
from support.tools import BINARY


def make_cache(count):
    """Half of the entries are results. The other half share the library between them, in pieces of uneven size."""
    generator = random.Random(0)
    shares = [generator.lognormvariate(0, 1.5) for _ in range(count // 2)]
    scale = payload_library().stat().st_size / sum(shares)
    with open(payload_library(), "rb") as library:
        for number, share in enumerate(shares):
            add_action("cache", b"%d" % number + library.read(int(share * scale)))


def measure(count, runs):
    shutil.rmtree("cache", ignore_errors=True)
    make_cache(count)
    export = {
        "xlabuild cache export": '"$X" cache export --cache-dir cache -o all.xlapack',
        "tar | zstd -T0": "tar cf - cache | zstd -qf -T0 -o all.tar.zst",
    }
    compare(f"export, {count} entries", export, runs)
    print(
        f"  size: {os.path.getsize('all.xlapack') / 1e6:.1f} MB against {os.path.getsize('all.tar.zst') / 1e6:.1f} MB"
    )
    take = {
        "xlabuild cache import": '"$X" cache import --cache-dir out all.xlapack',
        "zstd -T0 -d | tar": "zstd -dc -T0 all.tar.zst | tar xf - -C out",
    }
    compare(f"import, {count} entries", take, runs)
    run_once(take["xlabuild cache import"])
    assert entries("out") == entries("cache")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as folder:
        os.chdir(folder)
        os.environ["X"] = str(BINARY)
        for count in (10_000, 100_000):
            measure(count, options.runs)


if __name__ == "__main__":
    main()
