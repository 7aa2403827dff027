"""Caches as xlabuild 0.1.0 left them: filed under a digest of the tools' versions alone."""

import hashlib
import json
import os


def versions(cache):
    """What the one image of this cache said of its tools."""
    (memo,) = cache.glob("images/*")
    return json.loads(memo.read_text())["versions"] if memo.suffix else memo.read_text().strip()


def key(cache):
    return hashlib.sha256(versions(cache).encode()).hexdigest()[:16]


def note_answer(cache, image_id):
    memo = cache / "images" / f"{image_id[:32]}-0123abcd"
    memo.write_text(versions(cache))
    os.utime(memo, (1000, 1000))
    return memo


def age(cache):
    """Turn a cache that one image has used into that form, and return its toolchain's folder."""
    (folder,) = cache.glob("toolchains/*")
    (note,) = folder.glob("output/*/base.image")
    newer = [*cache.glob("images/*"), *folder.glob("disk/former-key"), *folder.glob(".disk.*")]
    note_answer(cache, note.read_text())
    for path in newer:
        path.unlink()
    return folder.rename(folder.with_name(key(cache)))
