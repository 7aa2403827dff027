"""Checksums and platforms as other programs write them."""

import pytest

from support.archives import entry, sha256, write_archive


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "a.tar.gz", [entry("top/a", b"a")])


@pytest.mark.parametrize("form", ["sha256:{}", "SHA256:{}", "sha256: {}", " {}\r"])
def test_a_checksum_as_it_is_copied_from_a_page(xlabuild, archive, form):
    done = xlabuild("extract", archive, "-C", "out", "--json", "--sha256", form.format(sha256(archive)))
    assert done.json["archives"][0]["verified"]
    xlabuild("extract", archive, "-C", "out", "--sha256", form.format("0" * 64), status=5)


@pytest.mark.parametrize("label", ["sha512:", "md5:", "sha256:sha256:"])
def test_another_label_is_refused(xlabuild, archive, label):
    assert "is not a SHA-256" in xlabuild("extract", archive, "-C", "o", "--sha256", label + "0" * 64, status=2).stderr


SIDECARS = [
    "{}  -",
    "{} *-",
    "SHA256 (-) = {}",
    "SHA2-256(stdin)= {}",
    "(stdin)= {}",
    "sha256:{}",
    "sha256:{} a.tar.gz",
]


@pytest.mark.parametrize("form", SIDECARS)
def test_a_sidecar_made_from_a_pipe_or_a_page(xlabuild, archive, tmp_path, form):
    sidecar = tmp_path / "a.tar.gz.sha256"
    sidecar.write_text(form.format(sha256(archive)) + "\n")
    assert xlabuild("checksum", "-c", sidecar.name).stdout == "a.tar.gz: OK\n"
    assert "checksum is right" in xlabuild("extract", archive, "-C", "out", "--checksums", sidecar).stderr
    assert xlabuild("fetch", "--checksums", sidecar, env={"XLA_ARCHIVE_PATH": archive}).path == archive
    sidecar.write_text(form.format("0" * 64) + "\n")
    assert xlabuild("checksum", "-c", sidecar.name, status=5).stdout == "a.tar.gz: FAILED\n"


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("aarch64-nerves-linux-gnu", "aarch64-linux-gnu"),
        ("aarch64-poky-linux", "aarch64-linux-gnu"),
        ("aarch64-none-linux-gnu", "aarch64-linux-gnu"),
        ("x86_64-conda_cos7-linux-gnu", "x86_64-linux-gnu"),
        ("x86_64-nerves-linux-musl", "x86_64-linux-musl"),
    ],
)
def test_a_platform_may_name_any_vendor(xlabuild, spelling, name):
    done = xlabuild("info", "archive_filename", env={"XLA_TARGET_PLATFORM": spelling})
    assert f"-{name}-cpu.tar.gz" in done.stdout


@pytest.mark.parametrize("spelling", ["aarch64-linux-android", "aarch64-darwin-linux", "armv7-nerves-linux-gnueabihf"])
def test_a_word_that_matters_is_no_vendor(xlabuild, spelling):
    done = xlabuild("info", "archive_filename", env={"XLA_TARGET_PLATFORM": spelling}, status=2)
    assert "unknown platform" in done.stderr
