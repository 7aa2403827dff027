"""bump, with the real extension and real Bazel 7, over revisions of a skeleton of XLA."""

import hashlib
import json

import pytest

from support import bazel7, xla_skeleton
from support.file_server import FileServer
from support.tiny import git, write_files

NEW_FILE = "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+new\n"
STALE = "--- a/IR.h\n+++ b/IR.h\n@@ -1 +1 @@\n-old\n+new\n"
LOST = [
    "//xla/pjrt:pjrt_c_api_client",
    "//xla/stream_executor/host:host_platform",
    "//xla/stream_executor:rocm_platform",
    "@llvm-project//mlir:Parser",
]


@pytest.fixture
def source(xlabuild, tmp_path):
    """A repository whose branch `next` holds the 0.9.1 skeleton, and wants another Bazel."""
    root = xla_skeleton.write(tmp_path / "xla", "0.9.1")
    write_files(root, {".bazelversion": "# a comment\r\n7.7.1\r\n"})
    xla_skeleton.commit(root)
    git(root, "checkout", "-q", "-b", "next")
    xlabuild.env.update(OPENXLA_GIT_REPO=root, XLABUILD_BAZEL=bazel7.wrapper())
    return root


def bump(xlabuild, *args, **options):
    return xlabuild("bump", "next", "--no-container", *args, timeout=600, **options)


@pytest.mark.slow
def test_write_changes_the_two_pins_and_nothing_else(xlabuild, source):
    path = xlabuild("init", "--recipe", "xla-0.9.1").path
    commit = git(source, "rev-parse", "HEAD").strip()
    wrapper = bazel7.wrapper().read_bytes()
    system = xlabuild("build", "cpu", "--dry-run", "--json").json[0]["platform"].split("-")[0]
    name = "7.7.1/bazel-7.7.1-linux-" + {"aarch64": "arm64"}.get(system, system)
    with FileServer({name: wrapper, f"{name}.sha256": hashlib.sha256(wrapper).hexdigest().encode()}) as releases:
        before = path.read_text().replace("https://github.com/bazelbuild/bazel/releases/download", releases.url)
        before = before.replace('"format": 1,', '"format":1 ,').replace("\n", "\r\n")
        path.write_bytes(before.encode())
        done = bump(xlabuild, "--write", env={"XLABUILD_BAZEL": None})
    assert done.stdout.splitlines() == [
        f"commit  {commit} (was 870d90fd098c480fb8a426126bd02047adb2bc20)",
        "bazel   7.7.1 (was 7.4.1)",
        f"patch   applies {path.parent}/patches/xla-0.9.1/nvrtc-builtins.patch",
        "labels  all resolve",
    ]
    expected = before.replace("870d90fd098c480fb8a426126bd02047adb2bc20", commit)
    assert path.read_bytes().decode() == expected.replace('"version": "7.4.1"', '"version": "7.7.1"')


def test_all_that_breaks_is_reported_in_one_run(xlabuild, source, tmp_path):
    xla_skeleton.write(source, "0.9.1", without=LOST)
    moved = {"xla/pjrt/c_api_client/BUILD": 'cc_library(name = "pjrt_c_api_client")\n'}
    write_files(source, {**moved, xla_skeleton.NVRTC_TEMPLATE: "rewritten\n"})
    commit = xla_skeleton.commit(source)
    recipe = {"format": 1, "extends": "xla-0.9.1", "repository_patches": {"llvm-project": ["stale.patch", "new.patch"]}}
    write_files(tmp_path, {"xlabuild.json": json.dumps(recipe), "new.patch": NEW_FILE, "stale.patch": STALE})

    report = bump(xlabuild, "--patch", "new.patch", "--json", "--write", status=4).json
    assert [(patch["repository"], bool(patch["error"])) for patch in report["patches"]] == [
        (None, True),
        (None, False),
        ("llvm-project", True),
        ("llvm-project", False),
    ]
    assert [lost["label"] for lost in report["lost_labels"]] == LOST
    assert [lost["reason"].split(" '")[0] for lost in report["lost_labels"]] == [
        "no such target",
        "no such package",
        "no such target",
        "no such target",
    ]
    assert report["lost_labels"][0]["candidates"] == ["//xla/pjrt/c_api_client:pjrt_c_api_client"]
    assert json.loads((tmp_path / "xlabuild.json").read_text()) == {**recipe, "source": {"revision": commit}}


@pytest.mark.slow
def test_a_macro_that_is_gone_leaves_the_labels_unchecked(xlabuild, source):
    write_files(source, {"xla/tsl/tsl.bzl": ""})
    xla_skeleton.commit(source)
    done = bump(xlabuild, "--recipe", "xla-0.9.1", status=4)
    assert "labels  NOT CHECKED" in done.stdout
    assert "tsl_grpc_cc_dependencies" in done.stderr


@pytest.mark.slow
def test_the_other_targets_libraries_count(xlabuild, source):
    xla_skeleton.write(source, "0.10.0", without=xla_skeleton.PLUGINS[1:])
    xla_skeleton.commit(source)
    done = bump(xlabuild, "--recipe", "pjrt", status=4)
    assert [line for line in done.stdout.splitlines() if "LOST" in line] == [f"label   LOST {xla_skeleton.PLUGINS[1]}"]


@pytest.mark.slow
def test_in_a_container(tiny):
    git_source = {"folder": None, "git": str(tiny.source), "revision": xla_skeleton.commit(tiny.source)}
    tiny.recipe["source"] = git_source
    write_files(tiny.source, {"tiny/BUILD": ""})
    done = tiny.run("--json", command="bump", target=xla_skeleton.commit(tiny.source), status=4)
    assert [lost["label"] for lost in done.json["lost_labels"]] == ["//tiny:tiny"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["next", "--write"], "built-in"),
        (["nowhere"], "has no tag or branch 'nowhere'"),
        (["a b"], "not a commit, tag or branch"),
        (["next", "--recipe", "demo"], "a folder"),
    ],
)
def test_refusals(xlabuild, source, args, cause):
    done = xlabuild("bump", *args, "--no-container", status=2)
    assert (done.stdout, cause in done.stderr) == ("", True)
