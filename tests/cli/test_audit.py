"""audit: each kind of finding, from a library with that one defect planted."""

import gzip
import json
import os
import struct

import pytest

from support.archives import entry, hardlink, sha256, symlink, write_archive
from support.libraries import LIBRARY, NAME, RECIPE, Auditor, elf, hip_bundle, hip_section, macho

MAC = "kit-1.0-aarch64-darwin-cpu.tar.gz"
ROCM = "kit-1.0-x86_64-linux-gnu-rocm.tar.gz"


@pytest.fixture
def kit(xlabuild):
    return Auditor(xlabuild)


@pytest.fixture(scope="module")
def good():
    return elf(needs={"libc.so.6": {"GLIBC_2.4": ["older"], "GLIBC_2.31": ["at_ceiling"]}})


def test_a_good_archive_passes(kit, good):
    archive = kit.archive(good)
    report = kit.report(archive, "--strict")
    assert report["findings"] == []
    assert [report[key] for key in ("recipe", "platform", "target", "sha256", "files")] == [
        *("kit", "x86_64-linux-gnu", "cpu"),
        *(sha256(archive), 2),
    ]
    assert report["libraries"][0]["glibc"] == "2.31"


def test_text_gives_file_fact_and_fix_for_each_archive(xlabuild, kit, good):
    kit.archive(good)
    other = kit.archive(good, name="kit-1.0-aarch64-linux-gnu-cpu.tar.gz").name
    done = xlabuild("audit", other, NAME, "--recipe", kit.recipe, status=5)
    assert done.stdout.splitlines() == [
        f"{other}: FAILED, 1 error, 0 warnings (recipe kit)",
        f"  {LIBRARY}: linux on x86_64, GLIBC_2.31, 1 dependency",
        f"  error: '{LIBRARY}' is built for x86_64, but the archive is named for aarch64-linux-gnu",
        "    fix: build it for aarch64-linux-gnu, or correct the archive's name",
        f"{NAME}: passed, 0 errors, 0 warnings (recipe kit)",
        f"  {LIBRARY}: linux on x86_64, GLIBC_2.31, 1 dependency",
    ]
    assert (xlabuild.folder / other).exists()


def test_strict_fails_on_a_warning(xlabuild, kit):
    archive = kit.archive(elf(run_path=None))
    xlabuild("audit", archive, "--recipe", kit.recipe)
    xlabuild("audit", archive, "--recipe", kit.recipe, "--strict", status=5)


ELF_DEFECTS = {
    "processor": ({"arch": "aarch64"}, "error", "wrong-processor", "is built for aarch64"),
    "32 bits": ({"arch": "i386"}, "error", "wrong-processor", "is built for i386"),
    "big-endian": ({"arch": "powerpc64"}, "error", "wrong-processor", "big-endian"),
    "musl": ({"needs": {"libc.musl-x86_64.so.1": {}}}, "error", "wrong-system", "is linked to musl"),
    "glibc": (
        {"needs": {"libc.so.6": {"GLIBC_2.4": ["older"], "GLIBC_2.34": ["dlopen"]}}},
        *("error", "glibc", "ceiling of GLIBC_2.31: it needs GLIBC_2.34 from libc.so.6 for dlopen;"),
    ),
    "many symbols": (
        {"needs": {"libm.so.6": {"GLIBC_2.35": [f"f{n}" for n in range(11)]}}},
        *("error", "glibc", "and 3 more"),
    ),
    "private": ({"needs": {"libc.so.6": {"GLIBC_PRIVATE": ["inner"]}}}, "error", "glibc", "GLIBC_PRIVATE"),
    "relr": ({"needs": {"libc.so.6": {"GLIBC_ABI_DT_RELR": ["mark"]}}}, "error", "glibc", "GLIBC_ABI_DT_RELR"),
    "glibcxx": (
        {"needs": {"libstdc++.so.6": {"GLIBCXX_3.4.9": ["older"], "GLIBCXX_3.4.29": ["_ZSt5throwv"]}}},
        *("error", "glibcxx", "needs GLIBCXX_3.4.29 from libstdc++.so.6 for std::throw();"),
    ),
    "cxxabi": ({"needs": {"libstdc++.so.6": {"CXXABI_1.3.13": ["addref"]}}}, "error", "glibcxx", "CXXABI_1.3.12"),
    "stack": ({"flags": ["-zexecstack"]}, "error", "executable-stack", "-Wl,-z,noexecstack"),
    "no stack note": ({"flags": ["-znognustack"]}, "error", "executable-stack", "executable stack"),
    "forbidden": ({"needs": {"libbad.so.12.9": {}}}, "error", "forbidden-dependency", "libbad.so.12.9, which is bad"),
    "unexpected": ({"needs": {"libz.so.1": {}}}, "warning", "unexpected-dependency", "needs libz.so.1"),
    "symbol": ({"exports": ["kit_open2"]}, "warning", "missing-symbol", "does not export kit_open;"),
    "symbol only used": (
        {"exports": [], "needs": {"libc.so.6": {"GLIBC_2.4": ["kit_open"]}}},
        *("warning", "missing-symbol", "kit_open"),
    ),
    "soname": ({"soname": "libkit.so.1"}, "warning", "soname", "has the SONAME 'libkit.so.1'"),
    "no soname": ({"soname": None}, "warning", "soname", "has no SONAME"),
    "run path": ({"run_path": "$ORIGIN/../x:/build"}, "warning", "run-path", "$ORIGIN/../x and /build"),
}


@pytest.mark.parametrize("defect", ELF_DEFECTS)
def test_elf_defect(kit, defect):
    options, severity, kind, text = ELF_DEFECTS[defect]
    said = kit.only_finding(kit.archive(elf(**options)), severity, kind)
    assert said.startswith(LIBRARY) and text in said


MACHO_DEFECTS = {
    "processor": ({"arch": "x86_64"}, "error", "wrong-processor", "is built for x86_64"),
    "unsigned": ({"flags": ["-no_adhoc_codesign"]}, "error", "unsigned", "codesign"),
    "forbidden": ({"needs": ["libbad.so"]}, "error", "forbidden-dependency", "libbad.so"),
    "unexpected": ({"needs": ["/opt/homebrew/lib/libz.dylib"]}, "warning", "unexpected-dependency", "/opt/homebrew"),
    "symbol": (
        {"exports": ["kit_open", "kit_close"], "flags": ["-unexported_symbol", "_kit_open"]},
        "warning",
        "missing-symbol",
        "kit_open",
    ),
    "install name": ({"name": "bazel-out/libkit.so"}, "warning", "soname", "-install_name,@rpath/libkit.so"),
    "run path": ({"run_path": None}, "warning", "run-path", "-rpath,@loader_path"),
}


@pytest.mark.parametrize("defect", MACHO_DEFECTS)
def test_macho_defect(kit, defect):
    options, severity, kind, text = MACHO_DEFECTS[defect]
    assert text in kit.only_finding(kit.archive(macho(**options), name=MAC), severity, kind)


def test_macho_facts(kit):
    report = kit.report(kit.archive(macho(needs=["/usr/lib/libc++.1.dylib"]), name=MAC), "--strict")
    expected = {
        "format": "mach-o",
        "arch": "aarch64",
        "os": "darwin",
        "soname": "@rpath/libkit.so",
        "needed": ["/usr/lib/libc++.1.dylib"],
        "run_paths": ["@loader_path/"],
        "oldest_macos": "11.0",
    }
    assert {key: report["libraries"][0][key] for key in expected} == expected


def test_macho_header_defects(kit):
    library = macho()
    flags = struct.unpack_from("<I", library, 24)[0] | 0x20000
    stack = library[:24] + struct.pack("<I", flags) + library[28:]
    kit.only_finding(kit.archive(stack, name=MAC), "error", "executable-stack")
    build_version = struct.pack("<III", 0x32, 32, 1)
    phone = library.replace(build_version, build_version[:8] + struct.pack("<I", 2))
    assert "is built for ios" in kit.only_finding(kit.archive(phone, name=MAC), "error", "wrong-system")
    assert "cut off" in kit.only_finding(kit.archive(library[:-40], name=MAC), "error", "damaged-library")


@pytest.mark.parametrize("arch", ["aarch64", "x86_64"])
def test_reads_the_right_part_of_a_universal_binary(kit, arch):
    header, body = struct.pack(">II", 0xCAFEBABE, 2), b""
    for part in (macho("x86_64"), macho("arm64")):
        header += struct.pack(">5I", *struct.unpack_from("<II", part, 4), 4096 + len(body), len(part), 0)
        body += part
    report = kit.report(kit.archive(header.ljust(4096, b"\0") + body, f"kit-1.0-{arch}-darwin-cpu.tar.gz"), "--strict")
    assert report["libraries"][0]["arch"] == arch


def test_the_wrong_system(kit, good):
    assert "is built for darwin" in kit.only_finding(kit.archive(macho("x86_64")), "error", "wrong-system")
    assert "is built for linux" in kit.only_finding(kit.archive(good, name=MAC), "error", "wrong-system")


@pytest.mark.parametrize(
    ("spoil", "text"),
    [
        (lambda library: b"", "it is empty"),
        (lambda library: library[:30], "cut off"),
        (lambda library: library[:1000], "cut off: it has 1000 bytes"),
        (lambda library: library[:-1], "cut off"),
        (lambda library: library[:64] + bytes(len(library) - 64), "no dynamic section"),
        (lambda library: b"INPUT(libkit.so.1)\n", "neither ELF nor Mach-O"),
        (lambda library: b"!<arch>\n", "static library"),
        (lambda library: library[:16] + b"\1" + library[17:], "not a shared library"),
    ],
)
def test_a_damaged_library(kit, good, spoil, text):
    assert text in kit.only_finding(kit.archive(spoil(good)), "error", "damaged-library")


def test_a_dependency_dropped_without_its_versions(kit, good):
    needed, debug = struct.pack("<Q", 1), struct.pack("<Q", 21)
    name = struct.pack("<Q", good.index(b"libc.so.6") - good.rindex(b"\0\0", 0, good.index(b"libc.so.6")) - 1)
    assert good.count(needed + name) == 1
    said = kit.only_finding(kit.archive(good.replace(needed + name, debug + name)), "error", "damaged-library")
    assert "from libc.so.6, which is not among its dependencies" in said


def test_a_damaged_archive_does_not_stop_the_others(xlabuild, kit, good):
    cut = kit.archive(good, name=MAC)
    cut.write_bytes(cut.read_bytes()[:-4])
    assert "cut off" in kit.only_finding(cut, "error", "damaged-archive")
    done = xlabuild("audit", cut, kit.archive(good), "--recipe", kit.recipe, "--json", status=5)
    assert [report["passed"] for report in done.json["archives"]] == [False, True]


def test_missing_files(kit, good):
    assert f"{LIBRARY} is not in the archive" in kit.only_finding(kit.archive(None), "error", "missing-library")
    kit.only_finding(kit.archive(None, more=[symlink(LIBRARY, "libkit.so")]), "error", "missing-library")
    said = kit.only_finding(kit.archive(good, header="kit/include/x/kit.h"), "warning", "missing-header")
    assert "kit/include lacks kit.h" in said


def test_a_library_behind_a_link_is_judged(kit):
    more = [symlink(LIBRARY, "libkit.so.1"), entry(LIBRARY + ".1", elf(run_path=None))]
    kit.only_finding(kit.archive(None, more=more), "warning", "run-path")


def test_the_last_of_two_entries_is_judged(kit, good):
    kit.only_finding(kit.archive(good, more=[entry(LIBRARY, b"")]), "error", "damaged-library")


def test_other_libraries_must_load_but_need_not_match_the_recipe(kit):
    main = elf(needs={"libextra.so": {}})
    plain = entry("kit/lib/libextra.so", elf(exports=[], soname=None, run_path=None))
    kit.report(kit.archive(main, more=[plain, entry("kit/lib/libkit.so.1.debug.txt", b"notes")]), "--strict")
    foreign = entry("kit/lib/libextra.so", elf("aarch64"))
    assert "libextra.so" in kit.only_finding(kit.archive(main, more=[foreign]), "error", "wrong-processor")


@pytest.mark.parametrize(
    ("more", "severity", "kind"),
    [
        (entry("other/file"), "error", "top-folder"),
        (hardlink("kit/include/b.h", "kit/include/kit.h"), "error", "hard-link"),
        (symlink("kit/lib/kit.h", "../include/kit.h"), "warning", "symlink"),
        (entry("kit/build-info.json", b'{"target": "rocm", "version": "1.0"}'), "error", "wrong-name"),
    ],
)
def test_layout_defect(kit, good, more, severity, kind):
    assert more[0].name in kit.only_finding(kit.archive(good, more=[more]), severity, kind)


def test_several_gzip_members(kit, good):
    archive = kit.archive(good)
    tar = gzip.decompress(archive.read_bytes())
    archive.write_bytes(gzip.compress(tar[:999]) + gzip.compress(tar[999:]))
    kit.only_finding(archive, "error", "gzip-members")


def test_gfx_targets(kit):
    first, second = hip_bundle("gfx90a:xnack-", "gfx90a:xnack+"), hip_bundle("gfx1100")
    both = kit.report(kit.archive(elf(extra=hip_section(first + bytes(13) + second)), name=ROCM), "--strict")
    assert both["libraries"][0]["gfx"] == ["gfx1100", "gfx90a"]

    one = elf(extra=hip_section(first))
    assert "no GPU code for gfx1100; it has gfx90a" in kit.only_finding(kit.archive(one, name=ROCM), "warning", "gfx")
    as_built = entry("kit/build-info.json", b'{"variables": {"gfx": "gfx90a"}}')
    kit.report(kit.archive(one, name=ROCM, more=[as_built]), "--strict")
    assert "none at all" in kit.only_finding(kit.archive(elf(), name=ROCM), "warning", "gfx")
    compressed = elf(extra=hip_section(b"CCOB" + bytes(60)))
    assert "compressed" in kit.only_finding(kit.archive(compressed, name=ROCM), "warning", "gfx")


def test_flags_move_the_ceilings(xlabuild, kit, good):
    assert "for at_ceiling" in kit.only_finding(kit.archive(good), "error", "glibc", "--max-glibc", "2.5")
    newer = elf(needs={"libstdc++.so.6": {"GLIBCXX_3.4.30": ["a"], "CXXABI_1.3.13": ["b"]}})
    assert kit.report(kit.archive(newer), "--max-glibcxx", "3.4.30")["findings"] == []
    for value in ("2", "2.", "2..31", "GLIBC_2.31"):
        assert "is not a version" in xlabuild("audit", NAME, "--max-glibc", value, status=2).stderr


def test_the_fix_knows_of_a_custom_base_image(kit, good):
    archive = kit.archive(good, more=[entry("kit/build-info.json", b'{"custom_base_image": true}')])
    assert "older --base-image" in kit.only_finding(archive, "error", "glibc", "--max-glibc", "2.17")


def test_an_unknown_name_gets_the_general_checks(kit, good, tmp_path):
    kit.only_finding(kit.archive(good, name="other.tar.gz"), "warning", "unknown-name")
    foreign = kit.report(kit.archive(good, name="xla_extension-0.8.0-aarch64-linux-gnu-cpu.tar.gz"))
    assert [finding["kind"] for finding in foreign["findings"]] == ["unknown-name", "wrong-processor"]
    assert not kit.report(write_archive(tmp_path / "notes.tar.gz", [entry("a/b")]))["passed"]


def test_text_from_an_archive_stays_text(xlabuild, kit):
    archive = kit.archive(elf(soname="\x1b[2Jx\n::error::planted"))
    done = xlabuild("audit", archive, "--recipe", kit.recipe, env={"GITHUB_ACTIONS": "true"})
    assert "planted" in done.stdout and "\x1b" not in done.stdout + done.stderr
    assert not [line for line in (done.stdout + done.stderr).splitlines() if line.strip().startswith("::error")]


def test_leaves_no_temporary_file_and_names_a_bad_folder(xlabuild, kit, good, tmp_path):
    (tmp_path / "tmp").mkdir()
    kit.report(kit.archive(good), env={"TMPDIR": tmp_path / "tmp"})
    assert os.listdir(tmp_path / "tmp") == []
    assert "set TMPDIR" in xlabuild("audit", NAME, env={"TMPDIR": tmp_path / "absent"}, status=1).stderr
    assert "No such file" in xlabuild("audit", "absent.tar.gz", status=2).stderr


def test_a_misspelt_rule_is_refused(xlabuild, kit, good):
    kit.recipe.write_text(json.dumps({**RECIPE, "audit": {"max_glibc": 2.31}}))
    assert "max_glibc" in xlabuild("audit", kit.archive(good), "--recipe", kit.recipe, status=2).stderr
