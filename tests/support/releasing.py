"""Archives, names and settings for the tests of `release`, `checksum` and `fetch`."""

import gzip
import hashlib
import io
import random
import tarfile

from support.github import TOKEN

TAG = "v0.10.0"
RELEASED = [
    *(f"x86_64-linux-gnu-{target}" for target in ("cpu", "cuda12", "cuda13", "tpu")),
    *(f"aarch64-linux-gnu-{target}" for target in ("cpu", "cuda12", "cuda13")),
    "x86_64-darwin-cpu",
    "aarch64-darwin-cpu",
]
NAMES = [f"xla_extension-0.10.0-{variant}.tar.gz" for variant in RELEASED]
NAME = NAMES[0]
SPARE = NAME + ".xlabuild-new"
ASIDE = NAME + ".xlabuild-old"
# Retries take no time, and the host does not decide which archive is meant.
SETTINGS = {
    "XLABUILD_RETRY_DELAY": "0.001s",
    "XLA_TARGET": "cpu",
    "XLA_TARGET_PLATFORM": "x86_64-linux-gnu",
}


def archive_bytes(seed=0, size=2000):
    """A whole .tar.gz of about `size` bytes."""
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as archive:
        entry = tarfile.TarInfo("xla_extension/lib/libxla_extension.so")
        entry.size = size
        archive.addfile(entry, io.BytesIO(random.Random(seed).randbytes(size)))
    return gzip.compress(tar.getvalue(), compresslevel=1, mtime=0)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def checksum_lines(files):
    return "".join(f"{sha256(data)}  {name}\n" for name, data in sorted(files.items())).encode()


def with_sidecars(files):
    return files | {f"{name}.sha256": checksum_lines({name: data}) for name, data in files.items()}


def all_archives():
    return {name: archive_bytes(name) for name in NAMES}


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in files]


def files_under(folder):
    """Hidden ones too."""
    return sorted(path for path in folder.rglob("*") if not path.is_dir())


def github_settings(github):
    return SETTINGS | {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": github.repo, "GITHUB_TOKEN": TOKEN}
