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


def test_drop_needed_lets_the_library_load_without_it(host):
    link_to(host, "libnvrtc-builtins.so.12.9")
    plain = host.build()
    assert b"libnvrtc-builtins.so.12.9" in host.files(plain)["lib/libtiny.so"]
    with pytest.raises(subprocess.CalledProcessError):
        host.answer(plain)
    real = json.loads((ROOT / "builds/xla-0.10.0.json").read_text())["targets"]["cuda12"]["contents"]["drop_needed"]
    host.recipe["contents"]["drop_needed"] = real
    assert host.answer(host.build()) == 42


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
