"""audit: libraries that link and cannot load. Where the real loader can be asked, it must agree."""

import json
import platform
import random
import subprocess
import sys

import pytest

from support.archives import entry
from support.libraries import RECIPE, Auditor, elf, hip_bundle, hip_section, macho
from support.tools import need

FORGOTTEN = "_ZN3xla5Shape4RankEi"
LIBC = {"libc.so.6": {"GLIBC_2.2.5": ["puts"]}}
VENDOR = {**LIBC, "libnccl.so.2": {}}
NAMES = {arch: f"kit-1.0-{arch}-linux-gnu-cpu.tar.gz" for arch in ("x86_64", "aarch64")}


@pytest.fixture
def auditor(xlabuild):
    auditor = Auditor(xlabuild)
    rules = {**RECIPE["audit"], "expected_needed": None}
    auditor.recipe.write_text(json.dumps({**RECIPE, "audit": rules}))
    return auditor


def calls(*names, weak=False):
    attribute = "__attribute__((weak))" if weak else ""
    return "".join(f"{attribute} void {name}(void); void call{name}(void) {{ {name}(); }}\n" for name in names)


def tls(size, model="initial-exec", storage=""):
    variable = f'{storage} __thread char data[{size}] __attribute__((tls_model("{model}")));'
    return variable + " char *get(void) { return data; }"


def verdicts(auditor, library, **options):
    findings = auditor.report(auditor.archive(library, **options))["findings"]
    return [(finding["severity"], finding["kind"]) for finding in findings]


UNUSED = f'void {FORGOTTEN}(void); __attribute__((visibility("hidden"))) void unused(void) {{ {FORGOTTEN}(); }}'
REAL = {
    "plain": ("", [], None),
    "forgotten function": (calls(FORGOTTEN), [], "undefined-symbol"),
    "forgotten vtable": ("extern char _ZTVN3xla5ShapeE; char *table = &_ZTVN3xla5ShapeE;", [], "undefined-symbol"),
    "weak": (calls(FORGOTTEN, weak=True), [], None),
    "used only by collected code": (UNUSED, ["-ffunction-sections", "-Wl,--gc-sections"], None),
    "named and never used": ("", [f"-Wl,-u,{FORGOTTEN}"], None),
    "nodlopen": ("", ["-Wl,-z,nodlopen"], "no-dlopen"),
    "64 KiB of static TLS": (tls(65536), [], "static-tls"),
    "4 KiB of private static TLS": (tls(4096, storage="static"), [], "static-tls"),
    "a little beside much": (tls(8) + " __thread char much[65536];", [], "static-tls"),
    "a little static TLS": (tls(256), [], None),
    "much dynamic TLS": (tls(65536, "global-dynamic"), [], None),
}


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="asks glibc's loader")
@pytest.mark.parametrize("linker", ["bfd", "lld"])
@pytest.mark.parametrize("case", REAL)
def test_the_audit_agrees_with_dlopen(auditor, tmp_path, case, linker):
    source, flags, kind = REAL[case]
    need(f"ld.{linker}")
    library = tmp_path / "libkit.so"
    command = ["cc", "-shared", "-fPIC", f"-fuse-ld={linker}", "-Wl,-soname,libkit.so,-rpath,$ORIGIN", *flags]
    subprocess.run(
        [*command, "-xc", "-", "-o", library], input=f"void kit_open(void) {{}} {source}".encode(), check=True
    )
    loaded = subprocess.run([sys.executable, "-Sc", f"import ctypes; ctypes.CDLL('{library}')"], capture_output=True)
    assert (loaded.returncode == 0) == (kind is None), loaded.stderr
    found = verdicts(auditor, library.read_bytes(), name=NAMES[platform.machine()])
    assert found == ([("error", kind)] if kind else [])


@pytest.mark.parametrize("arch", NAMES)
def test_each_cause_is_named_for_either_processor(auditor, arch):
    def finding(kind, **options):
        return auditor.only_finding(auditor.archive(elf(arch, **options), name=NAMES[arch]), "error", kind)

    assert "needs xla::Shape::Rank(int), which" in finding("undefined-symbol", needs=LIBC, extra=calls(FORGOTTEN))
    assert "needs 65536 bytes" in finding("static-tls", extra=tls(65536))
    assert "without -z nodlopen" in finding("no-dlopen", flags=["-z", "nodlopen"])


@pytest.mark.parametrize(
    ("needs", "symbol", "severity"),
    [
        (LIBC, "_Z6helperi", "error"),
        (LIBC, "_ZThn8_N3tsl3EnvD1Ev", "error"),
        (LIBC, "_ZTIN4absl6StatusE", "error"),
        (LIBC, "sin", "warning"),
        (LIBC, "_Znwm", "warning"),
        (LIBC, "_ZNSt6thread4joinEv", "warning"),
        (LIBC, "_ZTVN10__cxxabiv117__class_type_infoE", "warning"),
        ({"libc.so": {}}, "puts", None),
        (VENDOR, "ncclAllReduce", None),
        (VENDOR, "_ZN6vendor4InitEv", None),
        (VENDOR, "_ZN3tsl3Env4MakeEv", "warning"),
        (VENDOR, FORGOTTEN, "error"),
    ],
)
def test_a_symbol_is_an_error_only_if_nothing_can_define_it(auditor, needs, symbol, severity):
    auditor.recipe.write_text(json.dumps({**RECIPE, "audit": {"symbols": ["xla::Open"], "headers": None}}))
    inline = "__attribute__((weak)) void _ZN6vendor6InlineEv(void) {}"
    library = elf(exports=["_ZN3xla4OpenEv", "_ZN3tsl4OpenEv"], needs=needs, extra=calls(symbol) + inline)
    name = f"kit-1.0-x86_64-linux-{'musl' if 'libc.so' in needs else 'gnu'}-cpu.tar.gz"
    found = [verdict for verdict in verdicts(auditor, library, name=name) if verdict[1] != "unexpected-dependency"]
    assert found == ([(severity, "undefined-symbol")] if severity else [])


@pytest.mark.parametrize(
    ("sibling", "passes"), [({"exports": [FORGOTTEN]}, True), ({"needs": VENDOR}, True), ({"needs": LIBC}, False)]
)
def test_a_library_in_the_archive_may_define_it(auditor, sibling, passes):
    library = elf(needs={**LIBC, "libmore.so": {}}, extra=calls(FORGOTTEN))
    more = [entry("kit/lib/libmore.so", elf(soname="libmore.so", **sibling))]
    assert verdicts(auditor, library, more=more) == ([] if passes else [("error", "undefined-symbol")])


def test_on_macos_a_symbol_left_to_run_time_is_a_warning(auditor):
    library = macho(flags=["-undefined", "dynamic_lookup"], extra=calls(FORGOTTEN) + calls("maybe", weak=True))
    archive = auditor.archive(library, name="kit-1.0-aarch64-darwin-cpu.tar.gz")
    said = auditor.only_finding(archive, "warning", "undefined-symbol")
    assert "needs xla::Shape::Rank(int)" in said and "maybe" not in said


@pytest.mark.parametrize(
    ("version", "ceiling", "passes"),
    [("7.0.0", "3.4.28", True), ("11.0", "3.4.28", False), ("12.0.0", "3.4.28", False), ("12.0.0", "3.4.30", True)],
)
def test_libgcc_has_the_ceiling_of_its_libstdcxx(auditor, version, ceiling, passes):
    archive = auditor.archive(elf(needs={"libgcc_s.so.1": {f"GCC_{version}": ["__extendhfsf2"]}}))
    report = auditor.report(archive, "--max-glibcxx", ceiling)
    assert report["passed"] == passes
    assert passes or f"GCC_{version} from libgcc_s.so.1 for __extendhfsf2" in report["findings"][0]["fact"]


def test_findings_are_demangled_and_facts_are_not(auditor):
    symbol = "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"
    report = auditor.report(auditor.archive(elf(needs={"libstdc++.so.6": {"GLIBCXX_3.4.30": [symbol]}})))
    assert "for std::condition_variable::wait(std::unique_lock<std::mutex>&)" in report["findings"][0]["fact"]
    assert report["libraries"][0]["versions_needed"][0]["symbols"] == [symbol]


def test_a_name_that_would_demangle_to_gigabytes_is_shown_as_it_is(auditor):
    symbol = "_Z1f1AIiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
    assert symbol in auditor.only_finding(auditor.archive(elf(extra=calls(symbol))), "error", "undefined-symbol")


@pytest.mark.parametrize("gap", [4040, 4071, 4072, 4073, 4095, 4096, 9000])
def test_gpu_code_is_found_after_compressed_code_of_any_length(auditor, gap):
    code = b"CCOB" + random.Random(gap).randbytes(gap - 4) + hip_bundle("gfx90a")
    archive = auditor.archive(elf(extra=hip_section(code)), name="kit-1.0-x86_64-linux-gnu-rocm.tar.gz")
    assert "not known whether it has any for gfx1100;" in auditor.only_finding(archive, "warning", "gfx")
