"""audit against the real thing: --host beside this machine's loader, and its facts beside readelf."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from support.archives import entry, write_archive, write_tree
from support.libraries import LIBRARY, Auditor, elf, stub
from support.readelf import assert_agrees_with_readelf

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="compares with glibc's loader")
ARCH = platform.machine()
OTHER = "aarch64" if ARCH == "x86_64" else "x86_64"
DEP = {"libdep.so.1": {"DEP_2": ["dep_new"]}}


@pytest.fixture
def kit(xlabuild):
    return Auditor(xlabuild)


@pytest.fixture
def verdict(kit, tmp_path):
    """What --host finds, once dlopen has been seen to agree. `installed` go on LD_LIBRARY_PATH."""

    def run(library, installed=None, bundled=None):
        env = {"LD_LIBRARY_PATH": ":".join(str(tmp_path / "host" / folder) for folder in ("first", "second"))}
        write_tree(tmp_path / "host", installed or {})
        more = [entry(f"kit/lib/{name}", content) for name, content in (bundled or {}).items()]
        archive = kit.archive(library, f"kit-1.0-{ARCH}-linux-gnu-cpu.tar.gz", more)
        findings = kit.report(archive, "--host", env=env)["findings"]
        said = {f["kind"]: f"{f['fact']}; {f['fix']}" for f in findings if f["kind"].startswith("host-")}

        kit.xlabuild("extract", archive, "-C", tmp_path)
        load = [sys.executable, "-S", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1], 2)", tmp_path / LIBRARY]
        loaded = subprocess.run(load, env=env, capture_output=True, text=True)
        assert (loaded.returncode == 0) == (not said), (loaded.stderr, said)
        return said

    return run


def dep(versions=DEP["libdep.so.1"], arch=ARCH):
    return stub("libdep.so.1", versions, arch)


def test_finds_the_systems_libraries(verdict):
    assert verdict(elf(ARCH, needs={"libstdc++.so.6": {"GLIBCXX_3.4": ["_Znwm"]}, "libz.so.1": {}})) == {}


def test_finds_a_library_on_the_path_past_a_foreign_one(verdict):
    assert verdict(elf(ARCH, needs=DEP), {"first/libdep.so.1": dep(arch=OTHER), "second/libdep.so.1": dep()}) == {}


def test_finds_a_bundled_library_only_by_the_run_path(verdict):
    assert verdict(elf(ARCH, needs=DEP), bundled={"libdep.so.1": dep()}) == {}
    assert list(verdict(elf(ARCH, needs=DEP, run_path=None), bundled={"libdep.so.1": dep()})) == ["host-library"]


def test_the_path_beats_a_runpath_but_not_an_rpath(verdict):
    old, new = {"first/libdep.so.1": dep({"DEP_1": ["dep_old"]})}, {"libdep.so.1": dep()}
    assert "needs DEP_2, which" in verdict(elf(ARCH, needs=DEP), old, new)["host-version"]
    assert verdict(elf(ARCH, needs=DEP, flags=["--disable-new-dtags"]), old, new) == {}


@pytest.mark.parametrize(
    ("needed", "package"),
    [("libcublasLt.so.99", "libcublas-X-Y"), ("libnccl.so.99", "libnccl2"), ("libodd.so.1", "apt-file search")],
)
def test_names_the_package_of_a_missing_library(verdict, needed, package):
    said = verdict(elf(ARCH, needs={needed: {}}))["host-library"]
    assert f"needs {needed}, " in said and package in said


def test_follows_dependencies_of_dependencies(verdict):
    middle = elf(ARCH, soname="libmiddle.so", needs={"libabsent.so": {}})
    said = verdict(elf(ARCH, needs={"libmiddle.so": {}}), {"first/libmiddle.so": middle})["host-library"]
    assert "needs libabsent.so through" in said and "first/libmiddle.so" in said


def test_a_glibc_from_the_future(verdict):
    said = verdict(elf(ARCH, needs={"libc.so.6": {"GLIBC_9.99": ["future"]}}))["host-version"]
    assert "needs GLIBC_9.99, which /" in said


def test_a_symbol_that_the_installed_release_lacks(verdict):
    weak = "__attribute__((weak)) void optional(void); void *use = optional;"
    said = verdict(elf(ARCH, needs=DEP, extra=weak), {"first/libdep.so.1": dep({"DEP_2": ["dep_other"]})})
    assert said["host-symbol"].startswith("needs dep_new, which")


def test_another_processor(kit):
    archive = kit.archive(elf(OTHER), f"kit-1.0-{OTHER}-linux-gnu-cpu.tar.gz")
    assert f"this machine is {ARCH}" in kit.only_finding(archive, "error", "host-platform", "--host")


def system_libraries():
    folder = next(path for path in (Path(f"/usr/lib/{ARCH}-linux-gnu"), Path("/usr/lib64")) if path.is_dir())
    paths = [path for path in sorted(folder.glob("*.so.[0-9]*")) if not path.is_symlink() and path.is_file()]
    return [path for path in paths if path.name.split(".so.")[1].replace(".", "").isdigit()]


def compare_with_readelf(xlabuild, paths):
    archive = write_archive(
        xlabuild.folder / "a.tar.gz", [entry(f"a/{path.name}", path.read_bytes()) for path in paths]
    )
    (report,) = xlabuild("audit", archive, "--json", status=None).json["archives"]
    assert len(report["libraries"]) == len(paths) > 0, report["findings"]
    for reported, path in zip(report["libraries"], paths):
        assert_agrees_with_readelf(reported, path)


def test_facts_agree_with_readelf_on_some_system_libraries(xlabuild):
    small = [path for path in system_libraries() if path.stat().st_size < 500_000]
    central = [path for path in system_libraries() if path.name.startswith(("libc.", "libstdc++."))]
    compare_with_readelf(xlabuild, central + small[:: len(small) // 30 + 1])


@pytest.mark.slow
def test_facts_agree_with_readelf_on_all_system_libraries(xlabuild):
    paths = system_libraries()
    for start in range(0, len(paths), 50):
        compare_with_readelf(xlabuild, paths[start : start + 50])


@pytest.mark.parametrize("style", ["gnu", "sysv"])
def test_a_library_without_sections_has_the_same_facts(kit, style):
    exports = ["kit_open", *(f"more{n}" for n in range(50))]
    library = elf(exports=exports, needs={"libc.so.6": {"GLIBC_2.4": ["a", "b"]}}, flags=[f"--hash-style={style}"])
    bare = library[:40] + bytes(8) + library[48:60] + bytes(4) + library[64:]
    whole, stripped = (kit.report(kit.archive(each), "--strict")["libraries"] for each in (library, bare))
    assert stripped == whole and whole[0]["versions_needed"][0]["symbols"] == ["a", "b"]


def test_a_program_is_not_a_library(kit):
    program = Path(os.path.realpath("/bin/ls")).read_bytes()
    assert "not a shared library" in kit.only_finding(kit.archive(program), "error", "damaged-library")
