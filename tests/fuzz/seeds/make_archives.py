"""Remake the seeds of the tar and gzip fuzzers: PYTHONPATH=tests python3 tests/fuzz/seeds/make_archives.py"""

import gzip
import io
import tarfile
from pathlib import Path

from support.archives import entry, hardlink, symlink, write_tree

ENTRIES = [
    entry("top", type=tarfile.DIRTYPE),
    entry("top/" + "long" * 30, b"text"),
    symlink("top/lib/link", "../a"),
    hardlink("top/hard", "top/a"),
]
TEXT = b"".join(b"line %d of the text\n" % number for number in range(40))


def tar(kind, entries):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=kind) as archive:
        for info, content in entries:
            archive.addfile(info, io.BytesIO(content))
        length = archive.offset + 1024
    return out.getvalue()[:length]


def member(data, level=9):
    return gzip.compress(data, level, mtime=0)


SPARSE = {"GNU.sparse.size": "9000", "GNU.sparse.numblocks": "1", "GNU.sparse.map": "4096,4"}
EXTRA_NAME_AND_COMMENT = b"\x1f\x8b\x08\x1c" + bytes(6) + b"\2\0xy" + b"name\0comment\0"
write_tree(
    Path(__file__).parent,
    {
        "tar/gnu": tar(tarfile.GNU_FORMAT, ENTRIES),
        "tar/pax": tar(tarfile.PAX_FORMAT, ENTRIES),
        "tar/sparse": tar(tarfile.PAX_FORMAT, [entry("top/sparse", b"data", pax_headers=SPARSE)]),
        "gzip/one": member(TEXT),
        "gzip/members": member(b"stored", 0) + member(b"") + member(b"fixed") + bytes(9),
        "gzip/header": EXTRA_NAME_AND_COMMENT + member(b"text")[10:],
    },
)
