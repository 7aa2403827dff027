"""Small real libraries for any platform, linked by lld, and archives that hold them."""

import json
import subprocess
import tempfile
from pathlib import Path

from support.archives import entry, write_archive
from support.tools import need

NAME = "kit-1.0-x86_64-linux-gnu-cpu.tar.gz"
LIBRARY = "kit/lib/libkit.so"
# A recipe that uses every rule, and that the libraries below satisfy unless told otherwise.
RECIPE = {
    "format": 1,
    "extends": "demo",
    "name": "kit",
    "version": "1.0",
    "archive": "kit",
    "contents": {"libraries": {"libdemo.so": None, "libkit.so": "//:libkit.so"}},
    "targets": {"rocm": {"variables": {"gfx": "gfx90a,gfx1100"}}},
    "audit": {
        "max_glibc": "2.31",
        "max_glibcxx": "3.4.28",
        "forbidden_needed": {"libbad.so*": "which is bad"},
        "expected_needed": {"macos": ["/usr/lib/*"]},
        "symbols": ["kit_open"],
        "headers": {"demo": None, "kit": ["kit.h"]},
    },
}


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def _source(exports, imports):
    lines = [f"void {name}(void) {{}}" for name in exports]
    lines += [f"void {name}(void); void (*use_{name})(void) = {name};" for name in imports]
    return "\n".join(lines) + "\n"


def _compile(folder, triple, source):
    Path(folder, "code.c").write_text(source)
    _run(
        need("clang"),
        f"--target={triple}",
        "-fPIC",
        "-w",
        "-fno-builtin",
        "-c",
        f"{folder}/code.c",
        f"-o{folder}/code.o",
    )
    return f"{folder}/code.o"


def stub(soname, versions=None, arch="x86_64"):
    """A library that defines symbols, given as {version: [name]}."""
    versions = versions or {}
    with tempfile.TemporaryDirectory() as folder:
        script = "".join(f"{version} {{ {'; '.join(names)}; }};\n" for version, names in versions.items())
        Path(folder, "versions").write_text(script)
        flags = [f"--version-script={folder}/versions"] if versions else []
        return elf(arch, [name for names in versions.values() for name in names], soname=soname, flags=flags)


def elf(arch="x86_64", exports=("kit_open",), needs=None, soname="libkit.so", run_path="$ORIGIN", flags=(), extra=""):
    """`needs` is {soname: {version: [symbol]}}. `extra` is more C."""
    needs = needs or {}
    imports = [name for versions in needs.values() for names in versions.values() for name in names]
    with tempfile.TemporaryDirectory() as folder:
        inputs = [_compile(folder, f"{arch}-linux-gnu", _source(exports, imports) + extra)]
        for number, (needed, versions) in enumerate(needs.items()):
            inputs.append(Path(folder, f"{number}.so"))
            inputs[-1].write_bytes(stub(needed, versions, arch))
        options = [*(["-soname", soname] if soname else []), *(["-rpath", run_path] if run_path else []), *flags]
        _run(need("ld.lld"), "-shared", *options, *inputs, "-o", f"{folder}/out")
        return Path(folder, "out").read_bytes()


def macho(
    arch="arm64", exports=("kit_open",), needs=(), name="@rpath/libkit.so", run_path="@loader_path/", flags=(), extra=""
):
    with tempfile.TemporaryDirectory() as folder:
        inputs = [_compile(folder, f"{arch}-apple-macos11", _source(exports, []) + extra)]
        for number, needed in enumerate(needs):
            inputs.append(Path(folder, f"{number}.dylib"))
            inputs[-1].write_bytes(macho(arch, [f"other{number}"], name=needed))
        system = [] if "-platform_version" in flags else ["-platform_version", "macos", "11.0", "11.0"]
        options = [*system, "-install_name", name, *(["-rpath", run_path] if run_path else []), *flags]
        _run(need("lld"), "-flavor", "darwin", "-dylib", "-arch", arch, *options, *inputs, "-o", f"{folder}/out")
        return Path(folder, "out").read_bytes()


def hip_section(content):
    """C that puts bytes where hipcc puts GPU code."""
    return f'__attribute__((section(".hip_fatbin"), used)) const char code[] = {{{",".join(map(str, content))}}};'


def hip_bundle(*targets):
    """What clang's own bundler makes of one code object for each target."""
    bundler = Path(need("clang")).resolve().with_name("clang-offload-bundler")
    names = ["host-x86_64-unknown-linux-gnu", *(f"hipv4-amdgcn-amd-amdhsa--{target}" for target in targets)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code").write_text("not really machine code")
        inputs = ",".join([f"{folder}/code"] * len(names))
        _run(need(bundler), "-type=o", f"-targets={','.join(names)}", f"-inputs={inputs}", f"-outputs={folder}/out")
        return Path(folder, "out").read_bytes()


class Auditor:
    """Audits archives of the `kit` recipe."""

    def __init__(self, xlabuild):
        self.xlabuild = xlabuild
        self.recipe = xlabuild.folder / "kit.json"
        self.recipe.write_text(json.dumps(RECIPE))

    def archive(self, library, name=NAME, more=(), header="kit/include/kit.h"):
        entries = [entry(header, b"void kit_open(void);"), *([] if library is None else [entry(LIBRARY, library)])]
        return write_archive(self.xlabuild.folder / name, [*entries, *more])

    def report(self, archive, *flags, env=None):
        """The archive's report, once the exit status has been seen to agree with it."""
        done = self.xlabuild("audit", archive, "--recipe", self.recipe, "--json", *flags, env=env, status=None)
        (report,) = done.json["archives"]
        assert done.returncode == (0 if report["passed"] else 5), done.stderr
        assert report["passed"] == all(finding["severity"] == "warning" for finding in report["findings"])
        assert all(finding["fact"] and finding["fix"] for finding in report["findings"])
        return report

    def only_finding(self, archive, severity, kind, *flags, env=None):
        """The fact and the fix of the one thing that is wrong."""
        findings = self.report(archive, *flags, env=env)["findings"]
        assert [(finding["severity"], finding["kind"]) for finding in findings] == [(severity, kind)], findings
        return "{file} {fact}; {fix}".format(**findings[0])
