"""What the fingerprint cannot cover makes Bazel run."""

import pytest

from support.tiny import commit_all, write_files


def add_text(tiny, name, text):
    with open(tiny.source / name, "a") as file:
        file.write(text + "\n")


def use_git(tiny):
    tiny.recipe["source"] = {"folder": None, "git": str(tiny.source), "revision": commit_all(tiny.source)}


@pytest.mark.parametrize("source", ["folder", "git"])
def test_an_edit_behind_an_absolute_link_reaches_the_archive(on_host, source):
    (on_host.source / "tiny/linked.h").symlink_to(on_host.folder / "mine.h")
    if source == "git":
        use_git(on_host)
    reports = []
    for text in ["first", "second"]:
        write_files(on_host.folder, {"mine.h": text})
        result = on_host.run("--json")
        reports += result.json
        assert on_host.files(reports[-1])["include/tiny/linked.h"].decode() == text
    assert "the link 'tiny/linked.h'" in result.stderr and reports[0]["fingerprint"] == reports[1]["fingerprint"]


@pytest.mark.parametrize(
    ("flags", "outcome"),
    [
        (["--override_repository=other=/home/me/other"], "built"),
        (["--override_repository", "other=../other"], "built"),
        (["--override_module=other=%workspace%/../other"], "built"),
        (["--override_repository=other=~/other"], "built"),
        (["--package_path=%workspace%:/more"], "built"),
        (["--repo_env=LOCAL_CUDA_PATH=/opt/cuda"], "built"),
        (["--fdo_optimize", "/home/me/profile"], "built"),
        (["--override_repository=other=%workspace%/third_party/other"], "unchanged"),
        (["--registry=https://127.0.0.1/registry", "--profile=/tmp/p", "--//a:b=c", "--copt=-Ia/b"], "unchanged"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value,
)
def test_a_flag_that_leads_out_of_the_workspace(on_host, flags, outcome):
    assert [on_host.build("--", *flags)["outcome"] for _ in range(2)] == ["built", outcome]


@pytest.mark.parametrize(
    ("name", "text", "outcome"),
    [
        ("WORKSPACE", 'local_repository(\n  name = "a",\n  path = "/home/me/a",\n)', "built"),
        ("MODULE.bazel", "local_path_override(module_name='a',path='../a')", "built"),
        (".bazelrc", 'build:mine --override_repository="a=/home/me/a"', "built"),
        (".bazelrc", "try-import /home/me/mine.bazelrc", "built"),
        ("WORKSPACE", '# path = "/home/me/a"\nrule(tool_path = "/usr/bin/cc")', "unchanged"),
        (".bazelrc", "try-import %workspace%/a.bazelrc\nbuild --action_env=CC=/usr/bin/cc", "unchanged"),
    ],
)
def test_a_setting_in_the_source_that_leads_out_of_it(on_host, name, text, outcome):
    add_text(on_host, name, text)
    assert [on_host.build()["outcome"] for _ in range(2)] == ["built", outcome]


def test_a_recipe_can_lead_outside_too(on_host):
    on_host.recipe["bazel"] = {"flags": {"mine": ["--action_env=CC=/usr/bin/cc"]}}
    (on_host.source / "tiny/inner").symlink_to("../WORKSPACE")
    assert [on_host.build()["outcome"] for _ in range(2)] == ["built", "unchanged"]
    on_host.recipe["bazel"] = {"flags": {"mine": ["--override_repository=other=/home/me/other"]}}
    assert [on_host.build()["outcome"] for _ in range(2)] == ["built", "built"]


def test_in_a_container_a_path_leads_into_the_image_unless_something_is_mounted(in_engine):
    flags = ["--", "--override_repository=other=/opt/other"]
    limit = {"XLA_DOCKER_FLAGS": "--cpus=2 --env A=v"}
    assert [in_engine.build(*flags, env=limit)["outcome"] for _ in range(2)] == ["built", "unchanged"]
    mount = {"XLA_DOCKER_FLAGS": "-v /home/me/other:/opt/other"}
    assert [in_engine.build(*flags, env=env)["outcome"] for env in (mount, {}, {})] == ["built", "built", "unchanged"]


def test_when_such_a_build_fails_no_old_archive_stays(on_host, bazel):
    on_host.build("--", "--override_repository=other=/home/me/other")
    bazel.act("exit 1")
    on_host.run("--", "--override_repository=other=/home/me/other", status=4)
    assert on_host.archives == []
