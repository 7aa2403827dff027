"""`checksum` of files, beside sha256sum, and lists as people save them."""

import os
import subprocess

import pytest

from support.releasing import checksum_lines, sha256, write_files
from support.tools import need

FILES = {"a.tar.gz": b"first", "b c.tar.gz": b"second"}
ODD_NAMES = ["plain", "two  spaces", "back\\slash", "line\nbreak", "café", "(x) = y", "#hash", "*star"]
PLAIN = checksum_lines(FILES).decode()


def each_line(pattern):
    hexes = {name: sha256(data) for name, data in FILES.items()}
    return "".join(pattern.format(hex=hex, HEX=hex.upper(), name=name) + "\n" for name, hex in hexes.items()).encode()


FORMS = {
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "cr": PLAIN.replace("\n", "\r").encode(),
    "bom": PLAIN.encode("utf-8-sig"),
    "bom on each line": each_line("\ufeff{hex}  {name}"),
    "utf-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": PLAIN.encode("utf-16-be"),
    "no last newline": PLAIN.strip().encode(),
    "binary mark": each_line("{hex} *{name}"),
    "dot slash": each_line("{hex}  ./{name}"),
    "upper case": each_line("{HEX}  {name}"),
    "one space": each_line("{hex} {name}"),
    "tab": each_line("{hex}\t{name}"),
    "padded": each_line("  {hex}   {name} \t"),
    "no-break spaces": each_line("{hex}\u00a0 {name}"),
    "bsd": each_line("SHA256 ({name}) = {hex}"),
    "openssl": each_line("SHA2-256({name})= {hex}"),
    "comments": each_line("# {name}\n\n{hex}  {name}\n  "),
}


def test_sha256sum_and_xlabuild_read_each_other(xlabuild, tmp_path):
    write_files(tmp_path, {name: name.encode() for name in ODD_NAMES})
    ours = xlabuild("checksum", *ODD_NAMES).stdout
    peer = {"cwd": tmp_path, "text": True, "check": True, "capture_output": True}
    subprocess.run([need("sha256sum"), "--check", "--strict"], input=ours, **peer)
    assert ours == subprocess.run(["sha256sum", *ODD_NAMES], **peer).stdout
    for style in ("--text", "--binary", "--tag"):
        theirs = subprocess.run(["sha256sum", style, *ODD_NAMES], **peer).stdout
        checked = xlabuild("checksum", "--check", "-", "--json", input=theirs).json["files"]
        assert [(file["name"], file["ok"]) for file in checked] == [(name, True) for name in ODD_NAMES]


def test_standard_input_is_the_default(xlabuild):
    assert xlabuild("checksum", input="text").stdout == f"{sha256(b'text')}  -\n"


@pytest.mark.parametrize("form", FORMS)
def test_lists_as_people_save_them(xlabuild, tmp_path, form):
    write_files(tmp_path, FILES | {"list": FORMS[form]})
    assert xlabuild("checksum", "-c", "list").stdout == "a.tar.gz: OK\nb c.tar.gz: OK\n"
    write_files(tmp_path, {"a.tar.gz": b"changed"})
    assert xlabuild("checksum", "-c", "list", status=5).stdout == "a.tar.gz: FAILED\nb c.tar.gz: OK\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "holds no checksum"),
        (b"# only this\n", "holds no checksum"),
        (PLAIN.encode() + b"<html>\n", "line 3"),
        (b"d41d8cd98f00b204e9800998ecf8427e  a.tar.gz\n", "found 32 characters"),
        (f"SHA512 (a.tar.gz) = {'0' * 64}\n".encode(), "line 1"),
        (f"\\{'0' * 64}  a\\".encode(), "unknown escape"),
        (PLAIN.encode() + checksum_lines({"./a.tar.gz": b"other"}), "two different checksums for 'a.tar.gz'"),
        (b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03", "not a list of checksums"),
        (b"0" * 64, "without a file name"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(xlabuild, tmp_path, text, cause):
    write_files(tmp_path, FILES | {"list": text})
    result = xlabuild("checksum", "--check", "list", status=2)
    assert cause in result.stderr and result.stdout == ""


def test_a_list_has_a_limit(xlabuild, tmp_path):
    (tmp_path / "list").touch()
    os.truncate(tmp_path / "list", 64 * 2**20 + 1)
    assert "limit of 64" in xlabuild("checksum", "--check", "list", status=2).stderr


def test_missing_files_fail_unless_ignored(xlabuild, tmp_path):
    write_files(tmp_path, {"list": PLAIN.encode()})
    assert "none of the files" in xlabuild("checksum", "-c", "list", "--ignore-missing", status=5).stderr
    write_files(tmp_path, {"a.tar.gz": b"first"})
    assert "b c.tar.gz: FAILED open or read" in xlabuild("checksum", "-c", "list", status=5).stdout
    assert xlabuild("checksum", "-c", "list", "--ignore-missing").stdout == "a.tar.gz: OK\n"


def test_files_are_found_beside_their_list_or_by_name(xlabuild, tmp_path):
    write_files(tmp_path / "in", FILES | {"list": PLAIN.encode(), "a.tar.gz.sha256": sha256(b"first").encode()})
    assert xlabuild("checksum", "-c", "in/list").stdout == "in/a.tar.gz: OK\nin/b c.tar.gz: OK\n"
    assert xlabuild("checksum", "-c", "in/list", "in/a.tar.gz").stdout == "in/a.tar.gz: OK\n"
    assert xlabuild("checksum", "-c", "in/a.tar.gz.sha256").stdout == "in/a.tar.gz: OK\n"
    assert "no checksum for 'in/list'" in xlabuild("checksum", "-c", "in/list", "in/list", status=5).stderr


def test_a_failure_leaves_the_old_list(xlabuild, tmp_path):
    write_files(tmp_path, FILES)
    assert xlabuild("checksum", "-o", "list", *FILES).stdout == ""
    assert "absent" in xlabuild("checksum", "-o", "list", "a.tar.gz", "absent", status=1).stderr
    assert (tmp_path / "list").read_text() == PLAIN


def test_files_and_a_release_do_not_mix(xlabuild, github):
    assert "not both" in xlabuild("checksum", "--tag", "v1", "file", status=2).stderr
