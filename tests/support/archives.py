"""Trees on disk and archives of them, for the tests of pack, extract and audit."""

import gzip
import hashlib
import io
import os
import random
import subprocess
import tarfile
from pathlib import Path

from support.tools import need, tool

PIECE = 4 << 20  # pack compresses its tar in pieces of this size


def sha256(path):
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def write_tree(root, files):
    """`files` maps paths to text or bytes; None makes a folder."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


def snapshot(root):
    """All that two copies of a tree must agree on."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            if path.is_symlink():
                found[str(path.relative_to(root))] = ("link", os.readlink(path))
            elif path.is_dir():
                found[str(path.relative_to(root))] = ("folder",)
            else:
                found[str(path.relative_to(root))] = ("file", sha256(path), bool(path.stat().st_mode & 0o100))
    return found


def mixed_bytes(rng, size):
    """Runs of noise, zeros and words, so that deflate uses each of its kinds of block."""
    words = b" ".join(rng.choices([b"xla", b"shape", b"const", b"#include", b"};\n", b"0x1f"], k=4000))
    parts, left = [], size
    while left > 0:
        length = min(left, rng.choice([1, 300, 70_000, 900_000]))
        start = rng.randrange(len(words))
        text = (words * (length // len(words) + 2))[start : start + length]
        parts.append(rng.choice([rng.randbytes(length), bytes(length), text]))
        left -= length
    return b"".join(parts)


def random_tree(root, seed):
    """Awkward names, and sizes around the boundaries of tar's blocks and pack's pieces."""
    rng = random.Random(seed)
    names = ["a", "a.h", "a-b", "with space", "naïve", "日本語", "-rf", ".hidden", "x" * 99, "y" * 101, "z" * 155]
    folders = [Path(root)]
    folders[0].mkdir(parents=True)
    for _ in range(rng.randrange(1, 10)):
        folder = rng.choice(folders) / rng.choice(names)
        if len(bytes(folder)) < 600:
            folder.mkdir(exist_ok=True)
            folders.append(folder)
    sizes = rng.choices([0, 1, 511, 512, 513, 4097, 262_144], k=rng.randrange(20))
    for number, size in enumerate([*sizes, PIECE + rng.randrange(-2048, 2048)]):
        path = rng.choice(folders) / f"{rng.choice(names)}{number}"
        path.write_bytes(mixed_bytes(rng, size))
        path.chmod(rng.choice([0o600, 0o644, 0o700, 0o775]))
    return folders[0]


def entry(name, content=b"", **fields):
    """One member for `tar_bytes`: a file, unless `fields` give another type."""
    info = tarfile.TarInfo(name)
    info.size = len(content)
    for field, value in fields.items():
        setattr(info, field, value)
    return info, content


def symlink(name, target):
    return entry(name, type=tarfile.SYMTYPE, linkname=target)


def hardlink(name, target):
    return entry(name, type=tarfile.LNKTYPE, linkname=target)


def tar_bytes(entries):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        for info, content in entries:
            tar.addfile(info, io.BytesIO(content))
    return out.getvalue()


def write_archive(path, entries):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(gzip.compress(tar_bytes(entries), 1))
    return Path(path)


def unpack_with_python(archive, folder):
    with tarfile.open(archive, "r|gz") as tar:
        tar.extractall(folder, **({"filter": "tar"} if hasattr(tarfile, "tar_filter") else {}))


def unpack_with_erlang(archive, folder):
    script = "[A, D] = init:get_plain_arguments(), ok = erl_tar:extract(A, [compressed, {cwd, D}]), halt()."
    command = [need("erl"), "+fnu", "-noshell", "-eval", script, "-extra", archive, folder]
    subprocess.run(command, check=True, cwd=folder)


def _unpack_with(program):
    def unpack(archive, folder):
        environment = {**os.environ, "LC_ALL": "C.UTF-8"}
        done = subprocess.run([need(program), "xzf", archive, "-C", folder], capture_output=True, env=environment)
        assert (done.returncode, done.stderr) == (0, b"")

    return unpack


UNPACKERS = {
    "tar": _unpack_with("tar"),
    "bsdtar": _unpack_with("bsdtar"),
    "python": unpack_with_python,
    "erlang": unpack_with_erlang,
}


def payload_library():
    """Real XLA, LLVM and MLIR code: TensorFlow's 647 MB library. Its headers are in ../include."""
    return (tool("payload") / "lib" / "libtensorflow_cc.so").resolve()
