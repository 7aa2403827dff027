"""audit: the rules of the built-in recipes, on stand-ins shaped like upstream's archives."""

import json

import pytest

from support.archives import entry, write_archive
from support.libraries import elf, macho
from support.tools import ROOT

RULES = json.loads((ROOT / "builds/xla-0.10.0.json").read_text())["audit"]
HEADERS = [header for group in RULES["headers"].values() for header in group]
# As clang mangles them.
EXPORTS = [
    "_ZN3xla19GetXlaPjrtCpuClientENS_16CpuClientOptionsE",
    "_ZN3xla26GetStreamExecutorGpuClientERKNS_16GpuClientOptionsE",
    "_ZN3xla13GetCApiClientESt17basic_string_viewIcSt11char_traitsIcEE",
    "_ZN4pjrt14LoadPjrtPluginESt17basic_string_viewIcSt11char_traitsIcEES3_",
    "_ZN4pjrt20InitializePjrtPluginESt17basic_string_viewIcSt11char_traitsIcEE",
    "_ZN4absl12lts_2025081413InitializeLogEv",
    *(name for name in RULES["symbols"] if "::" not in name),
]


def findings(xlabuild, name, library):
    entries = [entry(f"xla_extension/include/{header}") for header in HEADERS]
    entries.append(entry("xla_extension/lib/libxla_extension.so", library))
    archive = write_archive(xlabuild.folder / f"xla_extension-{name}.tar.gz", entries)
    (report,) = xlabuild("audit", archive, "--json", status=None).json["archives"]
    return {finding["kind"]: f"{finding['file']} {finding['fact']}" for finding in report["findings"]}


def extension(needs, arch="x86_64"):
    return elf(arch, EXPORTS, needs, soname="libxla_extension.so")


def test_good_archives_have_no_findings(xlabuild):
    system = {"libc.so.6": {"GLIBC_2.27": ["a"]}, "libstdc++.so.6": {"GLIBCXX_3.4.22": ["b"]}}
    cuda = extension({**system, "libcudart.so.13": {}, "libnccl.so.2": {}}, "aarch64")
    mac = macho("arm64", EXPORTS, ["/usr/lib/libSystem.B.dylib"], name="@rpath/libxla_extension.so")
    assert findings(xlabuild, "0.10.0-x86_64-linux-gnu-cpu", extension(system)) == {}
    assert findings(xlabuild, "0.10.0-aarch64-linux-gnu-cuda13", cuda) == {}
    assert findings(xlabuild, "0.10.0-aarch64-darwin-cpu", mac) == {}


@pytest.mark.parametrize(
    ("name", "needs", "kind", "text"),
    [
        ("0.10.0-x86_64-linux-gnu-cpu", {"libm.so.6": {"GLIBC_2.35": ["hypot"]}}, "glibc", "for hypot"),
        ("0.10.0-x86_64-linux-gnu-cuda13", {"libnvrtc-builtins.so.13.0": {}}, "forbidden-dependency", "minor release"),
        ("0.10.0-x86_64-linux-gnu-cuda13", {"nvshmem_transport_ibrc.so.3": {}}, "unexpected-dependency", "ibrc"),
        ("0.10.0-x86_64-linux-gnu-cuda13", {"libcudart.so.12": {}}, "forbidden-dependency", "CUDA 12"),
        ("0.10.0-x86_64-linux-gnu-cuda12", {"libcudart.so.13": {}}, "forbidden-dependency", "CUDA 13"),
        ("0.10.0-x86_64-linux-gnu-cpu", {"libcuda.so.1": {}}, "forbidden-dependency", "NVIDIA"),
        ("0.10.0-x86_64-linux-gnu-tpu", {}, "missing-library", "lib/libtpu.so"),
        ("0.10.0-x86_64-linux-gnu-rocm", {"libm.so.6": {"GLIBC_2.35": ["hypot"]}}, "gfx", "gfx942"),
        ("0.9.1-x86_64-linux-gnu-cpu", {}, "missing-header", "Eigen/Eigenvalues"),
    ],
)
def test_the_name_chooses_the_rules(xlabuild, name, needs, kind, text):
    found = findings(xlabuild, name, extension(needs))
    assert list(found) == [kind] and text in found[kind]


def test_the_pjrt_plugin(xlabuild, tmp_path):
    plugin = entry("xla_pjrt/lib/pjrt_c_api_cpu_plugin.so", elf(exports=["GetPjrtApi"], soname=None, run_path=None))
    header = entry("xla_pjrt/include/xla/pjrt/c/pjrt_c_api.h")
    archive = write_archive(tmp_path / "xla_pjrt-0.10.0-x86_64-linux-gnu-cpu.tar.gz", [plugin, header])
    assert "(recipe pjrt)" in xlabuild("audit", archive, "--strict").stdout


@pytest.mark.parametrize(
    ("project", "flags", "status"),
    [("on_host", [], 0), ("in_engine", ["--base-image", "mine"], 0), ("in_engine", [], 5)],
)
def test_a_build_enforces_the_ceilings_only_on_the_recipes_own_image(request, xlabuild, bazel, project, flags, status):
    tiny = request.getfixturevalue(project)
    tiny.recipe["audit"]["max_glibc"] = "2.0"
    bazel.link("-Wl,--no-as-needed,-lc,-u,puts")
    assert "above the ceiling of GLIBC_2.0" in tiny.run(*flags, status=status).stderr
    if status == 0:
        assert "above the ceiling" in xlabuild("audit", *tiny.archives, status=5).stdout


@pytest.mark.parametrize(("exports", "kinds"), [([], ["no-exports"]), (["_edata"], ["no-exports"]), (["greet"], [])])
def test_a_library_must_export_something_although_the_recipe_names_no_symbol(xlabuild, tmp_path, exports, kinds):
    (tmp_path / "xlabuild.json").write_text(json.dumps({"format": 1, "extends": "demo", "audit": None}))
    library = entry("xlabuild_demo/lib/libdemo.so", elf(exports=exports))
    archive = write_archive(tmp_path / "xlabuild_demo-1.0.0-x86_64-linux-gnu-cpu.tar.gz", [library])
    (report,) = xlabuild("audit", archive, "--json", status=5 if kinds else 0).json["archives"]
    assert [finding["kind"] for finding in report["findings"]] == kinds
