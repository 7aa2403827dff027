"""What a recipe can ask for beyond compiling, on real Bazel 7."""

import hashlib
import io
import json
import os
import re
import subprocess
import tarfile

import pytest

from support import bazel7
from support.file_server import FileServer
from support.loopback import Certificate, Reply
from support.sysroot import Sysroot
from support.tiny import EXTENSION, Tiny, archive_files, commit_all, write_files
from support.tools import ROOT, need

OTHER_PATCH = "--- a/other/other.h\n+++ b/other/other.h\n@@ -1 +1 @@\n-#define OTHER {}\n+#define OTHER {}\n"


@pytest.fixture
def host(xlabuild):
    return Tiny(xlabuild, bazel=7)


def tarball(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


def download_other(project, site):
    """Make the external repository a download, as XLA's are."""
    folder = project.source / "third_party/other"
    files = {name: (folder / name).read_text() for name in ("BUILD", "other/other.h")}
    content = site.files["other.tar.gz"] = tarball(files)
    (project.source / "WORKSPACE").write_text(
        'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
        f'http_archive(name = "other", url = "{site.url}/other.tar.gz", '
        f'sha256 = "{hashlib.sha256(content).hexdigest()}")\n'
    )


def link_to(project, name, versioned=False):
    """Make the library need `name`. It calls a function there only if that has a symbol version."""
    folder = project.folder / "vendor"
    write_files(folder, {"vendor.c": "int vendor(void) { return 0; }\n", "versions": "V1 { global: vendor; };\n"})
    flags = [f"-Wl,-soname,{name}", *(["-Wl,--version-script=versions"] if versioned else [])]
    subprocess.run([need("cc"), "-shared", "-fPIC", "vendor.c", "-o", name, *flags], cwd=folder, check=True)
    linked = f'linkopts = ["-Wl,--no-as-needed", "{folder / name}", '
    (project.folder / "extension.BUILD").write_text(EXTENSION.replace("linkopts = [", linked))
    if versioned:
        with (project.source / "tiny/tiny.h").open("a") as header:
            header.write("int vendor(void);\n")
        write_files(project.source, {"tiny/tiny.c": "int vendor(void);\nint answer(void) { return vendor(); }\n"})
        project.recipe["patches"] = []


def builtin(project, recipe):
    """A built-in recipe as the program has it, with what it extends merged in."""
    folder = project.xlabuild.home / recipe
    project.xlabuild("init", folder, "--recipe", recipe)
    return folder, json.loads((folder / "xlabuild.json").read_text())


@pytest.mark.parametrize("library", ["libnvrtc-builtins.so.12.9", "nvshmem_transport_ibrc.so.3"])
def test_drop_needed_lets_the_library_load_without_it(host, library):
    link_to(host, library)
    plain = host.build()
    assert library.encode() in host.files(plain)["lib/libtiny.so"]
    with pytest.raises(subprocess.CalledProcessError):
        host.answer(plain)
    cuda12 = builtin(host, "xla-0.10.0")[1]["targets"]["cuda12"]
    host.recipe["contents"]["drop_needed"] = cuda12["contents"]["drop_needed"]
    assert host.answer(host.build()) == 42


def test_rocms_headers_may_be_named_by_either_absolute_path(host):
    """Like XLA's rule for ROCm, Bazel's own asks the compiler for the folders that need no declaring."""
    machine = Sysroot(host.folder / "root")
    machine.rocm("6.4.0")
    header = "lib/llvm/lib/clang/19/include/{}.h"
    lines = ""
    for name, folder in (("real", "rocm-6.4.0"), ("linked", "rocm")):
        machine.put(f"opt/rocm-6.4.0/{header.format(name)}")
        lines += f'#include "{machine.root}/opt/{folder}/{header.format(name)}"\n'
    with (host.source / "tiny/tiny.c").open("a") as source:
        source.write(lines)
    host.run(status=4)
    assert "absolute path inclusion(s) found" in (host.slot / "build.log").read_text()

    rocm = ["docker", "x86_64-linux-gnu-rocm", "--recipe", "xla-0.10.0", "--dry-run", "--json"]
    (plan,) = host.xlabuild(*rocm, env={"XLABUILD_SYSROOT": machine.root}).json
    settings = [flag for flag in plan["commands"]["bazel"] if "=/opt/rocm" in flag]
    host.recipe["bazel"] = {"flags": {"rocm": [flag.replace("=/opt/", f"={machine.root}/opt/") for flag in settings]}}
    # Bazel does not ask again for these variables, so the recipe's real path must lead to another output base.
    toolchain = builtin(host, "xla-0.10.0")[1]["targets"]["rocm"]["needs"]["toolchain"]
    host.recipe["variables"] = {"rocm_real_path": f"{machine.root}/opt/rocm-6.4.0"}
    host.recipe["needs"] = {"toolchain": [entry for entry in toolchain if "rocm_real_path" in entry]}
    assert host.answer(host.build()) == 42


@pytest.mark.slow
def test_the_old_pins_patch_for_macos_takes_one_flag_from_apple_support(host):
    folder, recipe = builtin(host, "xla-0.9.1")
    (patch,) = recipe["platforms"]["darwin"]["repository_patches"]["build_bazel_apple_support"]
    tool = "crosstool/universal_exec_tool.bzl"
    flags = [f"    {flag} \\\n" for flag in ("-Wl,-no_adhoc_codesign", "-Wl,-no_uuid", "-O3")]
    write_files(host.source / "third_party/other", {tool: "#\n" * 40 + "".join(flags) + "#\n"})
    host.recipe["repository_patches"] = {"other": [str(folder / patch)]}
    host.run("--analyze-only")
    (patched,) = host.cache.glob(f"work/*/*other/{tool}")
    assert patched.read_text() == "#\n" * 40 + flags[0] + flags[2] + "#\n"


def test_drop_needed_is_refused_when_a_symbol_version_needs_it(host):
    link_to(host, "libvendor.so.1", versioned=True)
    host.recipe["contents"]["drop_needed"] = ["libvendor.so.*"]
    assert "libvendor.so.1" in host.run(status=5).stderr
    assert not host.archives


@pytest.mark.slow
def test_downloads_are_checked_and_packed(host):
    with FileServer({"notes.txt": b"plain", "bundle.tar.gz": tarball({"top/a": "first", "top/b": "second"})}) as site:

        def entry(name, **more):
            return {"url": f"{site.url}/{name}", "sha256": hashlib.sha256(site.files[name]).hexdigest(), **more}

        downloads = host.recipe["contents"]["downloads"] = {"share/b": entry("bundle.tar.gz", member="top/c")}
        assert "holds no such file" in host.run(status=5).stderr
        downloads.update({"share/b": entry("bundle.tar.gz", member="top/b"), "NOTES": entry("notes.txt")})
        files = host.files(host.build())
        assert (files["share/b"], files["NOTES"]) == (b"second", b"plain")
        assert len(site.seen(pattern="bundle")) == 1


@pytest.mark.slow
def test_a_repository_patch_applies_to_a_fresh_copy_each_time(host):
    with FileServer() as site:
        download_other(host, site)
        host.recipe["repository_patches"] = {"other": ["other.patch"]}
        write_files(host.folder, {"other.patch": OTHER_PATCH.format(10, 100)})
        assert host.answer(host.build()) == 132
        write_files(host.folder, {"other.patch": OTHER_PATCH.format(100, 200)})
        assert "other.patch' does not apply" in host.run(status=4).stderr
        del host.recipe["repository_patches"]
        assert host.answer(host.build()) == 42


def serve_git(repository):
    """git's own server, as an application for loopback."""

    def application(request):
        variables = {
            "GIT_PROJECT_ROOT": str(repository),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": request.path,
            "QUERY_STRING": request.target.partition("?")[2],
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH": os.environ["PATH"],
        }
        body = b"".join(request.blocks())
        output = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        return Reply(200, content, dict(line.split(": ", 1) for line in head.decode().splitlines()))

    return application


@pytest.mark.slow
def test_ca_cert_reaches_git_and_bazels_jvm(host, tmp_path):
    certificate = Certificate(tmp_path)
    trusting = ["--ca-cert", certificate.path]
    with FileServer(tls=certificate) as site:
        download_other(host, site)
        assert "PKIX" in host.run(status=4).stderr

        url = site.listen(serve_git(host.source))
        host.recipe["source"] = {"folder": None, "git": f"{url}/.git", "revision": commit_all(host.source)}
        assert "certificate" in host.run(status=6).stderr
        assert not site.requests
        assert host.answer(host.build(*trusting)) == 42
        assert site.seen("POST", "upload-pack")
        assert site.seen("GET", "other.tar.gz")


@pytest.mark.slow
def test_the_guides_recipe_for_another_project(xlabuild, tmp_path):
    section = (ROOT / "docs/recipes.md").read_text().split("## A recipe for another project")[1]
    recipe, packing = re.findall(r"```\w+\n(.*?)```", section, re.S)[:2]
    rules = (
        'cc_library(name = "words", srcs = ["words.c"], hdrs = ["words.h"], alwayslink = True, '
        'visibility = ["//visibility:public"])\n'
        'cc_binary(name = "libwords.so", linkshared = True, deps = [":words"])\n'
    )
    project = {"WORKSPACE": "", "lib/BUILD": rules, "lib/words.h": "", "lib/words.c": "int words;\n"}
    write_files(tmp_path / "project", project)
    write_files(tmp_path, {"xlabuild.json": recipe, "packing.BUILD": packing})
    assert "build-essential" in xlabuild("render", "cpu").stdout
    archive = xlabuild("build", "cpu", "--bazel", bazel7.wrapper(), timeout=600).path
    assert archive.name.startswith("words-1.0.0-")
    assert set(archive_files(archive)) == {"build-info.json", "lib/libwords.so", "include/words/words.h"}
