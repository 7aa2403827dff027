"""`release upload` warns of an archive that is not what the recipe releases, and with --strict refuses it."""

import json
import subprocess

import pytest

from support.releasing import NAME, archive_bytes, sha256
from support.tiny import commit_all, git, write_files

OTHER_PATCH = "--- /dev/null\n+++ b/tiny/more.h\n@@ -0,0 +1 @@\n+#define MORE 1\n"


@pytest.fixture
def project(xlabuild, github, in_engine, bazel):
    """The recipe itself finds the stand-in for Bazel, so a plain build takes no option."""
    del xlabuild.env["XLA_TARGET_PLATFORM"], in_engine.env["XLABUILD_BAZEL"]
    in_engine.recipe["bazel"] = {"environment": {"PATH": f"{bazel.control}:/usr/bin:/bin"}}
    return in_engine


@pytest.fixture
def departures(xlabuild, github):
    """What --strict has against an archive. It also checks that a refusal comes before any request."""

    def find(archive, *options, **more):
        before = len(github.requests)
        result = xlabuild("release", "upload", "--strict", "--clobber", archive, *options, status=None, **more)
        lines = [line.strip() for line in result.stderr.splitlines() if line.startswith("  ")]
        assert (result.returncode, len(github.requests) > before) == ((5, False) if lines else (0, True)), result.stderr
        return lines

    return find


def with_xlas_settings(project, name):
    """An XLA recipe's flags, variables and images, over the tiny project's source and contents."""
    libraries = {"libxla_extension.so": None, "libtiny.so": "//extension:libtiny.so"}
    needs = {"disk": "1M", "image_disk": "1M", "toolchain": []}
    project.recipe |= {
        "extends": name,
        "source": {"folder": "source", "git": None, "revision": None},
        "contents": {"libraries": libraries, "headers": "//extension:headers"},
        "bazel": project.recipe["bazel"] | {"url": None},
        "audit": None,
        "needs": needs,
        "targets": {target: {"needs": needs, "audit": None} for target in ("cpu", "cuda12", "rocm")},
    }


def repack(archive, edit):
    folder = archive.parent / "unpacked"
    folder.mkdir()
    subprocess.run(["tar", "-xzf", archive, "-C", folder], check=True)
    edit(folder / "tiny/build-info.json")
    subprocess.run(["tar", "-czf", archive, "-C", folder, "tiny"], check=True)


def test_the_recipes_own_build_passes_in_silence(xlabuild, project, departures):
    archive = project.run("--jobs", 1, "--", "--keep_going").path
    assert "warning" not in xlabuild("release", "upload").stderr
    assert departures(archive, env={"BUILD_FLAGS": "--copt=-O1", "OPENXLA_GIT_REV": "main"}) == []


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--source", "fork"], "its source is not the recipe's (--source)"),
        (["--patch", "more.patch"], "its patches differ (--patch)"),
        (["--", "--copt=-march=native"], "it was built with more Bazel flags: --copt=-march=native"),
        (["--base-image", "localhost/other:1"], "it was built on another base image (--base-image)"),
    ],
    ids=["source", "patch", "flag", "base image"],
)
def test_a_private_build_gets_a_warning_or_a_refusal(xlabuild, github, project, departures, options, phrase):
    subprocess.run(["cp", "-R", project.source, project.folder / "fork"], check=True)
    write_files(project.folder, {"fork/tiny/more.h": "", "more.patch": OTHER_PATCH})
    archive = project.run(*options).path
    warning = xlabuild("release", "upload").stderr
    assert f"'{archive.name}' is not what the recipe 'tiny' releases:" in warning and phrase in warning
    assert github.release.contents()[archive.name] == archive.read_bytes()
    assert departures(archive) == [phrase]


def test_another_mode_and_another_bazel_are_departures(project, bazel, departures):
    lines = departures(project.run("--mode", "dbg", "--bazel", bazel.path).path)
    assert lines[:2] == ["it was built in another mode (--mode)", "another Bazel built it (--bazel)"]


def test_a_build_on_the_host_is_official_only_where_there_is_no_image(project, departures):
    project.env["PATH"] = project.recipe["bazel"]["environment"]["PATH"]
    archive = project.run(command="build").path
    assert departures(archive) == ["it was built on a host, not in the recipe's image"]
    del project.recipe["extends"], project.recipe["contents"]["libraries"]["libdemo.so"]
    project.recipe |= {"version": "1.0.0", "targets": {"cpu": {}}, "audit": {}}
    assert departures(project.run(command="build").path) == []


def test_an_archive_of_an_earlier_recipe_is_a_departure(project, departures):
    archive = project.run().path
    write_files(project.folder, {"extension.BUILD": "# edited\n"})
    assert departures(archive) == ["the files added to its source differ"]


def test_a_tag_that_cannot_be_looked_up_only_warns(xlabuild, project, departures):
    commit_all(project.source)
    git(project.source, "tag", "v1")
    project.recipe["source"] = {"folder": None, "git": str(project.source), "revision": "v1"}
    archive = project.run().path
    git(project.source, "tag", "--delete", "v1")
    (line,) = departures(archive)
    assert line.startswith("it cannot be compared with the recipe") and "'v1'" in line
    assert line in xlabuild("release", "upload").stderr


@pytest.mark.parametrize("named_by", ["commit", "tag"])
def test_another_commit_is_a_departure(project, departures, named_by):
    first = commit_all(project.source)
    git(project.source, "tag", "v1")
    write_files(project.source, {"tiny/more.h": ""})
    second = commit_all(project.source)
    revision = first if named_by == "commit" else "v1"
    project.recipe["source"] = {"folder": None, "git": str(project.source), "revision": revision}
    assert departures(project.run().path) == []
    env = {"OPENXLA_GIT_REV": second}
    assert departures(project.run(env=env).path, env=env) == [f"its source is commit {second}, not {first}"]


@pytest.mark.parametrize("target", ["cpu", "cuda12", "rocm"])
@pytest.mark.parametrize("recipe", ["xla-0.9.1", "xla-0.10.0"])
def test_what_a_build_records_is_what_upload_expects(project, departures, recipe, target):
    with_xlas_settings(project, recipe)
    assert departures(project.run(target=target).path) == []


def test_a_private_list_of_gpus_is_a_departure(project, departures):
    with_xlas_settings(project, "xla-0.10.0")
    project.recipe["targets"]["rocm"]["variables"] = {"gfx": "gfx942,gfx1100", "rocm_version": "6.3"}
    assert departures(project.run("--gfx", "gfx1100,gfx942", "--rocm-version", "6.3.0", target="rocm").path) == []
    private = project.run("--gfx", "gfx1100", target="rocm").path
    assert departures(private) == ["its gfx is 'gfx1100', not 'gfx942,gfx1100'"]
    (line,) = departures(project.run("--cuda-caps", "8.6", target="cuda12").path)
    assert line.startswith("its cuda_caps is 'compute_86', not 'sm_50,")


@pytest.mark.parametrize("text", ['{"format": 1, "sour', "[]", "", '{"format": 2}', None])
def test_a_record_that_cannot_be_read_is_a_departure(project, departures, text):
    archive = project.run().path
    repack(archive, lambda record: record.unlink() if text is None else record.write_text(text))
    (line,) = departures(archive, "--no-audit")
    assert ("has no build-info.json" if text is None else "build-info.json cannot be read") in line


def test_the_audit_reports_a_record_that_cannot_be_read(xlabuild, project):
    archive = project.run().path
    repack(archive, lambda record: record.write_text("{"))
    result = xlabuild("audit", archive)
    assert "build-info.json that cannot be read" in result.stdout + result.stderr


def test_keys_that_a_record_gains_are_passed_over(project, departures):
    archive = project.run().path
    repack(archive, lambda record: record.write_text(json.dumps(json.loads(record.read_text()) | {"later": 1})))
    assert departures(archive) == []


def test_the_pinned_archive_needs_no_record(github, departures, tmp_path):
    release = {"checksums": {"elixir-nx/xla": {NAME: sha256(archive_bytes())}}}
    (tmp_path / "xlabuild.json").write_text(json.dumps({"format": 1, "extends": "xla-0.10.0", "release": release}))
    (tmp_path / NAME).write_bytes(archive_bytes())
    assert departures(NAME, "--no-audit") == []
    (tmp_path / NAME).write_bytes(archive_bytes("other"))
    assert departures(NAME, "--no-audit") == ["it has no build-info.json to say how it was built"]


def test_only_the_recipes_kind_of_name_is_judged(departures, tmp_path):
    older = NAME.replace("0.10.0", "0.9.1")
    write_files(tmp_path, {older: "x", "tool.tar.gz": "x"})
    assert departures("tool.tar.gz", "--no-audit") == []
    assert departures(older, "--no-audit") == ["the recipe has no archive of that name"]
