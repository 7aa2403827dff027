"""audit of an unpacked folder and of one library."""

import json
import platform
import sys

import pytest

from support.archives import write_tree
from support.libraries import Auditor, elf, macho, stub

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="follows glibc's loader")
ARCH = platform.machine()
RANK, GONE = "_ZN3xla5Shape4rankEv", "_ZN3xla5Shape4goneEv"


def findings(xlabuild, path, **options):
    done = xlabuild("audit", path, "--json", status=None, **options)
    (report,) = done.json["archives"]
    assert done.returncode == (0 if report["passed"] else 5)
    return ["{kind}: {file} {fact}; {fix}".format(**finding) for finding in report["findings"]]


def uses(*symbols):
    return "".join(f"void {name}(void); void *use_{name} = {name};" for name in symbols)


def exla(folder, calls=RANK, xla_needs=None, xla_calls=()):
    """Mix's layout: priv has links into the dependency's cache."""
    nif = elf(
        ARCH,
        ["nif_init"],
        {"libxla_extension.so": {}},
        soname=None,
        run_path="$ORIGIN/xla_extension/lib",
        extra=uses("enif_alloc", calls),
    )
    xla = elf(ARCH, [RANK], xla_needs, soname="libxla_extension.so", extra=uses(*xla_calls))
    write_tree(folder, {"cache/libexla.so": nif, "cache/lib/libxla_extension.so": xla, "priv/xla_extension": None})
    (folder / "priv/libexla.so").symlink_to("../cache/libexla.so")
    (folder / "priv/xla_extension/lib").symlink_to("../../cache/lib")
    return "priv/libexla.so"


@pytest.mark.slow
def test_a_sound_nif_passes_and_a_broken_link_does_not(xlabuild, tmp_path):
    assert findings(xlabuild, exla(tmp_path)) == []
    (tmp_path / "cache/lib").rename(tmp_path / "moved")
    (found,) = findings(xlabuild, "priv/libexla.so")
    assert "needs libxla_extension.so, " in found and "mix deps.compile exla" in found
    (tmp_path / "cache/libexla.so").unlink()
    for path in ("priv/libexla.so", "priv"):
        assert "a link that leads to no file" in findings(xlabuild, path)[0]
    assert "cannot open" in xlabuild("audit", "absent.so", status=1).stderr


def test_a_nif_for_another_archive_names_that_library(xlabuild, tmp_path):
    (found,) = findings(xlabuild, exla(tmp_path, calls=GONE))
    assert "needs xla::Shape::gone(), which libxla_extension.so should define" in found
    assert "EXLA_FORCE_REBUILD" in found


def test_each_missing_symbol_goes_to_the_library_that_should_have_it(xlabuild, tmp_path):
    needs = {"libcudnn.so.9": {"libcudnn.so.9": ["graphNew"]}, "libnccl.so.2": {}}
    installed = {
        "libcudnn.so.9": stub("libcudnn.so.9", {"libcudnn.so.9": ["graphOld"]}, ARCH),
        "libnccl.so.2": elf(ARCH, ["ncclMemAlloc"], soname="libnccl.so.2"),
    }
    env = {"LD_LIBRARY_PATH": write_tree(tmp_path / "host", installed)}
    found = "\n".join(findings(xlabuild, exla(tmp_path, RANK, needs, ["ncclMemFree", "stray"]), env=env))
    assert f"needs graphNew, which libcudnn.so.9 should define, but {tmp_path}/host/libcudnn.so.9 does not" in found
    assert "libxla_extension.so needs ncclMemFree, which libnccl.so.2 should define" in found
    assert "needs stray, which none of its dependencies here defines" in found


@pytest.mark.slow
def test_a_library_for_another_machine_is_only_read(xlabuild, tmp_path):
    write_tree(tmp_path, {"a.dylib": macho(), "text.so": "not a library"})
    assert findings(xlabuild, "a.dylib") == []
    assert findings(xlabuild, "text.so")[0].startswith("damaged-library")


def test_a_folder_gets_its_recipes_rules_whatever_its_name(xlabuild, tmp_path):
    kit = Auditor(xlabuild)
    info = json.dumps({"archive": "kit", "version": "1.0", "platform": "x86_64-linux-gnu", "target": "cpu"})
    write_tree(tmp_path / "out/renamed", {"build-info.json": info, "lib/libkit.so": elf(), "include/kit.h": ""})
    for path in ("out/renamed", "out/renamed/", "out"):
        report = kit.report(path, "--strict")
        assert (report["recipe"], report["files"], report["sha256"]) == ("kit", 3, None)
    (tmp_path / "out/renamed/include/kit.h").unlink()
    assert "lacks kit.h" in kit.only_finding("out", "warning", "missing-header")
    (tmp_path / "out/renamed/lib/libkit.so").unlink()
    assert "missing-library" in [finding["kind"] for finding in kit.report("out")["findings"]]
