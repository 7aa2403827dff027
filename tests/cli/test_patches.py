"""Patches as editors and shells save them, and the true cause when one does not apply."""

import os

import pytest

from support.tiny import PATCH

NEW_FILE = "--- /dev/null\n+++ b/tiny/new.h\n@@ -0,0 +1 @@\n+new é\n"
NEW_MODE = "diff --git a/tiny/tiny.h b/tiny/tiny.h\nold mode 100644\nnew mode 100755\n"
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CRLF in part": lambda text: text.replace('.h"\n', '.h"\r\n').encode(),
    "a BOM": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "by Notepad": lambda text: text.rstrip("\n").replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_patch_applies_however_it_was_saved(on_host, saved):
    expected = (on_host.source / "tiny/tiny.c").read_bytes().replace(b"PATCHED 0", b"PATCHED 2")
    text = NEW_MODE + "diff --git a/tiny/tiny.c b/tiny/tiny.c\n" + PATCH + NEW_FILE
    (on_host.folder / "answer.patch").write_bytes(SAVED[saved](text))
    files = on_host.files(on_host.build())
    assert (files["include/tiny/tiny.c"], files["include/tiny/new.h"]) == (expected, "new é\n".encode())
    assert os.access(on_host.cache / "work/tiny-cpu.host/workspace/tiny/tiny.h", os.X_OK)


@pytest.mark.parametrize("header_end", ["\n", "\r\n"])
def test_the_line_ends_of_a_patched_file_are_kept(on_host, header_end):
    (on_host.source / "tiny/dos.h").write_bytes(b"a\r\nb\r\n")
    header = "--- a/tiny/dos.h\n+++ b/tiny/dos.h\n@@ -1,2 +1,2 @@\n".replace("\n", header_end)
    (on_host.folder / "answer.patch").write_bytes(f"{header} a\r\n-b\r\n+c\r\n".encode())
    assert on_host.files(on_host.build())["include/tiny/dos.h"] == b"a\r\nc\r\n"


@pytest.mark.parametrize(
    ("patch", "edit", "cause"),
    [
        (PATCH, ("PATCHED 0", "PATCHED 2"), "has its changes already"),
        (PATCH.replace("\n", "\r\n"), ("PATCHED 0", "PATCHED 2"), "has its changes already"),
        (PATCH, ("\n", "\r\n"), "only in line ends or white space"),
        (PATCH.replace(" a/", " ").replace(" b/", " "), ("", ""), "lack the leading 'a/' and 'b/'"),
        (PATCH[: PATCH.index(" int answer")], ("", ""), "it is damaged"),
        ("<!DOCTYPE html>\n", ("", ""), "not a unified diff"),
        (PATCH.replace("-#", "\033[31m-#"), ("", ""), "colour codes"),
        (PATCH.replace("\n", "  \n"), ("", ""), "spaces at the ends"),
        (PATCH.replace("\n ", "\n\xa0"), ("", ""), "no-break spaces"),
        ("", ("", ""), "not a unified diff"),
        (PATCH, ("PATCHED 0", "PATCHED 7"), "bring it up to date with this source"),
    ],
    ids=[
        "applied",
        "applied, CRLF",
        "a CRLF source",
        "no prefixes",
        "cut",
        "a web page",
        "coloured",
        "padded",
        "pasted",
        "empty",
        "out of date",
    ],
)
def test_a_patch_that_does_not_apply_is_told_why(on_host, bazel, patch, edit, cause):
    source = on_host.source / "tiny/tiny.c"
    source.write_bytes(source.read_text().replace(*edit).encode())
    (on_host.folder / "answer.patch").write_bytes(patch.encode())
    said = on_host.run(status=4).stderr
    assert "answer.patch' does not apply" in said and cause in said and bazel.calls == []
    assert ("up to date with this source" in said) == ("up to date" in cause)
